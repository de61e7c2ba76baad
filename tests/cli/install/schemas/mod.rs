//! The schemas that loom prints, under a validator that is not ours.

mod config;
mod frontmatter;
mod row;
mod signal;

use std::fs;
use std::path::PathBuf;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

use super::*;

struct Schema {
    tree: Value,
    compiled: (Schemas, SchemaIndex),
}

impl Schema {
    /// Compiling also checks it against the metaschema of its dialect.
    fn of(args: &[&str]) -> Self {
        let tree: Value = serde_json::from_str(&printed(args)).unwrap();
        assert_eq!(tree["$schema"], "https://json-schema.org/draft/2020-12/schema");
        let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
        compiler.enable_format_assertions();
        compiler.add_resource("urn:loom:schema", tree.clone()).unwrap();
        let index = compiler.compile("urn:loom:schema", &mut schemas).unwrap();
        Self { tree, compiled: (schemas, index) }
    }

    #[track_caller]
    fn accepts(&self, value: &Value) {
        if let Err(error) = self.compiled.0.validate(value, self.compiled.1) {
            panic!("{value}\n{error:#}");
        }
    }

    #[track_caller]
    fn refuses(&self, value: &Value) {
        assert!(self.compiled.0.validate(value, self.compiled.1).is_err(), "{value}");
    }

    /// Accepts a value, and has a description of each of its keys.
    #[track_caller]
    fn describes(&self, value: &Value) {
        self.accepts(value);
        for key in value.as_object().unwrap().keys() {
            assert!(self.tree["properties"][key]["description"].is_string(), "{key} in {value}");
        }
    }
}

#[track_caller]
fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).expect(text)
}

/// The text of each file, in these parts of the repository, whose name ends so.
fn texts(parts: &[&str], ending: &str) -> Vec<String> {
    let entries = parts.iter().flat_map(|part| walkdir::WalkDir::new(project(part)));
    let paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().into_path()).collect();
    let found = paths.iter().filter(|path| path.to_string_lossy().ends_with(ending));
    let texts: Vec<String> = found.map(|path| fs::read_to_string(path).unwrap()).collect();
    assert!(!texts.is_empty(), "no {ending} in {parts:?}");
    texts
}

/// The YAML blocks of the docs that have one of these keys at the top.
fn documented(keys: &[&str]) -> Vec<Value> {
    let pages = texts(&["README.md", "docs"], ".md");
    let blocks = pages.iter().flat_map(|page| page.split("```yaml\n").skip(1));
    let blocks = blocks.filter_map(|rest| rest.split("```").next());
    let has_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key));
    let found: Vec<Value> = blocks.filter(|it| it.lines().any(has_key)).map(fenced).collect();
    assert!(!found.is_empty(), "the docs show none of {keys:?}");
    found
}

/// The keys between a file's fences, or all of a text that has none.
fn fenced(text: &str) -> Value {
    yaml(text.strip_prefix("---\n").and_then(|it| it.split("\n---").next()).unwrap_or(text))
}

/// A root in which the commands have written every kind of file and row.
fn worked_root() -> Root {
    let root = Root::bare();
    let script = r#"
        loom init --agents AZL,BOW,AUD >/dev/null
        printf 'drift:\nagents: {AZL: {}, BOW: {}, AUD: {role: auditor}}\n' >loom.yaml
        path() { "$@" --json | grep -o '"path":"[^"]*' | head -n 1 | cut -c 9-; }
        id() { loom "$@" --json | grep -o '"id":"[^"]*' | head -n 1 | cut -c 7-; }
        propose() { path loom send --as AZL --to BOW --mode course-maintenance "$@"; }
        agree() { loom ack --as BOW "$(propose "$@")"; loom weave; }
        loom captain init --key ../key --no-passphrase
        export LOOM_KEY=../key

        agree --topic cache --agreement "Cache for a day."
        cache=$(id query --topic cache)
        agree --topic logs --agreement "Keep logs."
        logs=$(id query --topic logs)
        echo 1,2 >../table.csv
        agree --topic store --agreement "Store nothing." --supersedes "$cache" --supersedes "$logs" \
            --tools read,grep --revises "The disk is full." --attach ../table.csv \
            --intensity critical --risk "Reads slow down." --rollback "Store again." \
            --evidence "OBS: 99% full" --open-item "Deferred: buy a disk" --reason "It is urgent." \
            --goal "outcome: room" --goal "scope: all" --goal "verification: df" --goal "next: go"
        store=$(id inbox)
        loom void --as AUD "$store" --reason "Nobody measured the reads."
        loom seal "$store" --overrule --condition "Review in June."
        loom hold --as AUD "$store" "Reads did slow down."
        loom weave
        loom seal "$store"
        loom void "$store" --reason "Too slow."

        loom seal "$(propose --topic form --agreement "Follow the table." --document ../table.csv --due 1h)"
        loom decide "Be brief." --topic style
        refused=$(propose --topic api --agreement "Drop the API.")
        loom object --as BOW "$refused" "It has users."
        loom withdraw --as AZL "$refused"
        loom answer "$(path loom send --as AZL --to CAPTAIN --topic budget "How much?")" "Ten."
        loom send --as AZL --to all --topic news "We have a budget."
        loom weave"#;
    Run::of(program("sh", &root.path).args(["-ec", script])).ok();
    root
}

/// Run with `LOOM_BLESS=1` to write the files anew.
#[test]
fn each_schema_is_its_file_and_one_line_with_json() {
    for name in ["frontmatter", "row", "config"] {
        let path = project(&format!("schemas/{name}.schema.json"));
        if std::env::var_os("LOOM_BLESS").is_some() {
            fs::write(&path, printed(&["schema", name])).unwrap();
        }
        let file = fs::read_to_string(path).unwrap();
        assert_eq!(printed(&["schema", name]), file);
        assert_eq!(Root::bare().json(&["schema", name]), [Schema::of(&["schema", name]).tree]);
    }
}
