//! `loom --help`.

use super::*;

#[test]
fn commands_are_listed_under_who_uses_them_with_their_own_descriptions() {
    let help = printed(&["--help"]);
    let group = |heading: &str| listed(help.split("\n\n").find(|it| it.contains(heading)).unwrap());
    assert!(group("For agents:").contains(&"ack".into()));
    assert!(group("For the Captain:").contains(&"seal".into()));
    assert!(group("reads the record:").contains(&"query".into()));
    assert!(group("runs a root:").contains(&"watch".into()));

    let folded = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for name in listed(&help).iter().filter(|name| *name != "help") {
        let own = printed(&[name, "--help"]);
        let entry = format!("{name} {}", own.split("\n\n").next().unwrap());
        assert_eq!(folded(&help).matches(&folded(&entry)).count(), 1, "{entry}");
    }
    for rest in ["--root", "--allowed-signers", "--json", "--version", "Exit status: 0 fine"] {
        assert!(help.contains(rest), "{rest}");
    }
}

#[test]
fn every_way_of_asking_gives_the_groups() {
    let (folder, help) = (Root::bare(), printed(&["--help"]));
    assert!(!help.contains('\x1b'));
    assert_eq!([printed(&["-h"]), printed(&["help"])], [help.clone(), help.clone()]);
    let bare = folder.loom(&[]);
    assert_eq!((bare.code, bare.stderr), (2, help));
    assert!(folder.loom(&["sael"]).stderr.contains("seal"));
}

#[test]
fn it_wraps_to_the_terminal() {
    let all = listed(&printed(&["--help"]));
    for (columns, most) in [("40", 44), ("60", 60), ("80", 80), ("200", 100)] {
        let help = Run::of(Root::bare().command(&["--help"]).env("COLUMNS", columns)).ok().stdout;
        assert!(help.lines().all(|line| line.chars().count() <= most), "{help}");
        assert_eq!(listed(&help), all);
    }
}
