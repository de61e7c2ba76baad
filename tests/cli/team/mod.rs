//! A team of several agents: mail, rivals, stalls, and the Captain's lead.

mod documents;
mod large;
mod leading;
mod mail;
mod proposals;
mod week;

/// `as CODE COMMAND…` runs loom as an agent, and `offer FROM TO TOPIC SENTENCE…` proposes.
const HELPERS: &str = r#"
as() { LOOM_AGENT=$1 timeout 120 loom "${@:2}"; }
offer() { as "$1" send --to "$2" --topic "$3" --mode course-maintenance --agreement "${@:4}" >/dev/null; }
counter() { as "$1" send --reply-to "$2" --mode course-maintenance --agreement "${@:3}" >/dev/null; }
lacks() { part=$1; shift; said=$("$@" 2>&1) || :; case $said in *"$part"*) echo "$*: '$part' in: $said" >&2; return 1;; esac; }
idle() { for agent; do as "$agent" wait --timeout 0 >&2 && return 1; [ $? = 3 ]; done; }
drain() { for agent; do as "$agent" read >/dev/null 2>&1; done; }
later() { export LOOM_NOW=2026-06-$1:00:00Z; }
files() { find "$(loom root)/" -name '*.md' | wc -l; }
size() { "$@" 2>&1 | wc -m; }
"#;

/// Runs a script in a git repository whose Captain and four agents all have keys.
#[track_caller]
pub(crate) fn sh(script: &str) {
    let start = "project a; cd a; loom init --agents AA,BB,CC,DD >/dev/null; enrol
        for agent in AA BB CC DD; do loom agent add $agent >/dev/null 2>&1; done";
    crate::record::sh(&format!("{HELPERS}{start}\n{script}"));
}

/// The same in an empty folder.
#[track_caller]
pub(crate) fn sh_bare(script: &str) {
    crate::record::sh(&format!("{HELPERS}{script}"));
}
