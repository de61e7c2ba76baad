//! One record, whatever is checked out, and between clones. The cases are shell scripts, as a user
//! would type them.

mod clones;
mod formatters;
mod guarding;
mod in_tree;
mod mac;
mod managers;
mod moving;
mod syncing;
mod worktrees;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use crate::protocol::each;
use crate::support::*;

/// `agree TOPIC SENTENCE [MODE]`, `in_force`, and `is WANTED COMMAND…`, which compares output.
const PRELUDE: &str = r#"
set -eu
trap '[ $? = 0 ] || echo "failed at: $BASH_COMMAND" >&2' EXIT
propose() {
    LOOM_AGENT=AZL loom send --to BOW --topic "$1" --agreement "$2" --mode "${3:-course-maintenance}" >/dev/null
}
consent() { LOOM_AGENT=BOW loom ack "$(loom root)"/coord/*/AZL-MSG-*-"$1".md >/dev/null; }
agree() { propose "$@"; consent "$1"; }
in_force() { loom query --in-force --format csv | cut -d, -f"$(loom query --format csv | head -1 | tr , '\n' | grep -nx agreement | cut -d: -f1)" | tail -n +2 | sort | xargs -d '\n'; }
pending() { loom inbox --json | sed 's/.*"id":"\(AXM-[^"]*\)".*"path".*/\1/;s/^{"id":"\([^"]*\)".*/\1/'; }
is() { wanted=$1; shift; got=$("$@"); [ "$got" = "$wanted" ] || { echo "$*: wanted '$wanted', got '$got'" >&2; return 1; }; }
says() { part=$1; shift; said=$("$@" 2>&1) || :; case $said in *"$part"*) ;; *) echo "$*: no '$part' in: $said" >&2; return 1;; esac; }
fails() { ! "$@" >/dev/null 2>&1; }
message() { mkdir -p "$(dirname "$1")"; printf -- '---\nback_reference: %s\n%b---\n%b' "$2" "${3:-}" "${4:-}" >"$1"; }
commit() { git add -A; git commit -q --allow-empty -m "${1:-Work}"; }
project() { git init -q "$1"; (cd "$1"; mkdir src; echo code >src/main.c; commit); }
enrol() { loom captain init --key "$LOOM_KEY" --yes >/dev/null; }
# A bare remote, and the clones a and b of a project that has a record.
team() {
    project a; git clone -q --bare a remote.git; cd a; git remote add origin ../remote.git
    loom init --agents AZL,BOW,CAT >/dev/null; enrol; agree db "Use Postgres."; loom sync >/dev/null
    git clone -q ../remote.git ../b
}
S=A000-06-01-12-00
"#;

/// A folder to work in, with one of the machine's gits.
struct Place {
    root: Root,
    git: PathBuf,
}

/// The folder of each version of git on the path, oldest first.
fn gits() -> Vec<PathBuf> {
    let version = |folder: PathBuf| {
        let said = String::from_utf8(
            Command::new(folder.join("git")).arg("--version").output().ok()?.stdout,
        )
        .ok()?;
        Some((
            Vec::from_iter(said.split([' ', '.', '\n']).filter_map(|it| it.parse::<u32>().ok())),
            folder,
        ))
    };
    BTreeMap::from_iter(
        std::env::split_paths(&std::env::var_os("PATH").unwrap()).filter_map(version),
    )
    .into_values()
    .collect()
}

impl Place {
    fn with(git: PathBuf) -> Self {
        let root = Root::bare();
        let settings = "[user]\nname = loom\nemail = loom@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n[advice]\ndetachedHead = false\n";
        root.write("../home/.gitconfig", settings);
        std::fs::create_dir(root.at("../bin")).unwrap();
        std::os::unix::fs::symlink(git.join("git"), root.at("../bin/git")).unwrap();
        Self { git: root.at("../bin"), root }
    }

    fn new() -> Self {
        Self::with(gits().pop().unwrap())
    }

    fn command(&self, name: &str, folder: &str) -> Command {
        let mut command = program(name, &self.root.at(folder));
        let path = command.get_envs().find(|it| it.0 == "PATH").unwrap().1.unwrap().to_owned();
        command
            .env("PATH", format!("{}:{}", self.git.display(), path.display()))
            .env("HOME", self.root.home());
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_EDITOR", "true")
            .env("LOOM_KEY", self.root.home().join("key"));
        command.env("PROJECT", project(""));
        command
    }

    #[track_caller]
    fn sh(&self, script: &str) -> Run {
        Run::of(self.command("bash", "").args(["-c", &format!("{PRELUDE}{script}")])).ok()
    }

    fn holds(&self, script: &str) -> bool {
        Run::of(self.command("bash", "").args(["-c", &format!("{PRELUDE}{script}")])).code == 0
    }

    fn watch(&self, folder: &str, flags: &[&str]) -> Watcher {
        Watcher::start(self.command(loom(), folder).arg("watch").args(flags))
    }
}

#[track_caller]
pub(crate) fn sh(script: &str) {
    Place::new().sh(script);
}

#[track_caller]
fn sh_with_each_git(script: &str) {
    for git in gits() {
        Place::with(git).sh(script);
    }
}
