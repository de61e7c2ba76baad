//! Each recipient gets each message, once it is written and until it is shown.

use super::{sh, sh_bare};

#[test]
fn one_ack_of_a_broadcast_leaves_it_owed_by_the_others() {
    sh(r#"loom send --as CAPTAIN --to all --topic stop "Do not deploy today."
        as AA ack CAPTAIN-MSG-$S-stop.md; idle AA
        as BB send --reply-to CAPTAIN-MSG-$S-stop.md "Until when?"; idle BB; says "Until when?" loom inbox
        for agent in CC DD; do says "Do not deploy" as $agent brief; says "Do not deploy" as $agent wait; done
        says "owed by CC, DD" loom open"#);
}

#[test]
fn what_came_before_a_wait_is_shown_once_and_again_if_the_marks_are_lost() {
    sh(r#"as AA send --to BB --topic port "Which port?"; as BB ack AA-MSG-$S-port.md "Use 8081."
        says 8081 loom read --as AA; says 8081 as AA wait; idle AA
        rm -r "$(loom root)/.loom"; says 8081 as AA brief --if-any; is '' as AA brief --if-any
        as AA send --to BB --topic logs --agreement "Keep logs." --mode direction-change; as BB ack AA-MSG-$S-logs.md
        loom seal "$(pending)" --condition "Only in staging."
        for agent in AA BB; do says "Only in staging." as $agent read; idle $agent; done; idle CC"#);
}

#[test]
fn a_third_party_is_shown_the_proposal_and_not_the_ack() {
    sh(
        r#"echo "total_cents: int" >c.txt; offer AA BB,CC api "Follow it." --attach c.txt "CC must refund."
        says "from CC" as BB ack AA-MSG-$S-api.md
        says "CC must refund." as CC brief; says "CC must refund." as CC read BB-ACK-$S-api.md
        says "loom read AA-FILE-$S-api-c.txt" as CC wait; says total_cents as CC read AA-FILE-$S-api-c.txt"#,
    );
}

#[test]
fn a_wait_on_a_proposal_lasts_until_it_is_decided_objected_to_or_countered() {
    sh(r#"offer AA BB,CC,DD t "Test it."; P=AA-MSG-$S-t.md; as BB ack $P Fine.
        says "still waits for CC, DD" as AA wait $P --timeout 0
        as CC object $P "Too soon."; says "Too soon." as AA wait $P
        as AA send --reply-to CC-OBJECT-$S-t.md "It is not."; as CC ack $P; fails as AA wait $P --timeout 0
        as AA wait $P --timeout 60 >woken & as DD ack $P; wait $!; grep ratified woken"#);
}

#[test]
fn a_blank_message_is_refused_and_a_lost_body_is_remarked_on() {
    sh(r#"before=$(files)
        says "standard input is empty" as AA send --to BB --topic a - </dev/null
        echo "The findings." | says "is blank" as AA send --to BB --topic a
        is "$before" files
        says "is not sent" as AA send --to BB --topic a --agreement Go. --mode course-maintenance <<<"Why.""#);
}

#[test]
fn a_command_that_is_repeated_writes_nothing_new() {
    sh(
        r#"twice() { "$@" >/dev/null; before=$(files); says "already wrote" "$@"; "$@" >/dev/null; is "$before" files; }
        echo x >x.txt; twice as AA send --to BB --topic m Hello. --attach x.txt; twice as BB ack AA-MSG-$S-m.md
        twice as AA send --to CAPTAIN --topic n "May I?"; twice loom answer AA-INBOX-$S-n.md Yes.
        propose() { as AA send --to BB,CC --topic p --agreement Go. --mode course-maintenance; }; P=AA-MSG-$S-p.md
        twice propose; twice as BB object $P No.; twice as BB ack $P; twice as CC ack $P; twice propose
        is Go. in_force
        offer AA BB q Stop.; twice as CC hold AA-MSG-$S-q.md Wait.; twice as AA withdraw AA-MSG-$S-q.md"#,
    );
}

#[test]
fn the_same_words_are_sent_again_where_they_mean_something_new() {
    sh(r#"say() { as AA send --to BB --topic db "$@" >/dev/null; }
        say Locked.; say Unlocked.; say Locked.; ls coord/*/AA-MSG-A002-*-db.md
        as BB ack AA-MSG-A002-06-01-12-00-db.md; say Locked.; ls coord/*/AA-MSG-A003-*-db.md
        later 01T13; say Locked.; ls coord/*/AA-MSG-A000-06-01-13-00-db.md"#);
}

#[test]
fn nothing_that_an_agent_reads_is_longer_than_its_harness_takes() {
    sh(
        r#"for number in 1 2 3; do seq -f "line \"%g\" of $number" 3000 | as AA send --to BB --topic t$number - >/dev/null; done
        for command in wait "wait --json" brief read "read AA-MSG-$S-t1.md --json"; do [ "$(size as BB $command)" -le 10000 ]; done
        says "loom read AA-MSG-$S-t1.md --page 2" as BB read AA-MSG-$S-t1.md
        for page in $(seq 20); do as BB read AA-MSG-$S-t1.md --page $page 2>/dev/null || break; done >whole
        is 3000 grep -c '^  line' whole; says '"3000" of 2' as BB read AA-MSG-$S-t2.md --all"#,
    );
}

#[test]
fn with_a_thousand_keystones_the_brief_leads_with_rules_and_the_digest_fits_a_screen() {
    sh_bare(
        r#"loom init --agents AA,BB,CC >/dev/null; enrol
        loom decide "Money is whole cents." --topic money; offer CC BB own "CC owns the parser."; as BB ack CC-MSG-$S-own.md
        later 02T12; T=A000-06-02-12-00
        for n in $(seq 1000); do
            keys="agreement: Part $n is x${n}y.\nmode: course-maintenance\n"
            printf -- "---\nback_reference: null\n$keys---\n" >coord/AA-MSG-$T-t$n.md
            printf -- "---\nback_reference: AA-MSG-$T-t$n.md\nby: BB\n$keys---\n" >coord/AA-BB-COORD-$T-t$n.md
        done; loom weave >/dev/null
        as CC brief | grep -A2 '^In force' >first; sed -n 2p first | grep "whole cents"; sed -n 3p first | grep "owns the parser"
        for command in brief read query baselines; do [ "$(size as AA $command)" -le 10000 ]; done
        says "add --all" as AA query; [ "$(size as AA query --all)" -gt 100000 ]
        loom digest >screen; [ "$(wc -l <screen)" -le 24 ]; [ "$(wc -L <screen)" -le 100 ]; grep "shows the rest" screen"#,
    );
}
