//! Locks and permits.

use super::*;

const LOCK: &str = r#"put api/schema one two; put api/other x; commit
bind api "The API is frozen." --paths api/ --lock; loom seal "$(asked)" >/dev/null
"#;

#[test]
fn the_content_that_the_captain_sealed_passes_and_no_other() {
    sh(&format!(
        r#"{LOCK} git worktree add -q ../cc; cd ../cc; loom agent add CC >/dev/null 2>&1
        put api/schema one three; says 'git add' loom permit api/schema Why.; refused 'The API is frozen.'
        loom permit api/schema "Orders need it."; says 'already wrote' loom permit api "Orders need it."; refused locked
        cd ../a; says $'-two\n  +three' loom inbox; says '"kind":"permit"' loom inbox --json; id=$(asked); fails as CC seal $id; loom seal $id --condition Soon.
        cd ../cc; says Soon. loom wait --timeout 0
        put api/schema one four; refused locked; put api/schema one three; chmod +x api/schema; refused locked; chmod -x api/schema
        put api/other y; refused api/other; git checkout -q HEAD api/other; commit; loom check --since main
        lacks 'may change' loom context api; lacks 'may change' loom baselines; put api/schema one two; refused locked; undo
        cd ../a; loom verify; loom validate --strict; python3 "$PROJECT/tests/check_ledger.py" "$(loom root)"
        loom void $id --reason No.; cd ../cc; fails loom check --since main"#
    ));
}

#[test]
fn every_kind_of_change_to_a_locked_file_needs_a_permit_and_can_get_one() {
    sh(&format!(
        r#"{LOCK} try() {{ refused 'is frozen'; as CC permit api Why. >/dev/null; says "$1" loom inbox; loom seal "$(asked)" >/dev/null; commit 2>/dev/null; }}
        chmod +x api/schema; try 'becomes an executable file'
        git mv api/other moved; try 'api/other is deleted'
        printf '\x00\x01' >'api/b in'; try 'it is not text'
        sed -i 's/$/\r/' api/schema; try 'other line ends'
        ln -sf /etc/passwd api/schema; try 'becomes a link'
        git init -q api/sub; (cd api/sub; commit); try 'as a submodule'
        loom check --since HEAD~6; rm -rf api; ln -s src api; refused 'deleted or renamed'"#
    ));
}

#[test]
fn a_permit_holds_through_a_rebase_a_squash_and_a_merge() {
    sh(&format!(
        r#"{LOCK} git checkout -qb side
        for line in three four; do put api/schema one $line; git add -A; as CC permit api/schema Why.; loom seal "$(asked)"; commit; done
        git checkout -q main; put src/x x; commit; git checkout -q side; git rebase -q main; loom check --since main
        git checkout -q main; git merge -q --squash side; commit; git reset -q --hard HEAD~; git merge -q --no-ff side; loom check --since HEAD~
        put api/schema skipped; unchecked; fails loom check --since HEAD~; as CC permit api --since HEAD~ Sorry.; loom seal "$(asked)"; loom check --since HEAD~"#
    ));
}

#[test]
fn a_permit_that_is_forged_voided_or_unreadable_allows_nothing() {
    sh(&format!(
        r#"{LOCK} put api/schema evil; git add -A; as CC permit api/schema Why.; id=$(asked); root=$(loom root)
        fails as DD ack "$root"/coord/*/CC-PERMIT-*; refused locked
        copy=$root/keystones/documents/$(sha256sum <api/schema | cut -c-64); put "$copy" harmless; lacks harmless loom inbox; says 'has been edited' loom seal $id
        put "$copy" evil; loom void $id --reason No.; refused locked; says No. as CC wait --timeout 0
        put src/free x; git add -A; says 'no keystone locks' as CC permit src/free Why."#
    ));
}

#[test]
fn setting_or_lifting_a_lock_goes_to_the_captain() {
    sh(
        r#"bind api Frozen. --paths src/ --lock; says 'It locks src/.' loom inbox; is '' in_force; put src/main.c a; commit; loom seal "$(asked)"
        bind api Frozen. --unlock; says 'It lifts the lock on src/.' loom inbox; put src/main.c b; refused Frozen.
        loom seal "$(asked)"; commit; says 'Paths: src/' loom context src/main.c"#,
    );
    sh_bare(
        r#"project a; cd a; loom init --agents AA,BB >/dev/null; keys='agreement: Frozen.\nmode: course-maintenance\n'
        message coord/AA-BB/AA-MSG-$S-api.md null "${keys}paths: src/, docs/\nlock: yes\n"; message coord/AA-BB/BB-ACK-$S-api.md AA-MSG-$S-api.md
        message coord/AA-BB/AA-BB-COORD-$S-api.md BB-ACK-$S-api.md "$keys"; loom weave; says 'sets or lifts a lock' loom inbox
        enrol; loom seal "$(asked)"; loom validate --strict; says 'Locks: src/, docs/' loom context docs/a"#,
    );
}
