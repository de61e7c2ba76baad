//! `setup`, and the hooks with each harness's documented messages. `.ci/harnesses` runs the real ones.

mod events;
mod moments;
mod setup;

/// `on HARNESS EVENT [KEYS]` runs the command that setup wrote for an event, and `write HARNESS PATH` asks
/// before an edit.
const HELPERS: &str = r#"
put() { mkdir -p "$(dirname "$1")"; printf '%s\n' "${@:2}" >"$1"; }
asked() { loom inbox --json | sed 's/^{"id":"\([^"]*\)".*/\1/'; }
command_of() { python3 - "$@" <<'END'
import json, sys
name = {"claude": ".claude/settings.local.json", "gemini": ".gemini/settings.json"}.get(sys.argv[1], f".{sys.argv[1]}/hooks.json")
hook = json.load(open(name))["hooks"][sys.argv[2]][-1]
print(hook.get("hooks", [hook])[int(sys.argv[3])]["command"])
END
}
on() { echo '{"hook_event_name":"'$2'","session_id":"'${SESSION:-s}'","cwd":"'$PWD'"'"${3:+,$3}"'}' | env -u LOOM_KEY sh -c "$(command_of $1 $2 ${HANDLER:-0})"; }
tool() { echo '"tool_name":"'$1'","tool_input":{"'${3:-file_path}'":"'"$2"'"}'; }
write() { case $1 in
    claude) on claude PreToolUse "$(tool Write "$PWD/$2")";;
    codex) on codex PreToolUse "$(tool apply_patch "*** Begin Patch\n*** Update File: $2\n*** End Patch" command)";;
    gemini) on gemini BeforeTool "$(tool replace "$2")";;
    cursor) on cursor preToolUse "$(tool Write "$PWD/$2")";;
esac; }
state() { find . "$(git rev-parse --git-common-dir)/info" -name .git -prune -o -type f -exec cksum {} + | sort; cat "$(loom root)"/*.jsonl; }
"#;

/// Runs a script in a repository whose Captain has a key, and which has the agent BB.
#[track_caller]
fn sh(script: &str) {
    let start = "project a; cd a; loom init --agents AA,BB >/dev/null; enrol; loom agent add BB >/dev/null 2>&1";
    crate::team::sh_bare(&format!("{HELPERS}{start}\n{script}"));
}

/// The same for each harness as `$H`, in the worktree of AA, with the names of its events.
fn with_each(script: &str) {
    let events = [
        "H=claude START=SessionStart AFTER=PostToolUse STOP=Stop",
        "H=codex START=SessionStart AFTER=PostToolUse STOP=Stop",
        "H=gemini START=SessionStart AFTER=AfterTool STOP=AfterAgent",
        "H=cursor START=sessionStart AFTER=postToolUse STOP=stop",
    ];
    crate::protocol::each(events, |names| {
        sh(&format!(
            r#"{names}; loom setup $H --as AA --worktree ../w >/dev/null; cd ../w
            main() {{ (cd ../a; "$@" >/dev/null 2>&1); }}; step() {{ on $H $AFTER "$(tool Read x)"; }}
            {script}"#
        ));
    });
}
