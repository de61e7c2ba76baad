//! `init --own-branch`.

use super::*;

const FROZEN: [&str; 5] =
    ["format-1", "format-1-signed", "format-1-receipts", "format-1-drift", "format-2"];

const ANSWERS: &str = r#"
answers() { loom query --json; loom inbox --json; loom open --json; loom validate --json || :; }
whole() { for file in $(cd "$1"; find . -type f ! -name .gitattributes); do cmp "$1/$file" "$(loom root)/$file"; done; }
"#;

#[test]
fn each_frozen_root_moves_whole_and_an_older_branch_does_not_bring_it_back() {
    each(FROZEN, |name| {
        sh_with_each_git(&format!(
            r#"{ANSWERS} project p; cd p; cp -R "$PROJECT/tests/{name}/." .
            GIT_AUTHOR_DATE=2026-06-01T00:00:00Z commit; git branch old; loom hook install
            export LOOM_NOW=2029-01-01T00:00:00Z; before=$(answers)
            loom init --own-branch; whole "$PROJECT/tests/{name}"; is "$before" answers; loom verify
            git commit -qm Move; is '' git status --short; is src/main.c git ls-files ':!*.gitattributes'
            git checkout -q old; says /.git/loom/record loom root; is '' git status --short
            message coord/BOW-MSG-$S-late.md null; loom weave || :; git checkout -q main; loom root; ls coord/BOW-MSG-$S-late.md"#
        ));
    });
}

/// git is stood in for by a script that kills loom before its nth call.
#[test]
fn a_kill_at_any_call_of_git_loses_nothing() {
    let script = |stride: usize| {
        format!(
            r#"{ANSWERS} mkdir killer; real=$(command -v git)
        printf '#!/bin/sh\necho >>"$HOME/calls"; [ $(wc -l <"$HOME/calls") = $AT ] && kill -9 $PPID && exit 1; exec %s "$@"\n' "$real" >killer/git; chmod +x killer/git
        for at in $(seq {stride} 2 200); do
            project $at; cd $at; cp -R "$PROJECT/tests/format-2/." .; commit; message coord/BOW-MSG-$S-new.md null; before=$(answers); rows=$(loom query --json); : >"$HOME/calls"
            if AT=$at PATH=$PWD/../killer:$PATH loom init --own-branch; then [ $at -gt 10 ]; exit; fi
            is "$rows" loom query --json
            loom init --own-branch; whole "$PROJECT/tests/format-2"; is "$before" answers; [ -L coord ]
            git commit -qm Move; is '' git status --short; cd ..
        done; false"#
        )
    };
    each([1, 2], |stride| sh(&script(stride)));
}

#[test]
fn a_shared_root_opens_from_its_own_folder_and_a_linked_worktree_names_the_move() {
    sh(
        r#"project p; cd p; git worktree add -q ../old; loom init --in-tree --agents AZL,BOW >/dev/null; echo 'worktrees: shared' >>loom.yaml
        commit; git worktree add -q ../w; agree db "Use MySQL."
        for tree in old w; do cd ../$tree; fails loom query; says 'loom init --own-branch' loom brief --as AZL; done
        loom init --own-branch; for tree in p old w; do cd ../$tree; is "Use MySQL." in_force; done"#,
    );
}

#[test]
fn the_pin_the_sources_layout_and_cited_files_come_along() {
    sh(
        r#"project p; cd p; mkdir -p team/_ops/coord team/_captain; cd team; echo Mine. >_captain/plans.md; echo Spec. >spec.md
        loom init --agents AZL,BOW >/dev/null; enrol; message _ops/coord/AZL-MSG-$S-x.md spec.md; commit
        loom init --own-branch; loom validate --strict; [ -L _ops/coord ]; ls spec.md _captain/plans.md; [ ! -e "$(loom root)/_captain/plans.md" ]
        : >"$(loom root)/loom-charter.jsonl"; says 'the charter is gone' loom status"#,
    );
}

#[test]
fn a_colleagues_rows_are_taken_in_and_cannot_be_deleted_before() {
    sh(
        r#"project a; cd a; loom init --in-tree --agents AZL,BOW >/dev/null; commit; git clone -q --bare . ../remote.git; git remote add origin ../remote.git
        git clone -q ../remote.git ../b; (cd ../b; loom hook install; agree logs "Keep logs."; commit)
        agree db "Use MySQL."; loom init --own-branch; loom sync
        cd ../b; git fetch -q; says 'loom init --own-branch' loom status
        git rm -rq keystones; says 'the record lacks the row' git commit -m Drop; git reset -q --hard
        loom init --own-branch; git commit -qm Move; is "Keep logs. Use MySQL." in_force; loom verify"#,
    );
}

#[test]
fn a_running_daemon_is_stopped_first() {
    let place = Place::new();
    place.sh("project p; cd p; loom init --in-tree >/dev/null");
    let _daemon = place.watch("p", &[]);
    place.sh("cd p; says 'stop it' loom init --own-branch; is \"$PWD\" loom root");
}
