//! `loom sync` between clones that mean well.

use super::*;

#[test]
fn a_colleagues_clone_has_the_record_and_both_converge() {
    sh_with_each_git(
        r#"team; agree cache "Cache a day."
        cd ../b; is "Use Postgres." in_force; agree logs "Keep logs."; agree api "Drop v1." direction-change; loom sync
        cd ../a; loom sync; loom seal "$(pending)"; loom sync; cd ../b; loom sync
        is "Cache a day. Drop v1. Keep logs. Use Postgres." in_force; loom verify; loom validate --strict
        is "$(git -C ../a rev-parse loom)" git rev-parse loom; is '' loom sync
        is '' git status --short; is '' git -C "$(loom root)" status --short"#,
    );
}

#[test]
fn nothing_is_pushed_unasked_and_nothing_is_lost_offline() {
    sh(
        r#"team; tip=$(git rev-parse loom); agree cache "Cache a day."; loom weave; is "$tip" git -C ../remote.git rev-parse loom
        mv ../remote.git ../away; says 'all is committed here' loom sync; says 'Cache a day' git show loom:keystones/keystones.jsonl
        mv ../away ../remote.git; loom sync; cd ../b; loom sync; is "Cache a day. Use Postgres." in_force"#,
    );
}

#[test]
fn a_broken_objection_is_carried_and_stops_a_joint_before_the_weave() {
    sh(r#"team; propose cache "Cache a day."; loom sync
        cd ../b; printf -- '---\nback_reference: [AZL-MSG-%s-cache.md\n' $S >"$(loom root)"/coord/AZL-BOW/BOW-OBJECT-$S-cache.md; loom sync
        cd ../a; message coord/AZL-BOW/BOW-ACK-$S-cache.md AZL-MSG-$S-cache.md
        message coord/AZL-BOW/AZL-BOW-COORD-$S-cache.md BOW-ACK-$S-cache.md 'agreement: Cache a day.\nmode: course-maintenance\n'
        loom sync; is "Use Postgres." in_force; says consent-objected loom validate"#);
}

#[test]
fn a_lost_race_is_run_again() {
    sh(r#"team; agree cache "Cache a day."; (cd ../b; agree logs "Keep logs.")
        # b pushes between a's fetch and its push.
        printf '#!/bin/sh\nrm "$0"; unset $(git rev-parse --local-env-vars); cd %s; loom sync >&2; exec git-receive-pack "$@"\n' "$PWD/../b" >../slow
        printf '#!/bin/sh\n[ -x %s ] && exec %s "$PWD/$1"; exec git-receive-pack "$@"\n' "$PWD/../slow" "$PWD/../slow" >../receive; chmod +x ../slow ../receive
        git config remote.origin.receivepack "$PWD/../receive"; loom sync; [ ! -e ../slow ]
        is "Cache a day. Keep logs. Use Postgres." in_force; is "$(git rev-parse loom)" git -C ../remote.git rev-parse loom"#);
}

#[test]
fn what_both_wrote_under_one_name_is_kept_and_lends_no_consent() {
    sh(r#"team; propose cache "Cache a day."; loom sync
        cd ../b; propose cache "Never cache."; message coord/AZL-BOW/BOW-ACK-$S-cache.md AZL-MSG-$S-cache.md
        message coord/AZL-BOW/AZL-BOW-COORD-$S-cache.md BOW-ACK-$S-cache.md 'agreement: Cache a day.\nmode: course-maintenance\n'
        loom sync; cd ../a; loom sync; is "Use Postgres." in_force
        is 2 sh -c 'find coord/ -name "AZL-MSG-*-cache.md" | wc -l'"#);
}

#[test]
fn both_may_stamp_the_same_joint_and_change_the_settings() {
    sh(
        r#"team; propose api "Drop v1." direction-change; message coord/AZL-BOW/BOW-ACK-$S-api.md AZL-MSG-$S-api.md; loom sync
        (cd ../b; loom sync; LOOM_NOW=2026-06-01T12:00:30Z loom joint --as BOW BOW-ACK-$S-api.md; loom agent add DAN; loom sync)
        loom joint --as AZL BOW-ACK-$S-api.md; loom agent add EVE; loom sync; loom validate
        says DAN cat "$(loom root)/loom.yaml"; says EVE cat "$(loom root)/loom.yaml"
        loom seal "$(pending | grep AXM-K)"; is "Drop v1. Use Postgres." in_force"#,
    );
}

#[test]
fn pruning_travels_but_spares_a_thread_that_another_clone_has_answered() {
    sh(r#"team; loom send --as AZL --to BOW --topic hello Hello.; loom sync; (cd ../b; loom sync)
        rm coord/AZL-BOW/*-db.md; loom sync; cd ../b; loom sync; fails ls coord/AZL-BOW/*-db.md; is "Use Postgres." in_force
        loom send --as BOW --reply-to AZL-MSG-$S-hello.md Hi.; (cd ../a; rm coord/AZL-BOW/*-hello.md; loom sync)
        loom sync; loom validate; cd ../a; loom sync; loom validate; ls coord/AZL-BOW/AZL-MSG-$S-hello.md"#);
}

#[test]
fn no_setting_or_hook_of_the_code_has_a_say() {
    sh(
        r#"team; printf '*.jsonl\n*.md\n' >"$HOME/ignore"; git config core.excludesFile "$HOME/ignore"; git config core.autocrlf true
        for hook in pre-commit pre-push reference-transaction; do printf '#!/bin/sh\nexit 1\n' >.git/hooks/$hook; chmod +x .git/hooks/$hook; done
        git config --global --remove-section user; git config user.useConfigOnly true
        printf 'a\r\nb\n' >coord/AZL-BOW/AZL-FILE-$S-data.csv; agree cache "Cache a day."
        exec 3>coord/AZL-BOW/AZL-MSG-$S-slow.md; loom sync; fails git cat-file -e loom:coord/AZL-BOW/AZL-MSG-$S-slow.md
        printf -- '---\nback_reference: null\n---\n' >&3; exec 3>&-; loom sync
        cd ../b; loom sync; diff -r coord/ ../a/coord/"#,
    );
}

#[test]
fn a_clone_without_the_branch_fetches_it_and_another_teams_record_is_not_merged() {
    sh(
        r#"team; git clone -q --depth 1 "file://$PWD/../remote.git" ../c; git clone -q --depth 1 "file://$PWD/../remote.git" ../d
        cd ../c; says 'loom sync' loom query; loom sync; is "Use Postgres." in_force
        cd ../d; loom init --agents AZL,BOW >/dev/null; enrol; says 'another charter' loom sync
        is "$(git -C ../a rev-parse loom)" git -C ../remote.git rev-parse loom"#,
    );
}

#[test]
fn the_recipe_for_ci_checks_a_push_in_a_shallow_clone() {
    let page = std::fs::read_to_string(project("docs/record.md")).unwrap();
    let recipe = page
        .split_once("## In CI")
        .unwrap()
        .1
        .split("```sh\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    sh_with_each_git(&format!(
        r#"team; cp "$(loom root)/allowed_signers" "$HOME/signers"; REMOTE=file://$PWD/../remote.git
        cat >"$HOME/recipe" <<'END'
{recipe}END
        export SIGNERS=$HOME/signers
        ci() {{ (recipe=$HOME/recipe; cd "$(mktemp -d "$HOME/ci.XXXX")"; git clone -q --depth 1 --branch "$1" "$REMOTE" .
            HOME=$PWD/.git BRANCH=$1 BEFORE=$2 sh -e "$recipe"); }}
        first=$(git rev-parse loom); agree cache "Cache a day."; loom sync; second=$(git rev-parse loom)
        ci main "$(git rev-parse HEAD)"; ci loom "$first"
        git clone -q --branch loom "$REMOTE" ../bad; cd ../bad; sed -i /Cache/d keystones/keystones.jsonl; commit; git push -q
        fails ci main "$(git rev-parse origin/main)"
        sed -i /Cache/d keystones/receipts.jsonl; commit; git push -q; fails ci loom "$second""#
    ));
}
