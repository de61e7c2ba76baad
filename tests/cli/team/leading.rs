//! `decide`, `agent retire`, `digest`, `prune`, and searching.

use super::sh;

#[test]
fn a_rule_replaces_what_is_on_its_topic_and_only_the_captain_changes_it() {
    sh(r#"offer AA BB money Floats.; as BB ack AA-MSG-$S-money.md
        fails as AA decide Strings. --topic money; LOOM_KEY= fails loom decide Strings. --topic money
        says "supersedes: Floats." loom decide "Whole cents." --topic Money; says already loom decide "Whole cents." --topic money
        for agent in AA DD; do says "Whole cents." as $agent wait; done
        offer CC DD money Decimals. --revises Tax.; says awaiting-captain as DD ack CC-MSG-$S-money.md; is "Whole cents." in_force
        loom seal "$(pending)"; is Decimals. in_force; loom validate --strict; loom verify
        python3 "$PROJECT/tests/check_ledger.py" "$(loom root)""#);
}

#[test]
fn a_rule_can_be_revoked_and_laid_down_again_and_an_answer_can_be_one() {
    sh(r#"as AA send --to CAPTAIN --topic deploys "May we deploy on Friday?"
        loom answer AA-INBOX-$S-deploys.md "Never on a Friday." --decide; is '' loom inbox --json; is "Never on a Friday." in_force
        loom void captain_inbox/CAPTAIN-SEAL-*-deploys-* --reason Hasty.; is '' in_force
        loom decide "Never on a Friday." --topic deploys; is "Never on a Friday." in_force; loom validate --strict"#);
}

#[test]
fn nobody_waits_for_a_retired_agent() {
    sh(
        r#"offer AA BB,CC t Go.; as BB ack AA-MSG-$S-t.md; offer AA CC u Stop.; as BB send --to CC --topic m Hello.
        fails as AA agent retire CC; loom agent retire CC
        is Go. in_force; says "no other agent" loom inbox; lacks "owed by CC" loom open; says retired as CC brief; says retired loom agent list
        says retired as AA send --to CC --topic n Hi.; says "from BB, DD" as AA send --to all --topic n Hi.; loom validate --strict"#,
    );
}

#[test]
fn a_successor_takes_the_debts_and_the_place_in_keystones() {
    sh(
        r#"offer AA CC db Postgres.; as CC ack AA-MSG-$S-db.md; offer AA CC t Go.; as BB send --to CC --topic m "Which port?"
        loom agent retire CC --successor DD
        says "Which port?" as DD wait; says ratified as DD ack AA-MSG-$S-t.md; is 2 loom query --party DD --count
        offer DD AA db SQLite. --revises Simpler.; says ratified as AA ack DD-MSG-$S-db.md; is "Go. SQLite." in_force
        loom validate --strict; python3 "$PROJECT/tests/check_ledger.py" "$(loom root)""#,
    );
}

#[test]
fn an_agent_cannot_retire_another_by_editing_the_settings() {
    sh(r#"offer AA BB,CC t Go.; echo 'retired: {CC: null}' >>"$(loom root)/loom.yaml"
        as BB ack AA-MSG-$S-t.md; is '' in_force; says "retire CC" loom inbox"#);
}

#[test]
fn a_digest_leads_with_what_agents_replaced_and_tells_each_thing_once() {
    sh(r#"offer AA BB db Postgres.; as BB ack AA-MSG-$S-db.md; loom digest | grep Postgres.
        later 03T12; offer AA BB db SQLite. --revises "One file is enough."; as BB ack AA-MSG-A000-06-03-12-00-db.md
        offer CC DD ui Dark.; as DD object CC-MSG-A000-06-03-12-00-ui.md "Too dark."
        as AA digest >/dev/null; loom digest >screen
        sed -n 2,5p screen | tr -d '\n' | grep 'Replaced.*was: Postgres.*now: SQLite.*why: One file'; grep "Too dark." screen
        lacks SQLite loom digest; for when in yesterday monday 5d; do says SQLite loom digest --since $when; done"#);
}

#[test]
fn search_takes_words_in_any_order_from_any_part() {
    sh(
        r#"as AA send --to BB --topic uploads --agreement "Retry three times." --mode direction-change; as BB ack AA-MSG-$S-uploads.md
        id=$(pending); loom seal $id --condition "Only in staging."; loom decide "Retry nothing." --topic mail
        for words in "times retry" "STAGING uploads" "${id##*-} three"; do is 1 loom query "$words" --count; is 1 loom query $words --count; done
        is 0 loom query staging nothing --count; later 05T12; is 0 loom query --since 2d --count; is 2 loom query --since monday --count"#,
    );
}

#[test]
fn prune_changes_no_answer_and_spares_what_is_needed() {
    sh(r#"echo v1 >api.yaml; echo x >x.txt
        offer AA BB,CC api "Follow it." --document api.yaml Why.; P=AA-MSG-$S-api.md; as BB object $P No.; as AA ack BB-OBJECT-$S-api.md; as BB ack $P; as CC ack $P
        as AA send --to BB --topic way --agreement Turn. --mode direction-change; as BB ack AA-MSG-$S-way.md; loom seal "$(pending)"
        offer AA BB,CC late Hurry.; loom seal AA-MSG-$S-late.md; loom decide Cents. --topic money
        offer AA BB attached "See it." --attach x.txt; as BB ack AA-MSG-$S-attached.md
        offer AA BB voided Bad.; loom void AA-MSG-$S-voided.md --reason No.; offer AA BB open Later.
        drain AA BB CC; as AA send --to DD --topic unread Hi?; as DD ack AA-MSG-$S-unread.md Yes.
        answers() { loom query --json; loom verify; loom read api.yaml; loom inbox --json; loom open
            for id in $(loom query --format csv | tail -n +2 | cut -d, -f1); do loom replay $id | sed 's/ (pruned)//'; done; }
        before=$(answers); count=$(files); says "would remove" loom prune --dry-run; is $count files
        loom prune; is "$before" answers; loom validate --strict
        is "attached open unread voided" echo $(ls coord/*/*MSG* | sed 's/.*-//; s/.md//' | sort)
        git log loom --name-only --format= | grep $P"#);
}
