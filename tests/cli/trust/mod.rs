//! Nothing gets past the Captain, in a root that was set up as the README says.

mod charter;
mod checker;
mod frozen;
mod history;
mod identity;
mod keys;
mod model;
mod precedence;
mod reading;

use std::fs;

use serde_json::Value;

use crate::support::*;

const NOTHING: [&str; 0] = [];

/// A root from `loom init`, with three agents and no key.
fn initial() -> Root {
    let root = Root::bare();
    root.loom(&["init", "--agents", "AZL,BOW,CAT"]).ok();
    root
}

/// The same once the Captain has enrolled a key, and has given these agents theirs.
fn enrolled(agents: &[&str]) -> Root {
    let root = initial();
    root.captain(&["captain", "init", "--key", &root.key()]).ok();
    agents.iter().for_each(|agent| _ = root.captain(&["agent", "add", agent]).ok());
    root
}

fn text(value: &Value, key: &str) -> String {
    value[key].as_str().unwrap_or_else(|| panic!("no {key} in {value}")).to_owned()
}

impl Root {
    /// The path of the Captain's key.
    fn key(&self) -> String {
        self.home().join("key").to_str().unwrap().to_owned()
    }

    fn captain(&self, args: &[&str]) -> Run {
        Run::of(self.command(args).env("LOOM_KEY", self.key()))
    }

    /// A process that is bound to this agent.
    fn agent(&self, code: &str, args: &[&str]) -> Run {
        Run::of(self.command(args).env("LOOM_AGENT", code))
    }

    /// AZL proposes. It gives the proposal's path.
    #[track_caller]
    fn proposal(&self, to: &str, topic: &str, sentence: &str, mode: &str, more: &[&str]) -> String {
        let send = [
            "send",
            "--json",
            "--to",
            to,
            "--topic",
            topic,
            "--agreement",
            sentence,
            "--mode",
            mode,
        ];
        text(&self.agent("AZL", &[&send, more].concat()).ok().json()[0], "path")
    }

    /// AZL proposes, and this agent consents. It gives what `ack` printed.
    #[track_caller]
    fn agreed_with(&self, to: &str, topic: &str, sentence: &str, mode: &str) -> Value {
        let proposal = self.proposal(to, topic, sentence, mode, &[]);
        self.agent(to, &["ack", "--json", &proposal]).ok().json().remove(0)
    }

    /// The same with BOW. It gives the id.
    #[track_caller]
    fn agreed(&self, topic: &str, sentence: &str, mode: &str) -> String {
        text(&self.agreed_with("BOW", topic, sentence, mode), "id")
    }

    #[track_caller]
    fn sealed(&self, topic: &str, sentence: &str) -> String {
        let id = self.agreed(topic, sentence, DIRECTION);
        self.captain(&["seal", &id]).ok();
        id
    }

    fn add_line(&self, path: &str, line: impl std::fmt::Display) {
        self.write(path, format!("{}{line}\n", self.read(path)));
    }

    fn edit(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "no `{from}` in {path}");
        self.write(path, self.read(path).replace(from, to));
    }

    /// Deletes every stamped file.
    fn prune(&self) {
        let stamped = self.snapshot().into_keys().filter(|path| path.contains("-A00"));
        stamped.for_each(|path| fs::remove_file(self.at(&path)).unwrap());
    }

    fn commit(&self) {
        self.git(&["add", "--all"]).ok();
        self.git(&["commit", "--allow-empty", "--no-verify", "-m", "Work"]).ok();
    }

    /// A clone under the same account, so with the same keys.
    fn cloned(&self) -> Self {
        self.git(&["init"]).ok();
        self.commit();
        let clone = Self::bare();
        clone.git(&["clone", self.path.to_str().unwrap(), "."]).ok();
        fs::create_dir_all(self.home()).unwrap();
        std::os::unix::fs::symlink(self.home(), clone.home()).unwrap();
        clone
    }

    fn pull(&self, from: &Self) {
        self.commit();
        from.commit();
        self.git(&["pull", "--no-rebase", from.path.to_str().unwrap(), "main"]).ok();
    }
}

#[track_caller]
fn assert_refused(run: Run, part: &str) {
    assert!(
        run.code == 1 && format!("{}{}", run.stdout, run.stderr).contains(part),
        "no `{part}` in {run:#?}"
    );
}

/// A row of the oldest form, as an agent would type it.
fn typed_row(sentence: &str, ratified_by: &str, supersedes: Option<&str>) -> Value {
    serde_json::json!({
        "id": "K2", "stamped_at": "2026-06-01T10:00:00+00:00", "parties": ["AZL-000", "BOW-000"],
        "agreement": sentence, "mode": MAINTENANCE, "ratified_by": ratified_by,
        "source_ref": "coord/AZL-BOW/AZL-BOW-COORD-A000-06-01-10-01-db.md", "supersedes": supersedes,
    })
}
