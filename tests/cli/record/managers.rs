//! The commit hook beside husky, lefthook and the pre-commit framework, and in folders that are shared.

use super::*;

const SCENE: &str = r#"project p; cd p; loom init --in-tree --agents AZL,BOW >/dev/null; commit
is_unguarded() { says 'no commit hook' loom status; }
is_guarded() {
    fails is_unguarded; commit; message coord/BOW-MSG-$S-bad.md nowhere.md; git add -A
    says back-reference-unresolved git commit -m Bad; git reset -q --hard; fails git grep -q -e "$(command -v loom)" -e "$PWD"
}
"#;

/// Joins a manager that `set_up` installs, and leaves it again.
fn join(set_up: &str, file: &str, again: &str) {
    sh(&format!(
        r#"{SCENE} {set_up}; commit; own=$(cat {file}); is_unguarded
        loom hook install; once=$(cat {file}); loom hook install; is "$once" cat {file}; is_guarded
        {again}; rm -f "$HOME/ran"; is_guarded; [ -e "$HOME/ran" ]
        loom hook uninstall; is "$own" cat {file}; is_unguarded"#
    ));
}

#[test]
#[ignore = "needs husky"]
fn husky_keeps_the_hook_when_it_is_installed_again() {
    join(
        "husky; printf 'touch $HOME/ran\\nexit 0\\n' >.husky/pre-commit",
        ".husky/pre-commit",
        "husky",
    );
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook_does() {
    for own in
        ["commands:\\n    own:\\n      run: touch $HOME/ran", "jobs:\\n  - run: touch $HOME/ran"]
    {
        join(
            &format!("printf 'pre-commit:\\n  {own}\\n' >lefthook.yml; lefthook install"),
            "lefthook.yml",
            "lefthook install --force",
        );
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn the_pre_commit_framework_does() {
    let own = "repos:\\n-   repo: local\\n    hooks:\\n    -   {id: own, name: own, entry: touch %s/ran, language: system, always_run: true}\\n# loom comes later\\n";
    join(
        &format!("printf '{own}' $HOME >.pre-commit-config.yaml; pre-commit install"),
        ".pre-commit-config.yaml",
        "pre-commit install --overwrite",
    );
}

#[test]
fn a_manager_that_is_not_set_up_yet_leaves_no_gap() {
    sh(&format!(
        "{SCENE} mkdir .husky; echo true >.husky/pre-commit; loom hook install; says 'loom validate' cat .husky/pre-commit; is_guarded"
    ));
}

#[test]
fn a_global_hooks_folder_checks_only_this_repository() {
    sh(&format!(
        r#"{SCENE} git config --global core.hooksPath "$HOME/hooks"; loom hook install; is_guarded
        cd ..; project other; cd other; message coord/BOW-MSG-$S-bad.md nowhere.md; is_unguarded
        git add -A; PATH=$(dirname "$(command -v git)"):/usr/bin:/bin git commit -qm Fine"#
    ));
}

#[test]
fn a_tracked_hooks_folder_gets_no_path_and_serves_a_colleague() {
    sh(&format!("{SCENE} git config core.hooksPath .githooks; loom hook install; is_guarded
        git clone -q . ../q; cd ../q; is_unguarded; git config core.hooksPath .githooks; is_guarded"));
}

#[test]
fn status_goes_by_what_git_would_run() {
    sh(&format!(
        r#"{SCENE} echo 'repos: [{{hooks: [{{id: loom}}]}}]' >.pre-commit-config.yaml; is_unguarded; rm .pre-commit-config.yaml
        loom hook install; chmod -x .git/hooks/pre-commit; is_unguarded
        printf '#!/bin/sh\n# loom validate --staged\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; is_unguarded
        echo 'loom validate --staged' >>.git/hooks/pre-commit; is_guarded"#
    ));
}
