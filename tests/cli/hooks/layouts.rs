//! The installed hook, in each way of committing and each place of a root.

use super::repo::{MISSING, Repo, UNRESOLVED, assert_blocked};
use crate::support::{Root, name};

#[test]
fn the_first_commit_is_judged() {
    let repo = Repo::hooked();
    let broken = repo.broken(1);
    assert_blocked(repo.commit(), UNRESOLVED);
    repo.remove(&broken);
    repo.sound(2);
    assert_eq!(repo.commit().ok().stderr, "");
}

#[test]
fn commit_all_is_judged_with_the_edits_that_it_takes() {
    let repo = Repo::hooked();
    let path = repo.sound(1);
    repo.record();
    repo.sound(2);
    repo.stage();
    repo.append(&path, "More.\n");
    assert_blocked(repo.git(&["commit", "-am", "all"]), "immutable");
    repo.git(&["commit", "-m", "staged"]).ok();
}

#[test]
fn commit_path_is_judged_without_the_rest_of_the_index() {
    let repo = Repo::hooked();
    repo.record();
    let (reply, sound) = (repo.broken(1), repo.sound(2));
    repo.put(MISSING.into(), &[], "");
    repo.stage();
    assert_blocked(repo.git(&["commit", "-m", "reply", &reply]), UNRESOLVED);
    repo.broken(3);
    repo.stage();
    repo.git(&["commit", "-m", "sound", &sound]).ok();
}

#[test]
fn a_linked_worktree_is_judged_by_its_own_index() {
    let repo = Repo::hooked();
    let sound = repo.sound(1);
    repo.record();
    repo.git(&["worktree", "add", "../linked"]).ok();
    repo.broken(2);
    repo.stage();
    let linked = |args: &[&str]| repo.git(&[&["-C", "../linked"], args].concat());
    repo.put_in("../linked/coord/AZL-BOW", name("BOW-MSG", 3, "linked"), &[], "");
    linked(&["add", "."]).ok();
    linked(&["commit", "-m", "sound"]).ok();
    repo.append(&format!("../linked/{sound}"), "More.\n");
    assert_blocked(linked(&["commit", "-am", "edit"]), "immutable");

    repo.loom(&["hook", "uninstall", "--root", "../linked"]).ok();
    assert!(!repo.at(".git/hooks/pre-commit").exists());
}

#[test]
fn roots_in_subfolders_are_each_judged_from_anywhere() {
    let repo = Repo::of(Root::bare());
    let roots = ["teams/it's $a b", "-other"];
    repo.write("src/main.c", "");
    for root in roots {
        repo.put_in(&format!("{root}/coord/AZL-BOW"), name("AZL-MSG", 1, "gaps"), &[], "");
        repo.loom(&["hook", "install", &format!("--root={root}")]).ok();
    }
    repo.commit().ok();
    let spoil = |root: &str| {
        repo.put_in(&format!("{root}/coord/AZL-BOW"), name("BOW-MSG", 2, "gaps"), &[MISSING], "");
        repo.stage();
    };
    for root in roots {
        spoil(root);
        assert_blocked(repo.git(&["-C", "src", "commit", "-m", "bad"]), UNRESOLVED);
        // As the pre-commit framework runs it.
        assert_blocked(repo.loom(&["validate", "--staged"]), UNRESOLVED);
        repo.undo();
    }
    repo.loom(&["hook", "uninstall", "--root=-other"]).ok();
    spoil(roots[1]);
    repo.commit().ok();
    spoil(roots[0]);
    assert_blocked(repo.commit(), UNRESOLVED);
}

#[test]
fn a_branch_without_the_root_commits_freely() {
    let repo = Repo::of(Root::bare());
    repo.put_in("team/coord/AZL-BOW", name("AZL-MSG", 1, "gaps"), &[], "");
    repo.loom(&["hook", "install", "--root", "team"]).ok();
    repo.commit().ok();
    repo.git(&["switch", "--orphan", "pages"]).ok();
    repo.write("index.html", "");
    assert_eq!(repo.commit().ok().stderr, "");
}
