//! Making a root. Nothing that is there is overwritten.

use std::fs;
use std::path::Path;

use loom_format::keystone::stop;
use loom_format::trust::charter;
use loom_format::{Code, Error, Result, path, receipt};
use loom_judge::config;

use crate::store::{Root, Tree};

const COORD_README: &str = include_str!("coord_readme.md");

pub struct Made {
    pub root: Root,
    /// Each file of a root, and whether it was made now.
    pub files: Vec<(String, bool)>,
    pub had_files: bool,
    pub adopted: usize,
}

pub fn init(folder: &Path, agents: &[Code]) -> Result<Made> {
    fs::create_dir_all(folder).map_err(Error::io("make", &folder.to_string_lossy()))?;
    let root = Root::open(folder, None)?;
    let paths = &root.config.paths;
    let is_empty = Tree::read(&root).files.is_empty();
    let mut files = vec![
        (config::FILE_NAME.to_owned(), settings(agents, is_empty)),
        attributes(&root),
        (format!("{}/README.md", paths.coord), COORD_README.to_owned()),
        (paths.keystones.clone(), String::new()),
        // Tracked from the start, so that git commits and stashes it with the ledger.
        (root.vault_path(), String::new()),
        (root.config.stops_path(), String::new()),
        (format!("{}/.gitkeep", paths.inbox), String::new()),
    ];
    // An empty charter file says that the ledger has no seals from before format 2.
    if fs::metadata(root.at(&paths.keystones)).map_or(true, |it| it.len() == 0) {
        files.push((charter::FILE_NAME.to_owned(), String::new()));
    }
    if agents.len() > 1 {
        let folder = Code::join(agents, "-");
        files.push((format!("{}/{folder}/.gitkeep", paths.coord), String::new()));
    }
    let create =
        |(path, text): (String, String)| Ok((path.clone(), root.create(&path, text.as_bytes())?));
    let mut files: Vec<(String, bool)> = files.into_iter().map(create).collect::<Result<_>>()?;
    // Only the first time, or running this again would hide any error at all.
    let is_first = files.iter().any(|(path, is_new)| {
        *is_new && (path == config::FILE_NAME || path.ends_with("/README.md"))
    }) && !root.has_file(config::ADOPTED_FILE_NAME);
    let adopted = if is_first && !is_empty { super::adopt::adopt(root.reopen()?)? } else { 0 };
    files.extend((adopted > 0).then(|| (config::ADOPTED_FILE_NAME.to_owned(), true)));
    Ok(Made { root: root.reopen()?, files, had_files: !is_empty, adopted })
}

fn settings(agents: &[Code], is_empty: bool) -> String {
    let mut text =
        "# Linked git worktrees use this root, so agents on different branches hear each other.\n\
        worktrees: shared\n"
            .to_owned();
    if !agents.is_empty() {
        text += "\nagents:\n";
        text.extend(agents.iter().map(|code| format!("  {code}: {{}}\n")));
    }
    text += "\n# The drift guard asks for a reason when a keystone's words change, and holds a joint that adds\n\
             # tools. `loom drift setup` adds models, which find contradictions between topics.\ndrift:\n";
    if is_empty {
        text += "\nrules:\n  # Each party must have stated the sentence, or ACKed a file that does.\n  \
            consent-implicit: error\n";
    }
    text
}

/// The root's `.gitattributes`; or, if it has one that lacks the ledger, one in the ledger's folder.
fn attributes(root: &Root) -> (String, String) {
    const NAME: &str = ".gitattributes";
    let paths = &root.config.paths;
    let pattern = |path: &str| format!("/{}", path.replace(' ', "[[:space:]]"));
    let union = |path: &str| {
        format!(
            "# Line order means nothing in the ledger, so a union is the whole merge.\n{0} merge=union eol=lf\n{0}.torn merge=union\n{1}* merge=union eol=lf\n{2}* merge=union eol=lf\n",
            pattern(path),
            pattern(&path::join(path::folder(path), receipt::FILE_NAME).unwrap_or_default()),
            pattern(&path::join(path::folder(path), stop::FILE_NAME).unwrap_or_default())
        )
    };
    let own = fs::read(root.at(NAME)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let covers_ledger =
        |line: &str| line.contains("merge=union") && line.contains(path::name(&paths.keystones));
    if own.is_ok_and(|own| !own.lines().any(covers_ledger)) && !root.ledger_folder().is_empty() {
        return (format!("{}/{NAME}", root.ledger_folder()), union(path::name(&paths.keystones)));
    }
    let text = format!(
        "{}/{}* merge=union eol=lf\n{}/**/*.md eol=lf\n",
        union(&paths.keystones),
        charter::FILE_NAME,
        pattern(&paths.inbox)
    );
    (NAME.to_owned(), text)
}
