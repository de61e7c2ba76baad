//! The README's first screen, followed as a new user would.

use crate::support::*;

/// The shell commands of the README's tour, each with the output shown under it.
fn tour() -> Vec<(String, Vec<String>)> {
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    let block = readme.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let mut steps: Vec<(String, Vec<String>)> = Vec::new();
    for line in block.lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command.to_owned(), Vec::new())),
            None => steps.last_mut().unwrap().1.push(line.to_owned()),
        }
    }
    steps
}

/// The repository's own root, as it is committed, whatever has been dropped into it since.
fn fresh_clone() -> Root {
    let root = Root::copy_of(&project(""), &["examples", "loom.yaml"]);
    let own = Root::copy_of(&project(""), &["coord"]).snapshot();
    own.iter()
        .filter(|(path, _)| path.contains("-05-23-"))
        .for_each(|(path, text)| root.write(path, text));
    let ledger = std::fs::read_to_string(project(LEDGER)).unwrap();
    root.write(LEDGER, ledger.split_inclusive('\n').next().unwrap());
    let vault = std::fs::read_to_string(project(VAULT)).unwrap();
    root.write(VAULT, vault.split_inclusive('\n').next().unwrap());
    root
}

#[test]
fn the_repository_is_a_root_that_is_already_woven() {
    let root = fresh_clone();
    let woven = root.loom(&["weave"]).ok();
    assert_eq!((woven.stdout + &woven.stderr, root.in_force().len()), (String::new(), 1));
}

#[test]
fn the_tour_shows_what_the_readme_says() {
    let root = fresh_clone();
    let watcher = root.watch(&[]);
    for (command, shown) in tour().into_iter().filter(|(command, _)| !command.starts_with("export"))
    {
        let run = || Run::of(program("sh", &root.path).args(["-c", &command]));
        let has_all = |run: Run| {
            run.code == 0
                && shown.iter().all(|line| run.stdout.contains(line.trim_end_matches('…')))
        };
        // A person takes longer to type the next command than the daemon takes to act.
        watcher.until(&format!("`{command}` shows {shown:?}"), || has_all(run()));
    }
    assert_eq!(column(&root.rows(), "ratified_by"), ["agents-self", "agents-self", "captain-seal"]);
    assert_eq!((root.rules().len(), root.pending().len()), (0, 0));
}
