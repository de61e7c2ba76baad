//! The rules of the protocol, each raised and each nearly raised.

mod captain;
mod commands;
mod consent;
mod corners;
mod files;
mod format_1;
mod large_ledger;
mod ledger;
mod references;

use std::fmt::Debug;
use std::fs::{self, File};
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::support::*;

/// Checks every case, so that one failure hides no other.
#[track_caller]
pub(crate) fn each<T: Debug>(cases: impl IntoIterator<Item = T>, check: impl Fn(T)) {
    let failed = cases.into_iter().filter_map(|case| {
        let label: String = format!("{case:?}").chars().take(240).collect();
        catch_unwind(AssertUnwindSafe(|| check(case))).is_err().then_some(label)
    });
    let failed: Vec<_> = failed.collect();
    assert!(failed.is_empty(), "failed cases:\n{}", failed.join("\n"));
}

/// Tells each script in a fresh root, and compares its [`Story::outcome`].
#[track_caller]
fn outcomes(cases: &[(&str, &str)]) {
    each(cases, |(script, expected)| assert_eq!(Story::of(script).outcome(), *expected));
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_else(|| panic!("no text under {key} in {value}"))
}

fn set_modified(root: &Root, path: &str, time: &str) {
    let time = chrono::DateTime::parse_from_rfc3339(time).unwrap();
    File::open(root.at(path)).unwrap().set_modified(time.into()).unwrap();
}

/// A root whose files are written from a script, and numbered from 0 in that order.
///
/// Steps are parted by `;`. `weave`, `seal N`, `void N` and `rm N…` act. Any other step writes a
/// file: its head (`J` is `AZL-BOW-COORD`; `/slug` replaces the slug `gap`), and then any of
///
/// - `N`: cites file N, which may come later; `nN`: cites the notice of joint N; `lost`: cites a
///   file that does not exist;
/// - `=x`, `!x`: states `x` as course maintenance, or as a direction change;
/// - `key:value`: another key, where the value `#N` is the name of file N.
///
/// The Captain's files and notes go into the inbox, and all others into `coord/AZL-BOW/`.
struct Story {
    root: Root,
    names: Vec<String>,
}

impl Deref for Story {
    type Target = Root;

    fn deref(&self) -> &Root {
        &self.root
    }
}

impl Story {
    fn of(script: &str) -> Self {
        let mut story = Self { root: Root::new(), names: Vec::new() };
        story.tell(script);
        story
    }

    fn tell(&mut self, script: &str) -> &mut Self {
        let steps = script.split(';').map(|step| step.split_whitespace().collect::<Vec<_>>());
        let steps: Vec<_> = steps.filter(|words| !words.is_empty()).collect();
        let mut next = self.names.len();
        for words in steps.iter().filter(|words| words[0].starts_with(char::is_uppercase)) {
            let (head, slug) = words[0].split_once('/').unwrap_or((words[0], "gap"));
            let head = if head == "J" { "AZL-BOW-COORD" } else { head };
            self.names.push(name(head, self.names.len(), slug));
        }
        for words in steps {
            let number = |word: &str| word.parse::<usize>().unwrap();
            let named = || self.names[number(words[1])].as_str();
            match words[0] {
                "weave" => drop(self.json(&["weave"])),
                "seal" => drop(self.loom(&["seal", named()]).ok()),
                "void" => drop(self.loom(&["void", named(), "--reason", "Not now."]).ok()),
                "rm" => words[1..].iter().for_each(|word| self.remove(number(word))),
                _ => {
                    self.write_step(next, &words[1..]);
                    next += 1;
                }
            }
        }
        self
    }

    fn write_step(&self, file: usize, words: &[&str]) {
        let (mut cites, mut keys) = (Vec::new(), Vec::new());
        let named = |number: &str| self.names[number.parse::<usize>().unwrap()].clone();
        for word in words {
            match (word.split_once(':'), word.split_at(1)) {
                (Some((key, value)), _) => {
                    let value = value.strip_prefix('#').map_or(value.to_owned(), named);
                    keys.push(format!("{key}: {value}"));
                }
                (_, ("=", sentence)) => keys.push(terms(sentence, MAINTENANCE)),
                (_, ("!", sentence)) => keys.push(terms(sentence, DIRECTION)),
                (_, ("n", joint)) => cites.push(self.notice(joint.parse().unwrap())),
                (_, ("l", "ost")) => cites.push(name("ZED-MSG", 999, "lost")),
                _ => cites.push(named(word)),
            }
        }
        let cites: Vec<_> = cites.iter().map(String::as_str).collect();
        self.write(&self.file(file), message(&cites, &keys.join("\n")));
    }

    /// The path of a file from the root.
    fn file(&self, file: usize) -> String {
        let name = &self.names[file];
        let folder =
            if name.starts_with("CAPTAIN-") || name.contains("-INBOX-") { INBOX } else { PAIR };
        format!("{folder}/{name}")
    }

    fn remove(&self, file: usize) {
        fs::remove_file(self.at(&self.file(file))).unwrap();
    }

    fn edit(&self, file: usize, from: &str, to: &str) {
        let before = self.read(&self.file(file));
        assert!(before.contains(from), "{before}");
        self.write(&self.file(file), before.replace(from, to));
    }

    /// The name of a joint's notice, pending or else decided.
    fn notice(&self, joint: usize) -> String {
        let stem = name("AXM-INBOX", joint, "").replace(".md", "");
        let paths = self.snapshot().into_keys();
        let mut names = paths.map(|path| file_name(&path).to_owned());
        names.find(|name| name.starts_with(&stem)).expect("a notice")
    }

    /// The number of the file at a path, or else its name.
    fn label(&self, path: &str) -> String {
        let number = self.names.iter().position(|name| name == file_name(path));
        number.map_or(file_name(path).to_owned(), |number| number.to_string())
    }

    /// After a weave: `+x` for each sentence in force, `?x` for each that awaits the Captain, and
    /// `rule@N` for each rule raised on file N. A second weave must change nothing.
    #[track_caller]
    fn outcome(&self) -> String {
        self.json(&["weave"]);
        let woven = self.snapshot();
        self.json(&["weave"]);
        assert_eq!(self.snapshot(), woven, "a second pass changed something");
        let mut parts: Vec<_> = self.in_force().iter().map(|held| format!("+{held}")).collect();
        for item in self.json(&["inbox"]).iter().filter(|item| item["kind"] == "decision") {
            parts.push(format!("?{}", text(item, "agreement")));
        }
        parts.sort();
        let mut findings = Vec::new();
        for found in self.json(&["validate"]) {
            findings.push(format!("{}@{}", text(&found, "rule"), self.label(text(&found, "path"))));
        }
        findings.sort();
        findings.dedup();
        [parts, findings].concat().join(" ")
    }
}
