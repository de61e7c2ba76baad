//! The agents' part, over MCP.

use super::*;

/// `call TOOL JSON` as CC, with a server of its own.
const CALL: &str = r#"call() {
    coproc loom mcp --as CC
    echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}' >&"${COPROC[1]}"; read -r -u "${COPROC[0]}"
    printf '%s\n' '{"jsonrpc":"2.0","method":"notifications/initialized"}' '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"'"$1"'","arguments":'"$2"'}}' >&"${COPROC[1]}"
    read -r -u "${COPROC[0]}" line; echo "${line//\\/}"
}
"#;

#[test]
fn an_agent_binds_claims_checks_and_asks_over_mcp() {
    sh(&format!(
        r#"{CALL} says '"files":1' call send '{{"to":"BB","topic":"t","agreement":"Frozen.","paths":"src/*.{{c,h}}","forbid":"a{{2,3}}","lock":"true","unlock":false}}'
        as BB ack CC-MSG-$S-t.md; loom seal "$(asked)"; says 'Locks: src/*.{{c,h}} Forbids: `a{{2,3}}`' call context '{{"paths":"src/main.c"}}'
        says Frozen. call claim '{{"paths":["src/"],"goal":"Work.","for":""}}'; says '"state":"active"' call claims '{{}}'
        put src/main.c aa; says '"rule":"forbidden"' call check '{{}}'; put src/main.c b; git add -A; says '"passes":false' call check '{{"staged":"true"}}'
        says awaiting-captain call permit '{{"paths":"src/main.c","reason":"Why."}}'; loom seal "$(asked)"; says '"passes":true' call check '{{}}'
        says '"state":"done"' call release '{{"evidence":"It builds, and runs.","blocked":""}}'"#
    ));
}
