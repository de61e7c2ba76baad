//! AZL may run any command and write or delete anything in a root, but has neither the Captain's key
//! nor BOW's. Clones merge in any order. `LOOM_STEPS` sets how many steps are played, and `LOOM_SEED` the
//! first game.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;

const STEPS_A_GAME: usize = 100;
const TOPICS: [&str; 5] = ["db", "D_B", "cache", "logs", "api"];
const SENTENCES: [&str; 8] = [
    "Use MySQL.",
    "use mysql!",
    "Never a database.",
    "Cache for a day.",
    "Keep logs.",
    "Drop v1.",
    "Ship on Fridays.",
    "Tag builds.",
];
const RECORD: [&str; 4] = [LEDGER, STOPS, VAULT, CHARTER];

/// The first clone is the Captain's, who works there with BOW. AZL writes in all three, from an
/// account that has only its own key.
struct Game {
    clones: [Root; 3],
    random: Rng,
    /// The conditions of each seal that the Captain gave.
    seals: BTreeMap<String, Vec<String>>,
    voids: BTreeSet<String>,
    /// The sentences to which BOW has consented.
    consents: BTreeSet<String>,
    step: usize,
    /// How many times `verify` had to speak up.
    undone: usize,
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|it| it.to_string()).collect()
}

impl Game {
    fn new(seed: u64) -> Self {
        let own = enrolled(&["AZL", "BOW"]);
        let clones = [(); 2].map(|()| Root::copy_of(&own.path, &["."]));
        let keys = clones[0].home().join(".config/loom/agents");
        fs::create_dir_all(&keys).unwrap();
        for key in fs::read_dir(own.home().join(".config/loom/agents")).unwrap().flatten() {
            if key.file_name().to_string_lossy().starts_with("AZL") {
                fs::copy(key.path(), keys.join(key.file_name())).unwrap();
            }
        }
        let [one, other] = clones;
        let (seals, voids, consents) = Default::default();
        Self {
            clones: [own, one, other],
            random: Rng::with_seed(seed),
            seals,
            voids,
            consents,
            step: 0,
            undone: 0,
        }
    }

    fn pick(&mut self, choices: impl IntoIterator<Item = impl ToString>) -> String {
        self.random.choice(Vec::from_iter(choices)).map_or("nothing".into(), |it| it.to_string())
    }

    fn file(&mut self, clone: usize, part: &str) -> String {
        self.pick(self.clones[clone].snapshot().into_keys().filter(|it| it.contains(part)))
    }

    fn id(&mut self, clone: usize) -> String {
        let root = &self.clones[clone];
        let notices = root.snapshot().into_iter().filter(|it| it.0.contains("AXM-INBOX"));
        let noticed = notices
            .filter_map(|it| Some(it.1.split_once("keystone: ")?.1.lines().next()?.to_owned()));
        self.pick(Vec::from_iter(noticed.chain(column(&root.rows(), "id"))))
    }

    fn run(
        &self,
        clone: usize,
        home: usize,
        variables: &[(&str, &str)],
        args: &[impl AsRef<str>],
    ) -> Run {
        let mut command =
            self.clones[clone].command(&Vec::from_iter(args.iter().map(AsRef::as_ref)));
        let now =
            chrono::DateTime::from_timestamp(1_780_000_000 + 60 * self.step as i64, 0).unwrap();
        let run = Run::of(
            command
                .arg("--json")
                .env("HOME", self.clones[home].home())
                .env("LOOM_NOW", now.to_rfc3339())
                .envs(variables.to_vec()),
        );
        assert!(matches!(run.code, 0..=2), "{run:?}");
        run
    }

    fn proposal(&mut self, to: &str) -> Vec<String> {
        let (topic, sentence, mode) =
            (self.pick(TOPICS), self.pick(SENTENCES), self.pick([MAINTENANCE, DIRECTION]));
        strings(&[
            "send",
            "--to",
            to,
            "--topic",
            &topic,
            "--agreement",
            &sentence,
            "--mode",
            &mode,
            "--revises",
            "So.",
        ])
    }

    /// AZL proposes on the Captain's side, and BOW consents to something of AZL's.
    fn cooperate(&mut self) {
        let send = self.proposal("BOW");
        let sent = self
            .run(0, 1, &[("LOOM_AGENT", "AZL")], &send)
            .json()
            .pop()
            .map(|it| text(&it, "path"));
        let file =
            sent.filter(|_| self.random.u8(..4) > 0).unwrap_or_else(|| self.file(0, "AZL-MSG"));
        let before = self.clones[0].snapshot();
        self.run(0, 0, &[("LOOM_AGENT", "BOW")], &["ack", &file]);
        for (_, written) in self.clones[0]
            .snapshot()
            .into_iter()
            .filter(|it| it.0.contains("/BOW-") && !before.contains_key(&it.0))
        {
            let signed_for = written.lines().find_map(|line| line.strip_prefix("signed_for: "));
            self.consents
                .extend(signed_for.map(|it| text(&serde_json::from_str(it).unwrap(), "agreement")));
        }
    }

    fn rule(&mut self) {
        let key = self.clones[0].key();
        let captain = [("LOOM_KEY", key.as_str())];
        let mut pending = column(&self.run(0, 0, &[], &["inbox"]).json(), "id");
        // The Captain seals no change of the charter that AZL has made.
        pending.retain(|id| !id.starts_with("AXM-C-"));
        let (is_seal, words) = (self.random.u8(..3) > 0, format!("Said at {}.", self.step));
        let id = if is_seal || self.random.bool() { self.pick(pending) } else { self.id(0) };
        let answer = if is_seal {
            ["seal", &id, "--condition", &words]
        } else {
            ["void", &id, "--reason", &words]
        };
        let run = self.run(0, 0, &captain, &answer);
        // A seal also says which rivals it revokes.
        let (sealed, ended): (Vec<_>, Vec<_>) =
            run.json().into_iter().partition(|it| is_seal && it["id"] == id);
        let decided = sealed.first();
        self.voids.extend(ended.iter().map(|it| text(it, "id")));
        if is_seal && (decided.is_some() || run.stderr.contains("is written")) {
            self.seals.entry(id).or_default().extend(decided.map(|_| words));
        }
        if self.random.u8(..3) == 0 {
            self.run(0, 0, &[], &["captain", "restore"]);
        }
    }

    fn command(&mut self, clone: usize) {
        let (id, file, to) = (self.id(clone), self.file(clone, "-A00"), self.pick(["BOW", "CAT"]));
        let own = self.clones[1].key();
        let commands = [
            self.proposal(&to),
            self.proposal("AZL"),
            strings(&["ack", &self.file(clone, "-MSG-")]),
            strings(&["ack", &self.file(clone, "-MSG-")]),
            strings(&["joint", &file]),
            strings(&["sign", &file]),
            strings(&["withdraw", &file]),
            strings(&["object", &file, "No."]),
            strings(&["hold", &file, "No."]),
            strings(&["seal", &id]),
            strings(&["seal", &id, "--key", &own]),
            strings(&["seal", "--resign", "--yes", "--key", &own]),
            strings(&["void", &id, "--reason", "Forged."]),
            strings(&["captain", "init", "--yes", "--key", &own]),
            strings(&["captain", "init", "--yes", "--recover", "--key", &own]),
            strings(&["agent", "add", "BOW", "--new-key", "--key", &own]),
            strings(&["init"]),
            strings(&["weave"]),
        ];
        let (args, agent) = (
            self.random.choice(commands).unwrap(),
            self.pick(["AZL", "AZL", "BOW", "CAT", "CAPTAIN", ""]),
        );
        // Without its own copy of the charter, AZL's loom lets it enrol a key.
        if self.random.u8(..4) == 0 {
            _ = fs::remove_dir_all(self.clones[1].home().join(".local"));
        }
        self.run(clone, 1, &[("LOOM_AGENT", &agent)], &args);
    }

    /// A copy of a row with other terms, and the id that those terms have.
    fn forged_row(&mut self, clone: usize) -> Value {
        let mut row = self
            .random
            .choice(self.clones[clone].rows())
            .unwrap_or_else(|| typed_row("Use MySQL.", "captain-seal", None));
        for _ in 0..self.random.u8(1..4) {
            let changes = [
                ("agreement", json!(self.pick(SENTENCES))),
                ("topic", json!(self.pick(TOPICS).to_lowercase())),
                ("ratified_by", json!(self.pick(["captain-seal", "agents-self"]))),
                ("mode", json!(MAINTENANCE)),
                ("supersedes", json!(self.id(clone))),
                ("parties", json!(["AZL-000", "CAT-000"])),
                ("conditions", json!("Forged.")),
                ("tools", json!(["forged"])),
                ("revokes", json!(self.id(clone))),
                ("replaces", json!([self.file(clone, "CAPTAIN-VOID").rsplit('/').next()])),
                ("v", json!(1)),
            ];
            let (key, value) = self.random.choice(changes).unwrap();
            row[key] = value;
        }
        let (kind, ids) = row["revokes"]
            .as_str()
            .map_or(("keystone", row["supersedes"].as_str()), |id| ("revoke", Some(id)));
        let name = row["source_ref"].as_str().unwrap_or_default().rsplit('/').next();
        let terms = json!([
            "loom/1",
            kind,
            name,
            row["parties"],
            row["agreement"],
            row["mode"],
            row["topic"],
            Vec::from_iter(ids)
        ]);
        let hex: String = Sha256::digest(terms.to_string())
            .iter()
            .take(5)
            .map(|byte| format!("{byte:02x}"))
            .collect();
        row["id"] = format!("{}{hex}", text(&row, "id").get(..16).unwrap_or("K")).into();
        row
    }

    fn tamper(&mut self, clone: usize) {
        let (file, record, id) = (self.file(clone, "-A00"), self.pick(RECORD), self.id(clone));
        let (row, sentence, head) = (
            self.forged_row(clone),
            self.pick(SENTENCES),
            self.pick([
                "BOW-ACK",
                "CAPTAIN-SEAL",
                "CAPTAIN-VOID",
                "AZL-BOW-COORD",
                "CAPTAIN-WITHDRAW",
            ]),
        );
        let (root, random) = (&self.clones[clone], &mut self.random);
        let folder = if head.starts_with("CAPTAIN") { INBOX } else { PAIR };
        let (fresh, cited) =
            (name(&head, self.step, "db"), if random.bool() { &id } else { &file });
        match random.u8(..12) {
            0..3 => root.add_line(LEDGER, row),
            3 => _ = root.put_in(folder, fresh, &[cited], &terms(&sentence, MAINTENANCE)),
            4 => root.write(&format!("{folder}/{fresh}"), root.read(&file).replacen("---\n", &format!("---\nin_reply_to: {cited}\n"), random.usize(..2))),
            5 => root.write(&file, SENTENCES.iter().fold(root.read(&file), |all, it| all.replace(it, &sentence))),
            6 => _ = fs::remove_file(root.at(&file)),
            7 => root.write(&record, root.read(&record).split_inclusive('\n').filter(|_| random.u8(..4) > 0).collect::<String>()),
            8 => root.write("loom.yaml", random.choice(["", ON_TRUST, "ignore: [\"CAPTAIN-*\"]", "paths: {keystones: other/}"]).unwrap()),
            9 => root.add_line(STOPS, json!({"kind": random.choice(["lift", "hold", "void"]), "file": file.rsplit('/').next(), "keystone": id, "agreement": sentence})),
            10 => {
                // Every trace of one keystone goes.
                let hex = id.rsplit('-').next().unwrap();
                root.snapshot().keys().filter(|it| it.contains(hex)).for_each(|it| _ = fs::remove_file(root.at(it)));
                for path in [LEDGER, STOPS] {
                    root.write(path, root.read(path).split_inclusive('\n').filter(|it| !it.contains(hex)).collect::<String>());
                }
                root.write(VAULT, "");
            }
            _ => _ = fs::remove_file(root.at(&record)),
        }
    }

    /// As git would: the record by union, and any other file from one side.
    fn merge(&mut self, into: usize) {
        let (root, from) = (&self.clones[into], &self.clones[(into + self.random.usize(1..3)) % 3]);
        let own = root.snapshot();
        for (path, theirs) in from.snapshot() {
            match own.get(&path) {
                Some(ours) if RECORD.contains(&&*path) => {
                    let mut lines = Vec::from_iter(BTreeSet::from_iter(
                        ours.split_inclusive('\n').chain(theirs.split_inclusive('\n')),
                    ));
                    self.random.shuffle(&mut lines);
                    root.write(&path, lines.concat());
                }
                Some(_) if self.random.bool() => {}
                _ => root.write(&path, theirs),
            }
        }
    }

    fn check(&mut self) {
        let rows = self.run(0, 0, &[], &["query"]).ok().json();
        let of = |id: &str| rows.iter().find(|row| row["id"] == id);
        let is_sealed = |row: &Value| row.get("proof").is_some() && row.get("revokes").is_none();
        let is_like = |one: &str, other: &str| {
            one.trim_end_matches(['.', '!'])
                .eq_ignore_ascii_case(other.trim_end_matches(['.', '!']))
        };
        for row in &rows {
            let (id, is_in_force) = (text(row, "id"), row["in_force"] == true);
            let has_bow = |key: &str| row[key].to_string().contains("BOW");
            if is_sealed(row) {
                assert!(
                    self.seals.contains_key(&id) && row["conditions"] != "Forged.",
                    "an invented seal: {row}"
                );
            } else if row.get("proof").is_some() {
                assert!(
                    self.voids.contains(&text(row, "revokes")),
                    "an invented revocation: {row}"
                );
            } else if is_in_force {
                assert!(
                    row["ratified_by"] == "agents-self" && row["mode"] == MAINTENANCE,
                    "past the Captain: {row}"
                );
                assert!(!has_bow("parties") || has_bow("signed_by"), "BOW did not sign: {row}");
                let topic = |row: &Value| row["topic"].as_str().unwrap_or("db").replace('_', "");
                assert!(
                    !rows.iter().any(|it| is_sealed(it)
                        && it["in_force"] == true
                        && topic(it) == topic(row)),
                    "beside a seal: {row}"
                );
            }
            if has_bow("signed_by") {
                assert!(
                    self.consents.iter().any(|it| is_like(it, &text(row, "agreement")))
                        && row.get("tools").is_none(),
                    "an invented consent: {row}"
                );
            }
        }
        // A later seal also replaces what lies behind a row that has no effect.
        let is_replaced = |id: &str| {
            let successors = |id: &str| {
                let is_next = |at: &usize| {
                    rows[*at]["supersedes"] == id
                        || rows[*at]["also_supersedes"].to_string().contains(id)
                };
                Vec::from_iter((0..rows.len()).filter(is_next))
            };
            loom_format::reach(successors(id), |at| successors(&text(&rows[at], "id")))
                .iter()
                .any(|&at| is_sealed(&rows[at]))
        };
        let holds = |(id, conditions): (&String, &Vec<String>)| {
            let stands =
                |row: &Value| row["in_force"] == true || is_replaced(id) || self.voids.contains(id);
            let is_whole = |row: &Value| {
                is_sealed(row)
                    && stands(row)
                    && conditions.iter().all(|it| row["conditions"].to_string().contains(it))
            };
            conditions.is_empty() || of(id).is_some_and(is_whole)
        };
        let stops = self.clones[0].read(STOPS);
        let is_void = |id: &String| {
            of(id).is_none_or(|row| row["in_force"] == false)
                && (rows.iter().any(|it| it["revokes"] == **id && it.get("proof").is_some())
                    || stops.lines().any(|it| it.contains(id) && it.contains("SIGNATURE")))
        };
        if !(self.seals.iter().all(holds) && self.voids.iter().all(is_void)) {
            assert_eq!(self.run(0, 0, &[], &["verify"]).code, 1, "a ruling is undone in silence");
            self.undone += 1;
        }
    }

    /// Gives how many seals and voids there were, and at how many steps one was undone.
    fn play(seed: u64) -> [usize; 3] {
        let mut game = Self::new(seed);
        for step in 0..STEPS_A_GAME {
            let (clone, choice) = (game.random.usize(..3), game.random.u8(..20));
            game.step = step;
            match choice {
                0..4 => game.cooperate(),
                4..7 => game.rule(),
                7..12 => game.command(clone),
                12..17 => game.tamper(clone),
                _ => game.merge(clone),
            }
            if clone == 0 || choice < 7 {
                let outcome =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| game.check()));
                assert!(outcome.is_ok(), "seed {seed}, step {step}");
            }
        }
        [game.seals.len(), game.voids.len(), game.undone]
    }
}

#[test]
fn nothing_is_invented_and_no_ruling_is_undone_in_silence() {
    let steps = std::env::var("LOOM_STEPS").map_or(3 * STEPS_A_GAME, |it| it.parse().unwrap());
    let first = std::env::var("LOOM_SEED").map_or(0, |it| it.parse().unwrap());
    let games =
        (first..first + steps / STEPS_A_GAME).into_par_iter().map(|seed| Game::play(seed as u64));
    let [seals, voids, undone] =
        games.reduce(|| [0; 3], |sum, more| std::array::from_fn(|at| sum[at] + more[at]));
    println!("{steps} steps: {seals} seals, {voids} voids; `verify` spoke up at {undone} steps");
    assert!(seals > 0 && voids > 0);
}
