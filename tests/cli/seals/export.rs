//! `query --format`: agents' text stays text.

use super::*;

fn export(sentences: &[&str], format: &str) -> String {
    let root = Root::new();
    for (at, sentence) in sentences.iter().enumerate() {
        root.agree(at * 10, &format!("topic{at}"), sentence, MAINTENANCE, &[]);
    }
    root.loom(&["weave"]).ok();
    root.loom(&["query", "--format", format]).ok().stdout
}

#[test]
fn a_csv_cell_is_never_a_formula() {
    let text = export(&["=SUM(A1)", "+1", "-1", "@A1", "Say \"a, b\"."], "csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(&reader.headers().unwrap()[4], "agreement");
    let cells: Vec<String> = reader.records().map(|row| row.unwrap()[4].to_owned()).collect();
    assert_eq!(cells, ["'=SUM(A1)", "'+1", "'-1", "'@A1", "Say \"a, b\"."]);
}

#[test]
fn a_markdown_cell_holds_no_pipe_and_no_markup() {
    let text = export(&[r"a | b \| <i> [c](d) *e* `f`"], "markdown");
    assert_eq!(text.lines().count(), 3);
    assert_has(&text, &[r"| a \| b \\\| \<i\> \[c\](d) \*e\* \`f\` |"]);
}
