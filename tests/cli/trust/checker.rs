//! `tests/check_ledger.py`, which verifies a root with `ssh-keygen` and no loom.

use super::*;

pub(super) fn check(root: &Root) -> Run {
    Run::of(program("python3", &root.path).arg(project("tests/check_ledger.py")).arg("."))
}

fn pruned() -> Root {
    let root = Root::copy_of(&project("tests/format-2"), &["."]);
    root.prune();
    root
}

#[test]
fn it_passes_a_pruned_root_and_an_enrolled_one_of_format_1() {
    assert!(check(&pruned()).ok().stdout.contains("are sound"));
    for name in ["tests/format-1", "tests/format-1-signed"] {
        let root = Root::copy_of(&project(name), &["."]);
        root.captain(&["captain", "init", "--key", &root.key(), "--yes"]).ok();
        root.captain(&["agent", "add", "BOW"]).ok();
        check(&root).ok();
    }
}

#[test]
fn it_fails_a_tampered_root_and_so_does_loom() {
    type Tamper = fn(&Root);
    let cases: [(Tamper, &str); 8] = [
        (|it| it.edit(LEDGER, "one region", "two regions"), "id"),
        (|it| it.edit(LEDGER, "\"tools\":[\"read\"]", "\"tools\":[\"shell\"]"), "id"),
        (|it| it.edit(LEDGER, "Review in June.", "Never review."), "seal"),
        (|it| it.edit(LEDGER, "\"party\":\"BOW\"", "\"party\":\"CAT\""), "consent"),
        (|it| it.add_line(LEDGER, typed_row("Use Redis.", "captain-seal", None)), "seal"),
        (|it| it.add_line(LEDGER, typed_row("Use Redis.", "agents-self", None)), "consent"),
        (|it| it.edit(STOPS, "Not yet.", "Fine."), "void"),
        (|it| it.edit(CHARTER, "\"high_stakes\":[]", "\"high_stakes\":[\"x\"]"), "charter"),
    ];
    for (tamper, part) in cases {
        let root = pruned();
        tamper(&root);
        assert_refused(check(&root), part);
        assert_eq!(root.loom(&["verify"]).code, 1, "{part}");
    }
}
