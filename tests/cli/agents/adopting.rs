//! `init`: what it gives to paste, and what it makes of files that are there.

use serde_json::{Value, json};

use super::{act, refusal};
use crate::support::{MAINTENANCE, PAIR, Root, name, terms};

const ADOPTED: &str = "loom-adopted.txt";

#[test]
fn init_ends_with_what_to_paste() {
    let root = Root::bare();
    let text = root.loom(&["init", "--agents", "BOW,CYR"]).ok().stdout;
    assert!(text.contains("AGENTS.md") && text.contains("`loom brief`"));
    let settings: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    let server = json!({"command": "loom", "args": ["mcp", "--as", "BOW", "--root", root.path]});
    assert_eq!(settings, json!({"mcpServers": {"loom": server}}));
    assert!(!text.contains("--dry-run") && !root.at(ADOPTED).exists());
}

#[test]
fn files_that_fail_today_can_be_cited_but_have_no_findings_and_no_effect() {
    let root = Root::new();
    root.agree(10, "sound", "Sound.", MAINTENANCE, &[]);
    let bare = name("AZL-MSG", 1, "bare");
    root.write(&format!("{PAIR}/{bare}"), "No frontmatter.\n");
    let joint = root.put(name("AZL-BOW-COORD", 2, "alone"), &[], &terms("Alone.", MAINTENANCE));
    let text = root.loom(&["init"]).ok().stdout;
    assert!(text.contains("Adopted 2 files") && text.contains("loom weave --dry-run"), "{text}");
    let list = root.read(ADOPTED);
    assert_eq!(list.lines().filter(|it| !it.starts_with('#')).collect::<Vec<_>>(), [&joint, &bare]);
    assert!(root.rows().is_empty());

    act(&root, "BOW", &["send", "--reply-to", &bare, "Still here."]);
    refusal(&root, "AZL", &["joint", &joint]);
    assert!(root.rules().is_empty());
    assert_eq!(root.in_force(), ["Sound."]);
}

#[test]
fn a_second_init_adopts_nothing() {
    let root = Root::new();
    root.loom(&["init"]).ok();
    root.write(&format!("{PAIR}/{}", name("AZL-MSG", 1, "bare")), "No frontmatter.\n");
    root.loom(&["init"]).ok();
    assert!(!root.at(ADOPTED).exists());
    assert_eq!(root.loom(&["validate"]).code, 1);
}
