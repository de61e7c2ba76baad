//! A root in the work tree, under what git does to it.

use super::*;

const DROP: &str = r#"message coord/AZL-MSG-$S-q.md null 'agreement: One queue.\nmode: course-maintenance\n'; message coord/BOW-ACK-$S-q.md AZL-MSG-$S-q.md
    message coord/AZL-BOW-COORD-$S-q.md BOW-ACK-$S-q.md 'agreement: One queue.\nmode: course-maintenance\n'"#;

/// With the oldest way of keeping refs, and with reftable where git has it.
fn in_each_format(test: impl Fn(&Place)) {
    for flag in ["", "--ref-format=reftable"] {
        let place = Place::new();
        if place.holds(&format!("git init -q {flag} p")) {
            place.sh("cd p; loom init --in-tree --agents AZL,BOW >/dev/null; echo 1 >code; commit");
            test(&place);
        }
    }
}

#[test]
fn nothing_is_ratified_during_a_conflicted_cherry_pick() {
    in_each_format(|place| {
        place.sh(&format!("cd p; git checkout -qb side; echo 2 >code; commit; git checkout -q main; echo 3 >code; commit
            fails git cherry-pick side; {DROP}; says CHERRY_PICK_HEAD loom weave; is 0 loom query --count
            git cherry-pick --abort; loom weave; is 1 loom query --count"));
    });
}

#[test]
fn the_daemon_leaves_a_stashed_row_in_the_stash() {
    in_each_format(|place| {
        let daemon = place.watch("p", &["--settle", "0.1"]);
        place.sh(&format!("cd p; {DROP}"));
        daemon.until("it is ratified", || daemon.log().contains("ratified"));
        place.sh("cd p; git stash -q");
        daemon.says("in a git stash");
        place.sh("cd p; git stash pop -q; is 1 loom query --count");
    });
}

#[test]
fn a_sparse_checkout_is_no_empty_root() {
    sh_with_each_git(
        r#"project p; cd p; loom init --in-tree --agents AZL,BOW >/dev/null; agree db "Use MySQL."; commit
        for kept in src 'coord captain_inbox' 'keystones captain_inbox'; do
            git sparse-checkout set $kept
            for command in query weave 'brief --as AZL' status; do fails loom $command; says 'sparse checkout' loom $command; done
        done
        git sparse-checkout set coord keystones captain_inbox; is "Use MySQL." in_force"#,
    );
}

#[test]
fn an_abandoned_lock_stops_nothing_and_is_named() {
    let place = Place::new();
    place.sh(
        "project p; cd p; loom init --in-tree >/dev/null; touch -d '1 hour ago' .git/index.lock",
    );
    let daemon = place.watch("p", &[]);
    place.sh(&format!("cd p; {DROP}; says index.lock loom status"));
    daemon.says("ratified");
}

#[test]
fn a_root_that_is_replaced_keeps_one_watcher() {
    let place = Place::new();
    place.sh("project p; cd p; loom init --in-tree >/dev/null; commit");
    let daemon = place.watch("p", &[]);
    place.sh("mv p old; git clone -q old p");
    daemon.until("it has the new root", || {
        place.holds("cd p; says '\"running\":true' loom status --json")
    });
    place.sh(&format!("cd p; says 'already running' loom watch; {DROP}"));
    daemon.says("ratified");
}
