//! `--format github`.

use super::repo::{Repo, SENTENCE};
use crate::support::{MAINTENANCE, Root, name};

const ANNOTATE: [&str; 4] = ["validate", "--staged", "--format", "github"];

#[test]
fn an_annotation_is_one_escaped_line_with_its_path_from_the_top() {
    let repo = Repo::of(Root::bare());
    let file =
        repo.put_in("team/coord/a,b:c%d\ne", name("AZL-MSG", 1, "gaps"), &["50%, or:so"], "");
    repo.stage();
    let run = repo.loom(&ANNOTATE);
    assert_eq!((run.code, run.stdout.lines().count()), (1, 1), "{run:?}");
    let start = format!(
        "::error file=team/coord/a%2Cb%3Ac%25d%0Ae/{file},line=2,title=loom back-reference-unresolved::"
    );
    let message = run.stdout.strip_prefix(&start).expect(&run.stdout);
    assert!(message.contains("50%25, or:so") && message.contains("%0Ahelp: "), "{message}");
}

#[test]
fn a_warning_is_annotated_and_passes() {
    let repo = Repo::new();
    repo.sound(9);
    repo.stage();
    assert_eq!(repo.loom(&ANNOTATE).ok().stdout, "");
    let joint = repo.agree(1, "gaps", SENTENCE, MAINTENANCE, &[]).joint;
    repo.stage();
    let start = format!("::warning file=coord/AZL-BOW/{joint},line=1,title=loom unwoven::");
    let run = repo.loom(&ANNOTATE).ok();
    assert!(run.stdout.starts_with(&start), "{run:?}");
    assert_eq!(repo.loom(&[&ANNOTATE[..], &["--strict"]].concat()).code, 1);
}
