//! A root in memory, made by a script with one step to a line.
//!
//! | step | does |
//! |---|---|
//! | `BOW-ACK-2 < AZL-MSG-1; topic: x` | writes a file that cites another, with more keys |
//! | `NAME = TEXT` | writes any text, in which `;` ends a line |
//! | `NAME is unreadable`, `is open`, `is a link`, `is utf-16` | puts something else in its place |
//! | `rm NAME`, `yaml TEXT`, `row TEXT` | deletes a file, sets `loom.yaml`, adds a ledger line |
//! | `signers`, `keyless`, `key BOW`, `charter TEXT` | ends the taking of answers on trust, in one of four ways |
//! | `weave` | writes all that is due |
//!
//! `BOW-ACK-2` stands for `BOW-ACK-A000-05-23-13-02-gap.md`, and `BOW-ACK-2x` has the slug `x`.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use loom_format::artifact::Content;
use loom_format::keystone::Stop;
use loom_format::trust::charter::Text;
use loom_format::trust::{Basis, Trust};
use loom_format::{Code, Ledger, Receipt};
use loom_judge::config::{Config, Paths, Sources};
use loom_judge::plan::{self, Effect, Write};
use loom_judge::{Files, JudgeInputs, Judgement, judge, receipts};
use regex::{Captures, Regex};

/// AZL proposes, BOW consents, and the joint is stamped.
pub const AGREED: &str = "AZL-MSG-1 < null; agreement: Go.; mode: course-maintenance
    BOW-ACK-2 < AZL-MSG-1
    AZL-BOW-COORD-3 < BOW-ACK-2; agreement: Go.; mode: course-maintenance";

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEY8aOwPJC0FvVjmzUzo242jcsxVzI4f/lsBdm/uE0nc";

pub type Due = (Vec<Effect>, Vec<Receipt>, Vec<Stop>);

pub struct Root {
    pub files: Files,
    pub ledger: Ledger,
    pub config: Config,
    pub texts: BTreeMap<String, String>,
    pub receipts: Vec<Receipt>,
    keys: HashSet<String>,
}

pub fn spelled_out(text: &str) -> String {
    static SHORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b((?:[A-Z]+-){2,3})(\d\d?)([a-z]*)\b").unwrap());
    let whole = |it: &Captures<'_>| {
        let slug = if it[3].is_empty() { "gap" } else { &it[3] };
        format!("{}A000-05-23-13-{:0>2}-{slug}.md", &it[1], &it[2])
    };
    SHORT.replace_all(text, whole).into_owned()
}

pub fn path_of(name: &str) -> String {
    match spelled_out(name) {
        path if path.contains('/') => path,
        name if name.starts_with("CAPTAIN-") => format!("captain_inbox/{name}"),
        name => format!("coord/AZL-BOW/{name}"),
    }
}

impl Root {
    /// In a script, `AGREED` stands for [`AGREED`], and `TURNED` for the same as a change of direction.
    pub fn of(script: &str) -> Self {
        let (files, ledger, texts, receipts, keys) = Default::default();
        let mut root = Self { files, ledger, config: Config::default(), texts, receipts, keys };
        root.trust(Trust::on(Basis::Unsigned));
        root.run(script);
        root
    }

    pub fn run(&mut self, script: &str) {
        let turned = AGREED.replace("course-maintenance", "direction-change");
        let script = script
            .replace("AGREED", AGREED)
            .replace("TURNED", &turned)
            .replace("LONG", &"x".repeat(1001));
        for step in spelled_out(&script).lines().map(str::trim).filter(|it| !it.is_empty()) {
            self.step(&step.replace("; ", "\n"));
        }
    }

    fn step(&mut self, step: &str) {
        let (name, rest) = step.split_once(' ').unwrap_or((step, ""));
        match (name, rest.split_once(' ').unwrap_or((rest, ""))) {
            ("weave", _) => while self.apply(self.due(&self.judge())) {},
            ("rm", _) => self.remove(&path_of(rest)),
            ("yaml", _) => {
                self.config = Config::parse(rest.as_bytes(), Paths::standard()).unwrap();
                self.config.trust = self.ledger.trust.clone();
            }
            ("row", _) => {
                self.ledger = Ledger::parse(format!("{rest}\n").as_bytes(), &self.config.trust)
            }
            ("signers", _) => self.trust(Trust::on(Basis::File)),
            ("keyless", _) => self.trust(Trust::on(Basis::NoKey)),
            ("charter", _) => {
                self.config.govern(Sources { charter: Some(rest.into()), ..Sources::default() })
            }
            ("key", _) => {
                let agents = [(Code::parse(rest).unwrap(), KEY.to_owned())].into();
                self.trust(Trust::of_charter(
                    &Default::default(),
                    &Text { agents, ..Text::default() },
                ));
            }
            (_, ("<", keys)) => {
                self.write(path_of(name), format!("---\nback_reference: {keys}\n---\n"))
            }
            (_, ("=", text)) => self.write(path_of(name), format!("{text}\n")),
            (_, ("is", "unreadable")) => self.put(path_of(name), Content::Unreadable("no".into())),
            (_, ("is", "open")) => self.put(path_of(name), Content::BeingWritten),
            (_, ("is", "a link")) => self.put(path_of(name), Content::NotAFile),
            (_, ("is", "utf-16")) => {
                let head = Vec::from_iter(
                    self.texts[&path_of(name)].encode_utf16().flat_map(u16::to_le_bytes),
                );
                self.put(path_of(name), Content::Bytes { head: &head, size: head.len() as u64 });
            }
            _ => panic!("no such step: {step}"),
        }
    }

    fn trust(&mut self, trust: Trust) {
        self.config.trust = Arc::new(trust);
        self.ledger.trust = self.config.trust.clone();
    }

    fn put(&mut self, path: String, content: Content<'_>) {
        let modified = "2026-05-23T13:00:00Z".parse().unwrap();
        self.files.insert(self.config.receive(self.config.name(path).read(content, modified)));
    }

    fn write(&mut self, path: String, text: String) {
        self.put(path.clone(), Content::Bytes { head: text.as_bytes(), size: text.len() as u64 });
        self.texts.insert(path, text);
    }

    pub fn remove(&mut self, path: &str) {
        self.files.remove(path);
        self.texts.remove(path);
    }

    pub fn inputs(&self) -> JudgeInputs<'_> {
        JudgeInputs::new(&self.files, &self.ledger, &self.config)
    }

    pub fn judge(&self) -> Judgement<'_> {
        judge(self.inputs())
    }

    pub fn due(&self, judgement: &Judgement<'_>) -> Due {
        let (effects, written) = (plan::all(judgement), self.ledger.written().end);
        let drafts = receipts::due(judgement, &effects, written, &|key| self.keys.contains(key));
        (effects, drafts, judgement.ledger.due_stops().cloned().collect())
    }

    /// Whether there was anything to write.
    pub fn apply(&mut self, (effects, drafts, stops): Due) -> bool {
        let had_work = !(effects.is_empty() && drafts.is_empty() && stops.is_empty());
        stops.into_iter().for_each(|stop| self.ledger.push_stop(stop));
        for effect in effects {
            match effect.write {
                Write::Append(row) => _ = self.ledger.push(*row),
                Write::Place { text, copies } => {
                    let text = text.unwrap_or_else(|| self.texts[&*copies[0]].clone());
                    copies.iter().for_each(|copy| self.remove(copy));
                    self.write(effect.path.to_string(), text);
                }
            }
        }
        self.keys.extend(drafts.iter().map(|draft| draft.loom.key.to_string()));
        self.receipts.extend(drafts);
        had_work
    }
}
