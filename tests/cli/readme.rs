//! The README, the guides and the examples of the rules, followed as a new user would.

use crate::support::*;

/// A shell command, with the output shown under it.
#[derive(Debug)]
struct Step {
    command: String,
    shown: Vec<String>,
}

impl Step {
    /// Whether a run prints these lines in this order, and fails just if an error is among them.
    fn is_shown_by(&self, run: &Run) -> bool {
        let output = format!("{}{}", run.stdout, run.stderr);
        let mut lines = output.lines();
        let mut is_next = |shown: &String| {
            let pattern = regex::escape(shown).replace('…', ".*");
            let pattern = regex::Regex::new(&format!("^{pattern}$")).unwrap();
            lines.any(|line| pattern.is_match(line))
        };
        let fails = self.shown.iter().any(|line| line.starts_with("error"));
        run.code == i32::from(fails) && self.shown.iter().all(&mut is_next)
    }
}

/// The steps of each `console` block of a page.
fn blocks(page: &str) -> Vec<Vec<Step>> {
    let steps = |block: &str| {
        let mut steps: Vec<Step> = Vec::new();
        for line in block.lines().take_while(|line| *line != "```").filter(|it| !it.is_empty()) {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push(Step { command: command.into(), shown: Vec::new() }),
                None => steps.last_mut().unwrap().shown.push(line.to_owned()),
            }
        }
        steps
    };
    let text = std::fs::read_to_string(project(page)).unwrap();
    text.split("```console\n").skip(1).map(steps).collect()
}

/// Types the steps into a shell in this folder, after the lines in `state`.
fn follow(folder: &Root, mut state: String, steps: impl IntoIterator<Item = Step>) {
    for step in steps {
        let mut shell = program("bash", &folder.path);
        shell.env("GIT_CONFIG_NOSYSTEM", "1").env("EMAIL", "loom@example.com");
        shell
            .env("HOME", folder.home())
            .env("GIT_AUTHOR_NAME", "loom")
            .env("GIT_COMMITTER_NAME", "loom");
        let run =
            Run::of(shell.env_remove("LOOM_NOW").args(["-c", &(state.clone() + &step.command)]));
        assert!(step.is_shown_by(&run), "`{}` shows {:#?}: {run:#?}", step.command, step.shown);
        let last = step.command.rsplit(" && ").next().unwrap();
        if last.starts_with("cd ") || last.starts_with("export ") {
            state += &format!("{last}\n");
        }
    }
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
    for step in blocks("README.md")[1].iter().filter(|it| !it.command.starts_with("export")) {
        let run = || Run::of(program("sh", &root.path).args(["-c", &step.command]));
        // A person takes longer to type the next command than the daemon takes to act.
        let what = format!("`{}` shows {:?}", step.command, step.shown);
        watcher.until(&what, || step.is_shown_by(&run()));
    }
    assert_eq!(column(&root.rows(), "ratified_by"), ["agents-self", "agents-self", "captain-seal"]);
    assert_eq!((root.rules().len(), root.pending().len()), (0, 0));
}

#[test]
fn a_new_project_starts_as_the_readme_says() {
    follow(&Root::bare(), String::new(), blocks("README.md").remove(0));
}

#[test]
fn the_guides_go_through_a_week() {
    let folder = Root::bare();
    std::os::unix::fs::symlink(project(""), folder.at("loom")).unwrap();
    let guides = ["setup", "agent", "captain"].map(|it| blocks(&format!("docs/guide-{it}.md")));
    follow(&folder, String::new(), guides.into_iter().flatten().flatten());
}

#[test]
fn a_table_gets_its_pass_as_the_manual_says() {
    follow(
        &Root::copy_of(&project(""), &["examples"]),
        String::new(),
        blocks("docs/ipd.md").remove(0),
    );
}

#[test]
fn each_rule_of_consent_and_supersession_does_what_its_example_shows() {
    let page = std::fs::read_to_string(project("docs/consent.md")).unwrap();
    let scripts = page.split("```sh\n").skip(1).filter_map(|it| it.split("```").next());
    let functions = String::from_iter(scripts);
    crate::protocol::each(blocks("docs/consent.md"), |steps| {
        follow(&Root::bare(), functions.clone(), steps)
    });
}

#[test]
fn the_notice_in_the_formats_is_the_one_that_loom_writes() {
    let root = fresh_clone();
    Run::of(program("sh", &root.path).args(["-c", "cp examples/direction-change/* coord/AZL-BOW"]))
        .ok();
    let notice = root.read(root.json(&["weave"])[0]["path"].as_str().unwrap());
    let page = std::fs::read_to_string(project("docs/formats.md")).unwrap();
    assert!(page.contains(&format!("```text\n{notice}```")), "{notice}");
}
