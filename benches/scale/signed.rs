//! A project as a team of ten has it: code in git, the record on its own branch, and everything signed.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use loom_app::Root;
use loom_format::artifact::Content;
use loom_format::artifact::signed::{SignedWord, with_keys};
use loom_format::keystone::{Answer, Ruling};
use loom_format::trust::{NAMESPACE, bare};
use loom_format::{Code, Row};
use rayon::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use crate::roots::{BODY, FILES_A_THREAD, git, hex, moment, sentence};
use crate::support::{command, loom, run, succeed};

pub const RECORD: &str = ".git/loom/record";
const AGENTS: usize = 10;

/// All 45 pairs take turns.
pub fn parties(thread: usize) -> [String; 2] {
    let mut pairs = (0..AGENTS).flat_map(|one| (one + 1..AGENTS).map(move |other| [one, other]));
    pairs.nth(thread % (AGENTS * (AGENTS - 1) / 2)).unwrap().map(|it| format!("AG{it}"))
}

/// One of the ten files of the code that the keystone of this thread governs.
pub fn code_file(thread: usize, file: usize) -> String {
    format!("src/part{}/module{thread}/file{file}.rs", thread / 100)
}

fn key(owner: &str) -> PrivateKey {
    Ed25519Keypair::from_seed(&Sha256::digest(owner).into()).into()
}

fn sign(key: &PrivateKey, statement: &str) -> String {
    let signature = key.sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes()).unwrap();
    bare(&signature.to_pem(LineEnding::LF).unwrap())
}

/// loom, run by an agent or the Captain with its key.
pub fn by(owner: &str, project: &Path, args: &[&str]) -> Command {
    let (mut loom, key) = (command(project, &loom(), args), project.join(".git/keys").join(owner));
    match owner {
        "CAPTAIN" => loom.env("LOOM_KEY", key).env_remove("LOOM_AGENT"),
        _ => loom.env("LOOM_AGENT", owner).env("LOOM_AGENT_KEY", key),
    };
    loom
}

/// A repository with an empty record, in which the Captain and every agent have a key.
fn start(project: &Path) -> Vec<(String, PrivateKey)> {
    git(project, &["init", "--quiet"]);
    let agents = Vec::from_iter((0..AGENTS).map(|it| format!("AG{it}")));
    run(project, &loom(), &["init", "--agents", &agents.join(",")]);
    fs::create_dir(project.join(".git/keys")).unwrap();
    let owners = ["CAPTAIN".to_owned()].into_iter().chain(agents);
    let keys = Vec::from_iter(owners.map(|it| (it.clone(), key(&it))));
    for (owner, key) in &keys {
        let private = format!(".git/keys/{owner}");
        key.write_openssh_file(project.join(&private), LineEnding::LF).unwrap();
        let public = format!("{private}.pub");
        key.public_key().write_openssh_file(project.join(&public)).unwrap();
        let args: &[&str] = match &**owner {
            "CAPTAIN" => &["captain", "init", "--yes", "--key", &private],
            _ => &["agent", "add", owner, "--public-key", &public],
        };
        succeed(by("CAPTAIN", project, args).stderr(Stdio::null()));
    }
    keys
}

/// Ten files that end in a joint. One thread in twenty changes direction.
struct Thread<'a> {
    number: usize,
    keys: &'a [(String, PrivateKey)],
}

impl Thread<'_> {
    fn mode(&self) -> &str {
        if self.number % 20 == 1 { "direction-change" } else { "course-maintenance" }
    }

    fn topic(&self) -> String {
        format!("module-{}", self.number)
    }

    fn name(&self, turn: usize) -> String {
        let parties = parties(self.number);
        let head = match FILES_A_THREAD - turn {
            0 => format!("{}-COORD", parties.join("-")),
            1 => format!("{}-ACK", parties[turn % 2]),
            _ => format!("{}-MSG", parties[turn % 2]),
        };
        format!("{head}-A000-{}-{}.md", moment(self.number + turn).0, self.topic())
    }

    fn scope(&self) -> Value {
        let folder = code_file(self.number, 0).replace("file0.rs", "**");
        json!({"paths": [folder], "forbid": [r"\bf64\b"]})
    }

    /// The signature of the file of a turn. The last two before the joint are the consents.
    fn word(&self, turn: usize, sha256: &str) -> SignedWord {
        let codes = parties(self.number);
        let consent = json!({
            "agreement": sentence(self.number), "topic": self.topic(), "mode": self.mode(),
            "parties": codes, "may_replace": [], "scope": self.scope(),
        });
        let word = SignedWord {
            party: Code::parse(&codes[turn % 2]).unwrap(),
            file: self.name(turn),
            sha256: sha256.into(),
            signed_for: serde_json::from_value(consent).ok().filter(|_| turn + 2 >= FILES_A_THREAD),
            signature: String::new(),
        };
        let key = &self.keys.iter().find(|it| it.0 == codes[turn % 2]).unwrap().1;
        SignedWord { signature: sign(key, &word.statement()), ..word }
    }

    fn write(&self, root: &Root) {
        let codes = parties(self.number);
        let folder = format!("coord/{}", codes.join("-"));
        fs::create_dir_all(root.at(&folder)).unwrap();
        let terms = format!("agreement: {}\nmode: {}\n", sentence(self.number), self.mode());
        let (scope, topic, mut cited) = (self.scope(), self.topic(), "null".to_owned());
        for turn in 1..=FILES_A_THREAD {
            let to = format!("to: [{}]\n", codes[(turn + 1) % 2]);
            let keys = match FILES_A_THREAD - turn {
                0 => terms.clone(),
                2 => format!("{to}{terms}paths: {}\nforbid: {}\n", scope["paths"], scope["forbid"]),
                _ => to,
            };
            let (time, path) =
                (moment(self.number + turn).1, format!("{folder}/{}", self.name(turn)));
            let mut text = format!(
                "---\nback_reference: {cited}\nstamped_at: {time}\ntopic: {topic}\n{keys}---\nTurn {turn}.\n\n{BODY}"
            );
            if turn < FILES_A_THREAD {
                let blank = text.replacen("---\n", "---\nsignature: none\n", 1);
                let content = Content::Bytes { head: blank.as_bytes(), size: blank.len() as u64 };
                let file = root.config.name(path.clone()).read(content, loom_app::now());
                let word = self.word(turn, &file.signed_word().unwrap().sha256);
                text = with_keys(&path, &text, &word).unwrap();
            }
            fs::write(root.at(&path), text).unwrap();
            cited = self.name(turn);
        }
    }

    /// The row that loom would derive, by `docs/formats.md`.
    fn row(&self, root: &Root) -> String {
        let (name, codes, scope) = (self.name(FILES_A_THREAD), parties(self.number), self.scope());
        let (parties, agreement) = (codes.clone().map(|it| it + "-000"), sentence(self.number));
        let terms = json!([
            "loom/2",
            "keystone",
            name,
            parties,
            agreement,
            self.mode(),
            self.topic(),
            [],
            scope
        ]);
        let (digest, (digits, time)) =
            (hex(&terms.to_string()), moment(self.number + FILES_A_THREAD));
        let (digits, turns) = (digits.replace('-', ""), [FILES_A_THREAD - 2, FILES_A_THREAD - 1]);
        let row = json!({
            "id": format!("AXM-K-{}-{}-{}", &digits[..4], &digits[4..], &digest[..10]),
            "stamped_at": time, "parties": parties, "agreement": agreement, "mode": self.mode(),
            "ratified_by": "agents-self", "source_ref": format!("coord/{}/{name}", codes.join("-")),
            "supersedes": null, "v": 2, "topic": self.topic(), "source_sha256": digest,
            "consent_refs": turns.map(|it| self.name(it)), "follows": [],
            "paths": scope["paths"], "forbid": scope["forbid"],
            "consents": turns.map(|it| self.word(it, &digest)),
        });
        let mut row = Row::draft(&row.to_string()).unwrap();
        if self.mode() == "direction-change" {
            let mut ruling = Ruling { source_sha256: Some(digest), ..Ruling::default() };
            let statement = row.statement(Answer::Seal, &ruling).text(&root.config.trust);
            ruling.signature = Some(sign(&self.keys[0].1, &statement));
            row = row.sealed(&ruling);
        }
        row.effective(&time).json + "\n"
    }
}

/// As many files of code as stamped files, and a keystone with paths for every ten.
pub fn project(project: &Path, files: usize) {
    let (keys, threads) = (start(project), files / FILES_A_THREAD);
    let root = Root::open(&project.join(RECORD), None).unwrap();
    (0..threads).into_par_iter().for_each(|number| {
        Thread { number, keys: &keys }.write(&root);
        fs::create_dir_all(project.join(code_file(number, 0)).parent().unwrap()).unwrap();
        for file in 0..FILES_A_THREAD {
            let text = format!("pub const LIMIT: u32 = {number}{file};\n");
            fs::write(project.join(code_file(number, file)), text).unwrap();
        }
    });
    // With that threshold the files go straight into a pack, as a clone has them.
    git(project, &["-c", "core.bigFileThreshold=1", "add", "."]);
    git(project, &["commit", "-qm", "All"]);
    run(project, &loom(), &["weave"]);
    let pending = lines(by("CAPTAIN", project, &["inbox", "--json"]));
    let ids = pending.iter().map(|it| it["id"].as_str().unwrap());
    succeed(by("CAPTAIN", project, &["seal"]).args(ids));
    let in_force = lines(by("CAPTAIN", project, &["query", "--in-force", "--json"]));
    assert_eq!(in_force.iter().filter(|it| it["signed_by"][1].is_string()).count(), threads);
}

/// A project whose threads have all been pruned.
pub fn ledger(project: &Path, rows: usize) {
    let keys = start(project);
    let root = Root::open(&project.join(RECORD), None).unwrap();
    let mut file = BufWriter::new(File::create(root.at("keystones/keystones.jsonl")).unwrap());
    for start in (0..rows).step_by(10_000) {
        let numbers = (start..rows.min(start + 10_000)).into_par_iter();
        let lines: String =
            numbers.map(|number| Thread { number, keys: &keys }.row(&root)).collect();
        file.write_all(lines.as_bytes()).unwrap();
    }
}

/// What a command prints as JSON.
pub fn lines(mut command: Command) -> Vec<Value> {
    let output = command.stdout(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{command:?}: {output:?}");
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}
