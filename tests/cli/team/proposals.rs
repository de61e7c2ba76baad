//! Rivals, proposals that stall, and many parties.

use super::{sh, sh_bare};

#[test]
fn when_one_proposal_is_ratified_its_rivals_and_its_talk_close() {
    sh(r#"offer AA BB,CC m Cents.; P=AA-MSG-$S-m.md
        counter BB $P Strings.; counter CC $P "Minor units."; as DD send --reply-to $P --to AA "Why cents?"
        as CC send --reply-to BB-MSG-$S-m.md "Strings of what?"
        as AA ack CC-MSG-$S-m.md; as BB ack CC-MSG-$S-m.md
        for loser in $P BB-MSG-$S-m.md; do says 'agreed on "Minor units."' as CC ack $loser noted; done
        says lost as BB wait BB-MSG-$S-m.md; as AA ack DD-MSG-$S-m.md
        is '' loom open; later 09T12; is '' loom inbox --json; is "Minor units." in_force"#);
}

#[test]
fn a_reply_after_the_agreement_is_open_and_may_replace_it() {
    sh(r#"offer AA BB m Cents.; P=AA-MSG-$S-m.md; as BB ack $P
        as BB send --reply-to $P "And yen?"; says "owed by AA" loom open
        counter AA BB-MSG-$S-m.md "Minor units." --revises "Yen have no cents."
        as BB ack AA-MSG-A001-06-01-12-00-m.md; is "Minor units." in_force; is '' loom open"#);
}

#[test]
fn a_party_that_countered_can_still_consent_to_the_first() {
    sh(r#"offer AA BB,CC m Cents.; P=AA-MSG-$S-m.md; counter BB $P Strings.
        as CC ack $P; as BB ack $P; is Cents. in_force; is '' loom open"#);
}

#[test]
fn a_proposal_on_another_topic_in_the_thread_is_no_rival() {
    sh(r#"offer AA BB m Cents.; P=AA-MSG-$S-m.md; counter BB $P "Use Postgres." --topic db
        as AA ack BB-MSG-$S-db.md; as BB ack $P; is "Cents. Use Postgres." in_force"#);
}

#[test]
fn a_stalled_proposal_is_sealed_with_who_was_absent() {
    sh(r#"offer AA BB,CC t "Test it." --due 4h "It broke twice."; P=AA-MSG-$S-t.md; as BB ack $P
        later 01T15; is '' loom inbox --json
        later 01T16; says "lacks the consent of CC" loom inbox; says "It broke twice." loom inbox
        says "lacks the consent of CC" as AA brief; says Stalled loom digest
        fails as AA seal $P; says "without the consent of: CC" loom seal "$(pending)" --condition "For now."
        says '"absent":["CC"]' loom query --json; says '"signed_by":["AA","BB"]' loom query --json
        says "For now." as CC read; says "For now." as AA wait $P; says "agreed already" as CC ack $P
        is '' loom inbox --json; is '' loom open; loom validate --strict; loom verify; says "absent:     CC" loom replay $P
        cd "$(loom root)"; python3 "$PROJECT/tests/check_ledger.py" .
        rm keystones/keystones.jsonl; loom weave; is "Test it." in_force; loom verify"#);
}

#[test]
fn a_held_proposal_reaches_the_captain_at_once_and_its_void_lasts() {
    sh(r#"offer AA BB t "Skip the tests."; P=AA-MSG-$S-t.md; as AA hold $P "BB is silent."
        says "AA held it: BB is silent." loom inbox; is 1 grep -c . <(loom inbox --json)
        says "Done: 1 agreement voided." loom void $P --reason Never.
        says "has voided" as BB ack $P; for agent in AA BB; do says Never. as $agent wait; drain $agent; idle $agent; done
        is '' loom inbox --json; loom validate --strict; loom verify; says voided loom replay $P
        rm coord/*/*-t.md captain_inbox/CAPTAIN-VOID-*; offer AA CC u "Skip the tests."; as CC ack AA-MSG-$S-u.md; is '' in_force"#);
}

#[test]
fn a_seal_of_a_held_proposal_releases_the_hold() {
    sh(r#"offer AA BB t "Test it."; as CC hold AA-MSG-$S-t.md Why?; loom seal AA-MSG-$S-t.md
        is "Test it." in_force; is '' loom inbox --json; is '' loom open"#);
}

#[test]
fn a_row_that_an_answer_carries_needs_the_captains_signature() {
    sh(
        r#"loom decide "Test it." --topic t; cd "$(loom root)"; seal=$(ls captain_inbox/CAPTAIN-SEAL-*); : >keystones/keystones.jsonl
        cp $seal ../../seal; grep -v '^signature' ../../seal >$seal; loom weave || :; is '' in_force
        sed 's/Test it/Skip it/g' ../../seal >$seal; loom weave || :; is '' in_force
        cp ../../seal $seal; loom weave; is "Test it." in_force"#,
    );
}

#[test]
fn a_hold_on_a_plain_message_reaches_the_captain_too() {
    sh(
        r#"as AA send --to BB --topic db "I am dropping the table."; as CC hold AA-MSG-$S-db.md "It has data."
        says "It has data." loom inbox; loom answer CC-HOLD-$S-db.md "Keep it."; is '' loom inbox --json; says "Keep it." as AA read"#,
    );
}

#[test]
fn a_stuck_joint_can_be_voided() {
    sh(
        r#"J=AA-BB-COORD-$S-x.md; message coord/$J nowhere.md 'agreement: Drop it.\nmode: direction-change\n'
        says stuck loom inbox; fails loom seal $J; loom void $J --reason "Nobody agreed."
        is '' loom inbox --json; loom validate --strict; loom verify; says "Nobody agreed." as BB wait; says already loom void $J --reason No."#,
    );
}

#[test]
fn a_refusal_gives_its_reason_once() {
    sh(
        r#"offer AA BB t Go.; as CC ack AA-MSG-$S-t.md >said 2>&1 || :; is 1 grep -c "is no party" said; grep -x "VOID: refused." said"#,
    );
}

#[test]
fn a_hundred_agents_can_be_parties() {
    sh_bare(
        r#"all=$(seq -f 'LONGAGENTNAME%03g' 100); loom init --agents "$(echo $all | tr ' ' ,)" >/dev/null; enrol
        as LONGAGENTNAME001 send --to all --topic freeze --agreement "We freeze." --mode direction-change >/dev/null
        for agent in $(echo "$all" | tail -n +2); do as $agent ack LONGAGENTNAME001-MSG-$S-freeze.md >/dev/null; done
        ls coord/*/LONGAGENTNAME001-AND99-COORD-$S-freeze.md; loom seal "$(pending)"
        is 1 loom query --party LONGAGENTNAME077 --in-force --count; loom validate --strict; loom verify; is '' loom open"#,
    );
}

#[test]
fn whoever_objected_owes_an_answer_to_the_next_proposal() {
    sh(r#"offer AA BB,CC m Dollars.; as BB object AA-MSG-$S-m.md "Refunds need cents."
        counter AA BB-OBJECT-$S-m.md Cents.; P=AA-MSG-A001-06-01-12-00-m.md
        says "owed by BB, CC" loom open; as CC ack $P; drain BB; says $P as BB wait --timeout 0
        as BB object $P "Yen have none."; lacks "owed by BB" loom open; says "owed by AA" loom open"#);
}
