//! Keystones that bind the code, with real git: paths, forbidden lines, locks, permits, claims and import.

mod claims;
mod forbidding;
mod importing;
mod locks;
mod mcp;
mod proposing;

/// `put PATH LINE…` writes a file, and `refused PART` is a commit that the hook stops with those words.
const HELPERS: &str = r#"
put() { mkdir -p "$(dirname "$1")"; printf '%s\n' "${@:2}" >"$1"; }
refused() { git add -A; head=$(git rev-parse -q --verify HEAD || :); says "$1" git commit -qm Try; is "$head" sh -c 'git rev-parse -q --verify HEAD || :'; }
undo() { git reset -q --hard; git clean -qfd; }
unchecked() { git add -A; git commit -q --no-verify -m Unchecked; }
bind() { offer AA BB "$@"; as BB ack "$(ls "$(loom root)"/coord/AA-BB/AA-MSG-*-"$1".md | tail -1)" >/dev/null; }
rules() { loom check --json "$@" | sed -n 's/.*"path":"\([^"]*\)","line":\([a-z0-9]*\),"rule":"\([a-z-]*\)".*/\3:\1:\2/p' | xargs -d '\n'; }
asked() { loom inbox --json | sed 's/^{"id":"\([^"]*\)".*/\1/'; }
"#;

/// Runs a script in a repository with four agents that have keys, and the commit hook.
#[track_caller]
fn sh(script: &str) {
    crate::team::sh(&format!("{HELPERS}loom hook install >/dev/null\n{script}"));
}

#[track_caller]
fn sh_bare(script: &str) {
    crate::team::sh_bare(&format!("{HELPERS}{script}"));
}
