//! `hook install` and `hook uninstall`, beside whatever hooks are there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::repo::{Repo, UNRESOLVED, assert_blocked};
use crate::support::column;

const HOOK: &str = ".git/hooks/pre-commit";
const LOGS: &str = "#!/bin/sh\necho \"${0##*/}\" >>.git/ran\n";

fn script(repo: &Repo, path: &str, text: &str) {
    repo.write(path, text);
    fs::set_permissions(repo.at(path), Permissions::from_mode(0o755)).unwrap();
}

fn hook(repo: &Repo, verb: &str) -> Vec<String> {
    column(&repo.loom(&["hook", verb, "--json"]).ok().json(), "action")
}

/// A sound commit passes and a broken one does not.
#[track_caller]
fn assert_guarded(repo: &Repo) {
    repo.sound(1);
    repo.commit().ok();
    repo.broken(2);
    assert_blocked(repo.commit(), UNRESOLVED);
}

#[test]
fn twice_is_the_same_as_once() {
    let repo = Repo::hooked();
    let first = repo.read(HOOK);
    assert_eq!(hook(&repo, "install"), ["installed", "installed"]);
    assert_eq!(repo.read(HOOK), first);
    assert_guarded(&repo);
    assert_eq!(hook(&repo, "uninstall"), ["removed", "removed"]);
    assert_eq!(hook(&repo, "uninstall"), ["absent", "absent"]);
    assert!(!repo.at(HOOK).exists() && !repo.at(".git/hooks/pre-merge-commit").exists());
    repo.commit().ok();
}

#[test]
fn a_hook_in_another_language_runs_once_has_its_say_and_is_put_back() {
    let repo = Repo::new();
    let perl = "#!/usr/bin/env perl\nopen my $log, '>>', '.git/ran'; print $log \"ran\\n\";\n\
        die \"vetoed\\n\" if -e '.git/veto';\n";
    script(&repo, HOOK, perl);
    assert_eq!(hook(&repo, "uninstall"), ["absent", "absent"]);
    hook(&repo, "install");
    hook(&repo, "install");
    repo.write(".git/veto", "");
    repo.sound(1);
    let run = repo.commit();
    assert_eq!((run.code, run.stderr.as_str()), (1, "vetoed\n"));
    repo.remove(".git/veto");
    assert_guarded(&repo);
    assert_eq!(repo.read(".git/ran"), "ran\n".repeat(3));

    assert_eq!(hook(&repo, "uninstall"), ["restored", "removed"]);
    assert_eq!(repo.read(HOOK), perl);
    assert!(!repo.at(".git/hooks.before-loom").exists());
    repo.commit().ok();
    assert_eq!(repo.read(".git/ran"), "ran\n".repeat(4));
}

#[test]
fn a_hook_keeps_its_name_and_its_neighbours() {
    let repo = Repo::new();
    script(&repo, HOOK, "#!/bin/sh\nexec \"$(dirname \"$0\")/$(basename \"$0\").d/lint\"\n");
    script(&repo, ".git/hooks/pre-commit.d/lint", LOGS);
    hook(&repo, "install");
    assert_guarded(&repo);
    assert_eq!(repo.read(".git/ran"), "lint\nlint\n");
    hook(&repo, "uninstall");
    assert_eq!(repo.read(".git/hooks/pre-commit.d/lint"), LOGS);
    assert!(!repo.at(".git/hooks.before-loom").exists());
}

#[test]
fn a_linked_hook_stays_a_link_and_its_target_is_untouched() {
    for (link, target) in [("../../tools/check", "tools/check"), ("all", ".git/hooks/all")] {
        let repo = Repo::new();
        script(&repo, target, LOGS);
        symlink(link, repo.at(HOOK)).unwrap();
        hook(&repo, "install");
        assert_guarded(&repo);
        assert_eq!(repo.read(".git/ran"), "pre-commit\npre-commit\n");
        hook(&repo, "uninstall");
        assert_eq!(repo.at(HOOK).read_link().unwrap(), Path::new(link));
        assert_eq!(repo.read(target), LOGS);
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let repo = Repo::new();
    repo.write(HOOK, "#!/bin/sh\nexit 1\n");
    hook(&repo, "install");
    assert_guarded(&repo);
}

#[test]
fn other_hooks_that_link_to_the_earlier_one_still_run_it_under_their_names() {
    let repo = Repo::new();
    script(&repo, HOOK, LOGS);
    symlink("pre-commit", repo.at(".git/hooks/pre-merge-commit")).unwrap();
    symlink("pre-commit", repo.at(".git/hooks/commit-msg")).unwrap();
    hook(&repo, "install");
    repo.git(&["hook", "run", "pre-merge-commit"]).ok();
    assert_guarded(&repo);
    assert_eq!(repo.read(".git/ran"), "pre-merge-commit\npre-commit\ncommit-msg\npre-commit\n");
    assert_eq!(hook(&repo, "uninstall"), ["restored", "restored"]);
    assert!(!repo.at(".git/hooks.before-loom").exists());
    assert_eq!(
        repo.at(".git/hooks/pre-merge-commit").read_link().unwrap(),
        Path::new("pre-commit")
    );
    assert_eq!(repo.read(HOOK), LOGS);
}

#[test]
fn a_second_earlier_hook_does_not_overwrite_the_first() {
    let repo = Repo::new();
    script(&repo, HOOK, LOGS);
    hook(&repo, "install");
    script(&repo, HOOK, "#!/bin/sh\n");
    assert_eq!(repo.loom(&["hook", "install"]).code, 1);
    assert_eq!(repo.read(".git/hooks.before-loom/pre-commit"), LOGS);
    assert_eq!(repo.read(HOOK), "#!/bin/sh\n");
}

#[test]
fn the_hooks_path_is_followed() {
    for is_absolute in [false, true] {
        let repo = Repo::new();
        let absolute = repo.at("../my hooks").display().to_string();
        let folder = if is_absolute { &absolute } else { "tools/hooks/" };
        repo.git(&["config", "core.hooksPath", folder]).ok();
        hook(&repo, "install");
        assert!(repo.at(folder).join("pre-commit").exists() && !repo.at(HOOK).exists());
        assert_guarded(&repo);
        hook(&repo, "uninstall");
        repo.commit().ok();
    }
}
