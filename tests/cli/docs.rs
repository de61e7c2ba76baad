//! The manual's links, and its list of commands.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::support::{Root, project};

fn manual() -> Vec<PathBuf> {
    let files = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn links(page: &Path) -> Vec<String> {
    let address = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    };
    let text = fs::read_to_string(page).unwrap();
    Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(address).collect()
}

/// The anchors that a forge gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(&fs::read_to_string(page).unwrap()) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|c| c.is_alphanumeric() || "-_ ".contains(c));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in manual().into_iter().chain([project("README.md")]) {
        for link in links(&page).into_iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor);
            if !(target.exists() && has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_leads_to_every_page() {
    let linked: Vec<PathBuf> = links(&project("README.md")).iter().map(|it| project(it)).collect();
    let mut unlisted = manual();
    unlisted.retain(|page| !linked.contains(page));
    assert_eq!(unlisted, [""; 0].map(PathBuf::from));
}

/// The subcommands that the help of a command lists.
fn subcommands(of: &[&str]) -> Vec<String> {
    let help = Root::bare().loom(&[of, &["--help"]].concat()).ok().stdout;
    let entry = regex::Regex::new(r"(?m)^  ([a-z][a-z0-9-]*)  +\S").unwrap();
    let names = entry.captures_iter(&help).map(|found| found[1].to_owned());
    names.filter(|name| name != "help").collect()
}

#[test]
fn every_command_is_in_the_table_of_commands() {
    let page = fs::read_to_string(project("docs/commands.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| command |"));
    let cells = table.take_while(|it| it.starts_with('|')).filter_map(|it| it.split(" | ").next());
    let usages: Vec<Vec<&str>> = cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .map(|usage| usage.split([' ', '\\', '|']).collect())
        .collect();
    let commands = subcommands(&[]);
    assert!(commands.iter().any(|it| it == "weave"), "{commands:?}");
    let mut missing = Vec::new();
    for command in commands {
        let words: Vec<&str> =
            usages.iter().filter(|it| it[0] == command).flatten().copied().collect();
        let all = subcommands(&[&command]).into_iter().chain([command.clone()]);
        missing
            .extend(all.filter(|it| !words.contains(&&**it)).map(|it| format!("{command}: {it}")));
    }
    assert_eq!(missing, [""; 0]);
}
