//! `loom man`.

use super::*;

#[test]
fn one_page_has_every_command_and_flag() {
    let page = printed(&["man"]).replace("\\-", "-");
    let mut pending = vec![vec![]];
    while let Some(words) = pending.pop() {
        let args: Vec<&str> = words.iter().map(String::as_str).chain(["-h"]).collect();
        let help = printed(&args);
        let heading = format!(".SS \"loom {}\"\n", words.join(" "));
        let part = if words.is_empty() { &page } else { page.split(&heading).nth(1).unwrap() };
        let part = part.split("\n.SS").next().unwrap();
        let flags = help.lines().filter_map(|line| line.strip_prefix("      --"));
        for flag in flags.filter_map(|line| line.split(' ').next()) {
            let is_global = matches!(flag, "root" | "allowed-signers" | "json" | "all");
            let is_there = part.contains(&format!("\\fB--{flag}\\fR"));
            assert_eq!(is_there, words.is_empty() || !is_global, "{words:?} --{flag}");
        }
        let below = listed(&help).into_iter().filter(|name| name != "help");
        pending.extend(below.map(|name| [words.clone(), vec![name]].concat()));
    }
    for rest in ["EXIT STATUS", "Stands for --as", "LOOM_NOW", "keystones/keystones.jsonl"] {
        assert!(page.contains(rest), "{rest}");
    }
}

#[test]
fn out_writes_a_page_for_each_command_beside_it() {
    let folder = Root::bare();
    let written = column(&folder.json(&["man", "--out", "man/man1"]), "path");
    assert_eq!(written.len(), folder.snapshot().len());
    assert_eq!(folder.read("man/man1/loom.1"), printed(&["man"]));
    assert!(folder.read("man/man1/loom-token-add.1").contains("loom token add AZL"));

    let refused = folder.loom(&["man", "--out", "man/man1/loom.1"]);
    assert!(refused.code == 2 && refused.stderr.contains("man/man1/loom.1"), "{refused:?}");
}

#[test]
#[ignore = "needs groff"]
fn groff_sets_every_page_without_a_warning() {
    let folder = Root::bare();
    for page in column(&folder.json(&["man", "--out", "."]), "path") {
        let run = Run::of(program("groff", &folder.path).args(["-man", "-Tutf8", "-ww", &page]));
        assert_eq!(run.ok().stderr, "", "{page}");
    }
}
