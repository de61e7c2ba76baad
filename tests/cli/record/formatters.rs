//! A formatter undoes no answer, and the hook and `verify` agree on every rewrite.

use super::*;

const SCENE: &str = r#"project p; cd p; loom init --in-tree --agents AZL,BOW >/dev/null; enrol; loom agent add AZL; loom agent add BOW; loom hook install; commit
why=$(printf 'Why:\n\n* it is *simple*\n* x < 5\n\n1. one\n1. two')
for it in queue:course-maintenance api:direction-change ui:direction-change open:direction-change; do
    LOOM_AGENT=AZL loom send --to BOW --topic ${it%:*} --agreement "On${it%:*}." --mode ${it#*:} "$why"; consent ${it%:*}
done
loom seal coord/*/*-COORD-*-api.md --condition 'Only *after* June.'; loom void coord/*/*-COORD-*-ui.md --reason 'This is *not* safe.'
format() { sed -i 's/^\* /- /;s/\*\([a-z]*\)\*/_\1_/;s/^1\. two/2. two/;s/^agreement: "\(.*\)"/agreement: '"'\1'/" coord/*/*.md captain_inbox/CAPTAIN*.md; }
"#;

#[test]
fn respelled_markup_changes_nothing_before_or_after_the_first_commit() {
    each(["", "commit"], |first| {
        sh(&format!(
            r#"{SCENE} before=$(in_force; pending); {first}
            format; loom weave; commit; loom verify; loom validate; is "$before" eval 'in_force; pending'"#
        ));
    });
}

#[test]
fn other_words_fail_both_before_or_after_the_first_commit() {
    each(["", "commit"], |first| {
        sh(&format!(
            "{SCENE} {first}\nsed -i 's/x < 5/x > 5/' coord/*/AZL-MSG-*-queue.md; fails loom verify; git add -A; fails git commit -m Edit"
        ));
    });
}

#[test]
#[ignore = "needs prettier"]
fn prettier_changes_nothing() {
    sh(&format!(
        r#"{SCENE} before=$(in_force; pending); commit
        prettier --write --single-quote --prose-wrap always --print-width 20 .; fails git diff --quiet
        loom weave; commit; loom verify; loom validate; is "$before" eval 'in_force; pending'"#
    ));
}
