//! `emit`, roles as recipients, and `watch --on-message`.

const ROLES: &str = "mkdir a; cd a; loom init >/dev/null
echo 'agents: {AA: {role: engineer}, BB: {role: auditor}, CC: {role: auditor}, DD: {}}' >loom.yaml
";

#[test]
fn an_event_reaches_the_roles_that_listen_and_nothing_is_owed() {
    crate::team::sh_bare(&format!(
        r#"{ROLES} says 'sent to AA, BB, CC' loom emit git.push 'main moved'; for agent in AA BB CC; do says 'git.push: main moved' as $agent wait; done; idle AA BB CC DD; is '' loom open
        says 'sent to CC' as BB emit health.warning Slow.; says 'did you mean git.push' loom emit git.psuh X; says 'No other agent' loom emit provider.outage X
        echo 'events: {{engineer: ["ci.*"]}}' >>loom.yaml; says 'sent to AA.' loom emit ci.failed X; says 'sent to BB, CC' loom emit git.push X; loom validate --strict
        says 'from BB, CC' as AA send --to auditor --topic t Look.; says 'from AA, DD' as BB send --to A-ENGINEER,DD --topic t Look.; says 'no agent has the role' as AA send --to validator --topic t Look."#
    ));
}

#[test]
fn the_daemon_runs_a_command_once_for_each_piece_of_mail() {
    crate::team::sh_bare(&format!(
        r#"{ROLES} mkfifo ../told; exec 3<>../told; next() {{ read -r -t 60 -u 3 line; echo "$line"; }}
        start() {{ loom watch --on-message '{{ printf "%s " "$LOOM_AGENT"; cat; }} >../told' >/dev/null 2>&1 & }}; trap 'kill $!' EXIT
        start; as AA send --to BB --topic one '$(touch ../ran)'; says 'BB {{"type":"message","agent":"BB","kind":"reply","path":"coord/AA-BB/AA-MSG' next
        kill $!; wait $! || :; as AA send --to CC --topic two Hi.; start; says '"agent":"CC"' next; loom emit health.warning X; says events/ next; [ ! -e ../ran ]; says 'touch ../ran' as BB read"#
    ));
}
