//! The source, held against the table in `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;

use crate::support::project;

/// The modules from this one down are pure.
const FIRST_PURE: &str = "guards";

/// Each module's line in the table, counted from the top.
fn layers() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| module |")).skip(2);
    let mut layers = BTreeMap::new();
    for (layer, line) in table.take_while(|line| line.starts_with('|')).enumerate() {
        for name in line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2) {
            layers.insert(name.trim_end_matches('/').trim_end_matches(".rs").to_owned(), layer);
        }
    }
    layers
}

struct Source {
    /// From `src/`.
    path: String,
    module: String,
    /// Without comments or tests.
    code: String,
}

fn sources() -> Vec<Source> {
    let source = |entry: walkdir::DirEntry| {
        let path = entry.relative_path().to_str()?.to_owned();
        let parts: Vec<&str> = path.strip_suffix(".rs")?.split('/').collect();
        if parts.contains(&"tests") || matches!(parts[..], ["main" | "lib"]) {
            return None;
        }
        let text = fs::read_to_string(entry.path()).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        Some(Source { module: parts[0].to_owned(), code: code.join("\n"), path })
    };
    walkdir::WalkDir::new(project("src")).into_iter().flatten().filter_map(source).collect()
}

/// The modules that code names from the crate's root, which `depth` times `super` also leads to.
fn imports(code: &str, depth: usize) -> Vec<String> {
    let root = format!(r"(?:\bcrate::|(?:super::){{{depth}}})(\w+|\{{[^;]*)");
    let inner = Regex::new(r"::\{[^{}]*\}|::\w+| as \w+").unwrap();
    let words = Regex::new(r"\w+").unwrap();
    let mut names = Vec::new();
    for found in Regex::new(&root).unwrap().captures_iter(code) {
        let firsts = inner.replace_all(&found[1], "");
        names.extend(words.find_iter(&firsts).map(|word| word.as_str().to_owned()));
    }
    names
}

#[test]
fn imports_are_found_in_any_spelling() {
    let code = "use crate::{a::{x, y}, b::z}; use super::own; crate::c::f(); super::super::d::g();";
    assert_eq!(imports(code, 2), ["a", "b", "c", "d"]);
}

#[test]
fn the_table_lists_each_module_and_no_other() {
    let mut modules: Vec<String> = sources().into_iter().map(|it| it.module).collect();
    modules.sort();
    modules.dedup();
    assert_eq!(modules, Vec::from_iter(layers().into_keys()));
}

#[test]
fn a_module_imports_only_from_lines_below_its_own() {
    let (layers, mut faults) = (layers(), Vec::new());
    for Source { path, module, code } in sources() {
        let depth = path.trim_end_matches("/mod.rs").split('/').count();
        for other in imports(&code, depth).into_iter().filter(|other| *other != module) {
            if layers.get(&other) <= layers.get(&module) {
                faults.push(format!("src/{path} uses {other}"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_pure_layers_touch_no_file_clock_environment_or_process() {
    let impure = Regex::new(concat!(
        r"\b(?:fs|env|process|net|walkdir|tempfile|rustix|libc|notify|getrandom|tracing)::",
        r"|\bstd::(?:\{[^;]*)?\b(?:fs|env|process|net)\b",
        r"|\b(?:SystemTime|Instant|Utc|Local)::now\b|\be?print(?:ln)?!|\bstd(?:in|out|err)\(",
        r"|\.(?:exists|is_file|is_dir|metadata|read_dir|canonicalize)\(\)",
    ));
    let (impure, layers) = (impure.unwrap(), layers());
    let pure = sources().into_iter().filter(|it| layers.get(&it.module) >= layers.get(FIRST_PURE));
    let fault = |it: Source| Some(format!("src/{}: {}", it.path, impure.find(&it.code)?.as_str()));
    assert_eq!(Vec::from_iter(pure.filter_map(fault)), [""; 0]);
}
