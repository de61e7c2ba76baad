//! What spares time in a large root, or with many signatures, changes no answer.

use super::sh;

/// A thousand old files, which make the root large.
const LARGE: &str = r#"mkdir coord/old
    for n in $(seq 1000); do printf -- '---\nback_reference: null\nto: [DD]\n---\n' >coord/old/CC-MSG-A000-01-01-00-00-n$n.md; done"#;

#[test]
fn a_plain_message_reads_few_files_and_is_sent_as_in_a_small_root() {
    for start in ["", LARGE] {
        sh(&format!(
            r#"{start}
            says "wrote coord/AA-BB/AA-MSG-$S-plan.md" as AA send --to BB --topic plan "First."
            says "already wrote" as AA send --to BB --topic plan "First."
            says "wrote coord/AA-CC/AA-MSG-A001-06-01-12-00-plan.md" as AA send --to CC --topic plan "Second."
            says '"state":"awaiting-reply","awaiting":["BB"]' as AA send --json --to BB --topic plan "Third."
            as BB send --reply-to AA-MSG-A002-06-01-12-00-plan.md --topic other "Seen." >/dev/null
            says "wrote coord/AA-BB/AA-MSG-A003" as AA send --to BB --topic plan "Third."
            says "did you mean BB" as AA send --to BX --topic plan "Fourth."
            grep -q '^signature: ' coord/AA-BB/AA-MSG-$S-plan.md
            says "First." as BB read

            # A pruned consent keeps its name.
            offer AA BB db "Use Postgres."; as BB ack AA-MSG-$S-db.md >/dev/null; rm coord/AA-BB/*-db.md
            says "wrote coord/AA-BB/AA-MSG-A001-06-01-12-00-db.md" as AA send --to BB --topic db "Done."
            loom validate --strict"#
        ));
    }
}

#[test]
fn remembered_consents_count_only_for_the_row_that_they_were_signed_for() {
    sh(
        r#"for n in $(seq 20); do offer AA BB t$n "Sentence$n."; as BB ack AA-MSG-$S-t$n.md >/dev/null; done
        memory=$(find "$HOME" "${XDG_STATE_HOME:-$HOME}" -name consents.bin | head -1); test -s "$memory"
        drain CC; with=$(as CC brief --all); head -c 1000 /dev/urandom >"$memory"
        is "$with" as CC brief --all

        # The row of t1 gets the signatures of t2, which are remembered as good.
        rm coord/AA-BB/*-t1.md
        python3 - "$(loom root)/keystones/keystones.jsonl" <<'END'
import json, sys
rows = [json.loads(it) for it in open(sys.argv[1])]
for own, other in zip(rows[0]["consents"], rows[1]["consents"]):
    own["signature"] = other["signature"]
open(sys.argv[1], "w").write("".join(json.dumps(it) + "\n" for it in rows))
END
        says Sentence2. as CC brief --all; lacks Sentence1. as CC brief --all"#,
    );
}

#[test]
fn what_governs_a_file_depends_on_rows_that_do_not() {
    sh(
        r#"offer AA BB money "Count money in whole cents." --paths 'src/**'; as BB ack AA-MSG-$S-money.md >/dev/null
        says "whole cents" loom context src/main.c
        offer AA BB money "Count money in mills." --paths 'lib/**' --revises "Tax."
        as BB ack AA-MSG-A001-06-01-12-00-money.md >/dev/null
        is "" loom context src/main.c; says mills loom context lib/a.c
        loom void "$(loom query mills --json | cut -d'"' -f4)" --reason No. >/dev/null
        says "whole cents" loom context src/main.c; is "" loom context lib/a.c
        loom decide "Use decimals." --topic money --paths none >/dev/null
        is "" loom context src/main.c"#,
    );
}
