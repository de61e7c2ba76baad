//! Making a root. Nothing that is there is overwritten.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::keystone::stop;
use loom_format::trust::charter;
use loom_format::{Code, Error, Result, path, receipt};
use loom_judge::config;

use crate::store::git::Repository;
use crate::store::record::{Marker, Record};
use crate::store::{Root, Tree};
use crate::{moving, refuse};

const COORD_README: &str = include_str!("coord_readme.md");

pub struct Made {
    pub root: Root,
    /// Each file of a root, and whether it was made now.
    pub files: Vec<(String, bool)>,
    pub had_files: bool,
    pub adopted: usize,
    /// How many files `--own-branch` has moved out of the work tree.
    pub moved: Option<usize>,
}

/// Where a root is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// On its own branch in a git repository that has no root, and otherwise in the folder.
    Any,
    InTree,
    OwnBranch,
}

/// `given` is a folder that was named. It gets a root of its own, unless it is the top of a worktree.
pub fn init(given: Option<&Path>, place: Place, agents: &[Code]) -> Result<Made> {
    let folder = given.unwrap_or(Path::new("."));
    let made = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let folder = &made.map_err(Error::io("make", &folder.to_string_lossy()))?;
    let repository = match place {
        Place::OwnBranch => Repository::require(folder)?,
        _ => match Repository::around(folder) {
            Some(repository) => repository,
            None => return fill(folder, agents),
        },
    };
    let (prefix, record) = (repository.prefix(folder), Record::find(&repository)?);
    let in_tree = folder.ancestors().take_while(|it| it.starts_with(&repository.work_tree));
    let in_tree = in_tree.filter(|it| Record::at(it).is_none()).find(|it| Root::is_in(it));
    let is_replaced =
        |it: &Path| record.as_ref().is_some_and(|record| record.replaces(&repository.prefix(it)));
    let is_apart = || {
        let is_ignored = || {
            repository.ask(&["check-ignore", "--quiet", "--", &prefix]).is_ok_and(|it| it.is_some())
        };
        let is_in_record = Record::at(&repository.work_tree).is_some();
        in_tree.is_some_and(|it| !is_replaced(it))
            || (!prefix.is_empty() && !is_in_record && (given.is_some() || is_ignored()))
    };
    let from = match place {
        Place::InTree if is_replaced(folder) => {
            return refuse(
                "this repository has a record on the branch `loom`, which every worktree uses",
                "`loom root` says where it is",
            );
        }
        Place::InTree => return fill(folder, agents),
        Place::Any if !is_replaced(folder) && is_apart() => return fill(folder, agents),
        _ => to_move(&repository, in_tree, place, record.is_some())?,
    };
    if let Some(from) = from {
        let (record, moved) = moving::move_root(&from)?;
        return Ok(Made {
            root: Root::open(&record.folder, None)?,
            files: Vec::new(),
            had_files: false,
            adopted: 0,
            moved: Some(moved),
        });
    }
    let record = record
        .map_or_else(|| Record::create(&repository, &Marker::default(), Default::default()), Ok)?;
    let made = fill(&record.folder, agents)?;
    crate::sync::commit(&record).map(|()| made)
}

/// The root that `--own-branch` moves. A linked worktree may have only a copy of the main one's, or none.
fn to_move(
    repository: &Repository,
    own: Option<&Path>,
    place: Place,
    has_record: bool,
) -> Result<Option<PathBuf>> {
    let prefix = own.map(|it| repository.prefix(it)).unwrap_or_default();
    let main = repository
        .main_work_tree()
        .map(|it| it.join(prefix))
        .filter(|it| !has_record && Root::is_in(it));
    if place == Place::OwnBranch {
        return Ok(main.or(own.map(Path::to_owned)));
    }
    main.map_or(Ok(None), |main| {
        refuse(
            format!("this repository has a root in {}", main.display()),
            "`loom init --own-branch` moves it to a branch that all worktrees share",
        )
    })
}

/// Gives a folder the files of a root that it lacks.
fn fill(folder: &Path, agents: &[Code]) -> Result<Made> {
    let root = Root::open(folder, None)?;
    let paths = &root.config.paths;
    let is_empty = Tree::read(&root).files.is_empty();
    let mut files = vec![
        (config::FILE_NAME.to_owned(), settings(agents, is_empty)),
        (format!("{}/README.md", paths.coord), COORD_README.to_owned()),
        (paths.keystones.clone(), String::new()),
        // Tracked from the start, so that git commits and stashes it with the ledger.
        (root.vault_path(), String::new()),
        (root.config.stops_path(), String::new()),
        (format!("{}/.gitkeep", paths.inbox), String::new()),
    ];
    if Record::at(&root.folder).is_none() {
        files.insert(1, attributes(&root));
    }
    // An empty charter file says that the ledger has no seals from before format 2.
    if fs::metadata(root.at(&paths.keystones)).map_or(true, |it| it.len() == 0) {
        files.push((charter::FILE_NAME.to_owned(), String::new()));
    }
    if agents.len() > 1 {
        let folder = crate::agent::folder_name(agents);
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
    Ok(Made { root: root.reopen()?, files, had_files: !is_empty, adopted, moved: None })
}

fn settings(agents: &[Code], is_empty: bool) -> String {
    let mut text = String::new();
    if !agents.is_empty() {
        text += "agents:\n";
        text.extend(agents.iter().map(|code| format!("  {code}: {{}}\n")));
    }
    text += "\n# The drift guard asks for a reason when a keystone's words change, and holds a joint that adds\n\
             # tools. `loom drift setup` adds models, which find contradictions between topics.\ndrift:\n";
    if is_empty {
        text += "\nrules:\n  # Each party must have stated the sentence, or ACKed a file that does.\n  \
            consent-implicit: error\n";
    }
    text.trim_start().to_owned()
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
