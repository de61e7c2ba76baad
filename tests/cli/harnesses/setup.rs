//! `setup` and `status`.

use super::*;

#[test]
fn four_commands_give_two_connected_agents_and_a_key() {
    for places in ["", "--worktree"] {
        crate::team::sh_bare(&format!(
            r#"project a; cd a; place={places}
            loom init; loom captain init --key "$LOOM_KEY"; loom setup claude --as AZL ${{place:+$place ../azl}}; says 'Run `/hooks`' loom setup codex --as BOW ${{place:+$place ../bow}}
            says 'AZL is connected to claude' loom status; says 'BOW is connected to codex' loom status; is 2 sh -c 'loom agent list | grep -c "has a key"'
            (cd ${{place:+../bow}} ${{place:-.}} 2>/dev/null || cd ../bow; export CODEX_THREAD_ID=1; says 'from AZL' loom send --to all --topic t Hi.; fails loom decide X. --topic t)
            loom decide X. --topic t; loom validate --strict"#
        ));
    }
}

#[test]
fn what_is_there_is_kept_a_second_run_changes_nothing_and_remove_undoes_it() {
    sh(r#"put .mcp.json '{' '    "mcpServers": {' '        "db": {"command": "x"}' '    }' '}'
        put .claude/settings.local.json '{' '  "hooks": {' '    "Stop": [' '      {"hooks": [{"type": "command", "command": "mine"}]}' '    ]' '  },' '  "permissions": {' '    "allow": ["Bash(ls)"]' '  }' '}'
        put .gemini/settings.json $'\xef\xbb\xbf{\r' $'  // Mine.\r' $'  "theme": "dark"\r' $'}\r'; put .codex/config.toml '# Mine.' 'model = "m"' '' '[mcp_servers.db]' "command = 'x'"
        printf 'No newline' >AGENTS.md; ln -s AGENTS.md GEMINI.md; commit; git worktree add -q ../w; cd ../w
        for harness in claude codex gemini cursor; do
            loom root >/dev/null; before=$(state); says 'would be' loom setup $harness --as AA --dry-run; is "$before" state
            loom setup $harness --as AA; after=$(state); env -u LOOM_KEY loom setup $harness --as AA; is "$after" state
            git add -A; fails git grep -q --cached -e AA -e "$(dirname "$PWD")"; git reset -q; [ -L GEMINI.md ]; git grep -q 'No newline'
            says "is AA in" loom setup $harness --as BB; loom setup $harness --remove; is '' git status --short; is '' git -C ../a status --short; says 'AA is not connected' loom status
        done"#);
}

#[test]
fn a_file_that_cannot_be_merged_is_named_and_nothing_changes() {
    sh(
        r#"for text in '{"hooks": ' '[]' '{"hooks": []}'; do put .gemini/settings.json "$text"; before=$(state); says .gemini/settings.json loom setup gemini --as AA; is "$before" state; done
        put .codex/config.toml 'a = 1' 'b = '; says 'config.toml: line 2' loom setup codex --as AA; fails as BB setup claude --as AA"#,
    );
}

#[test]
fn the_users_own_writable_roots_stay_in_effect_and_a_lost_hook_shows() {
    sh(
        r#"put ~/.codex/config.toml '[sandbox_workspace_write]' 'writable_roots = ["/srv"]'; loom setup codex --as AA --worktree ../w
        says "[\"/srv\", \"$(loom root)\"]" cat ~/.codex/config.toml; lacks writable cat ../w/.codex/config.toml; cmp .codex/hooks.json ../w/.codex/hooks.json
        rm .codex/hooks.json; says 'not connected any more' loom status"#,
    );
}

#[test]
fn the_server_has_what_its_client_drops() {
    sh(r#"serve() { coproc env -i PATH="$PATH" HOME="$HOME" loom mcp --harness codex
            echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}' >&"${COPROC[1]}"; read -r -u "${COPROC[0]}"
            printf '%s\n' '{"jsonrpc":"2.0","method":"notifications/initialized"}' '{"jsonrpc":"2.0","id":1,'"$1"'}' >&"${COPROC[1]}"; read -r -u "${COPROC[0]}" line; echo "$line"; }
        says '"tools":[]' serve '"method":"tools/list"'; XDG_CONFIG_HOME=$PWD/../elsewhere loom setup codex --as AA
        says awaiting-reply serve '"method":"tools/call","params":{"name":"send","arguments":{"to":"BB","topic":"t","agreement":"Go.","mode":"course-maintenance"}}'
        says ratified as BB ack coord/AA-BB/AA-MSG-*"#);
}
