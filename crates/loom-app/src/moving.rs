//! `init --own-branch`: moving a root out of the work tree, whole.
//!
//! The branch is made with all the files in one step, and from then on it is the root. What is left
//! in the work tree is then only cleared away, so a run that is cut short can simply be repeated.

use std::fs;
use std::path::Path;

use loom_format::keystone::ledger_text;
use loom_format::{Error, Result, Stamp, path};
use loom_judge::config;
use loom_judge::guards::merge::{is_carried, lines};

use crate::store::git::Repository;
use crate::store::lock::{self, Attempt};
use crate::store::read::if_there;
use crate::store::record::{Branch, Change, Delta, Marker, Record};
use crate::{Loom, Root, refuse};

/// The files of a root: those that are loom's, and those that it only refers to.
struct Files {
    own: Vec<String>,
    cited: Vec<String>,
}

/// Gives the record, and how many files have moved.
pub(crate) fn move_root(folder: &Path) -> Result<(Record, usize)> {
    let repository = &Repository::require(folder)?;
    crate::identity::require_captain("move the root")?;
    let (prefix, existing) = (repository.prefix(folder), Record::find(repository)?);
    if existing.as_ref().is_some_and(|it| !it.replaces(&prefix)) {
        return refuse(
            "this repository's record is that of another root",
            "a repository has one branch `loom`; leave this root in the work tree",
        );
    }
    let root = Root::open(folder, None)?;
    let watcher = lock::watcher(&root)?;
    if matches!(watcher, Attempt::Taken) {
        return refuse(
            "`loom watch` is running on this root",
            "stop it, move the root, and start it again",
        );
    }
    let _writers = lock::if_there(&root)?;
    if let Some(sign) = repository.operation() {
        return Err(crate::pass::git_is_at_work(sign));
    }
    let files = files_of(&root)?;
    let git = Branch::at(&repository.work_tree);
    let record = match existing {
        Some(record) => add_to(&record, &root, &files).map(|()| record)?,
        None => {
            let paths = [&files.own[..], &files.cited].concat();
            let blobs = git.store_files(&Vec::from_iter(paths.iter().map(|it| root.at(it))))?;
            let added = blobs.into_iter().map(|blob| Change { old: None, new: Some(blob) });
            let marker = Marker { folder: prefix.clone(), moved_from: repository.commit("HEAD")? };
            Record::create(repository, &marker, Delta::from_iter(paths.into_iter().zip(added)))?
        }
    };
    // Whatever was written meanwhile, by a program that takes no lock.
    let files = files_of(&root)?;
    add_to(&record, &root, &files)?;
    crate::sync::commit(&record)?;
    clear(&root, &git, &prefix, &files.own)?;
    Ok((record, files.own.len()))
}

/// loom's files outside coord and the inbox. A signers file of another name may serve git too, and stays.
fn fixed_files(root: &Root) -> Vec<String> {
    let signers = root.config.allowed_signers.as_deref().filter(|it| *it == "allowed_signers");
    let settings = [config::ADOPTED_FILE_NAME, crate::tokens::FILE_NAME, config::FILE_NAME]
        .into_iter()
        .chain(signers);
    root.line_files()
        .into_iter()
        .flat_map(|it| [format!("{it}.torn"), it])
        .chain(settings.map(String::from))
        .collect()
}

fn files_of(root: &Root) -> Result<Files> {
    let signers = root.config.allowed_signers.as_deref().filter(|it| !it.starts_with(['/', '~']));
    if let Some(outside) = signers.filter(|it| path::join("", it).is_none()) {
        return refuse(
            format!("loom.yaml names {outside}, which the new root could not reach"),
            "give that path from `/` or `~/`, and run this again",
        );
    }
    let mut own = Vec::new();
    for folder in root.woven_folders().into_iter().filter(|it| !Record::is_link(&root.at(it))) {
        if root.at(folder).is_symlink() {
            return refuse(
                format!("{folder} is a link"),
                "put the folder itself in its place, and run this again",
            );
        }
        for entry in
            walkdir::WalkDir::new(root.at(folder)).into_iter().filter(|_| root.at(folder).exists())
        {
            let entry = entry.map_err(|error| Error::io("read", folder)(error.into()))?;
            own.extend(root.relative(entry.path()).filter(|_| entry.file_type().is_file()));
        }
    }
    if let Some(evicted) = own.iter().find(|it| path::evicted(path::name(it)).is_some()) {
        return refuse(
            format!("{evicted} has not been downloaded"),
            "download the root's folders, and run this again",
        );
    }
    own.retain(|it| is_carried(it));
    own.extend(fixed_files(root));
    own.retain(|it| root.at(it).is_file());

    let mut loom = Loom::read(root.clone());
    let judgement = loom.judge()?;
    judgement.files.unordered().for_each(|id| _ = judgement.targets(id));
    let mut cited = Vec::from_iter(judgement.plain_files().into_iter().map(|it| it.0));
    cited.extend(signers.and_then(|it| path::join("", it)));
    let known = foldhash::HashSet::from_iter(&own);
    cited.retain(|it| root.at(it).is_file() && !known.contains(it));
    Ok(Files { own, cited })
}

/// Gives a record the files and lines that it lacks. Its own settings stay.
fn add_to(record: &Record, from: &Root, files: &Files) -> Result<()> {
    let root = Root::by_settings_or_charter(&record.folder, None)?;
    let _writers = lock::for_writing(&Root { config: from.config.clone(), ..root.clone() })?;
    for path in files.own.iter().chain(&files.cited) {
        // Another command may have gathered it just now.
        let Some(bytes) = if_there(fs::read(from.at(path))).map_err(Error::io("read", path))?
        else {
            continue;
        };
        let there = fs::read(root.at(path)).ok();
        match there {
            None => _ = root.create(path, &bytes)?,
            Some(there) if there == bytes => {}
            Some(there) if from.line_files().contains(path) => {
                let merged = lines(b"", &bytes, &there);
                (merged != ledger_text(&there))
                    .then(|| root.replace(path, merged.as_bytes()))
                    .transpose()?;
            }
            Some(_) if Stamp::parse(path::name(path)).is_ok() => {
                root.create(&path::aside(path, &loom_format::text::sha256(&bytes)), &bytes)?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// Takes the moved files out of the index and off the disk. The user commits that. What is in coord and
/// the inbox is left to be gathered, since a link to the record may take their place at any moment.
fn clear(root: &Root, git: &Branch, prefix: &str, files: &[String]) -> Result<()> {
    let others = || files.iter().map(String::as_str).filter(|it| !root.is_woven(it));
    // A run that was cut short has removed some of them from the disk already.
    let fixed = fixed_files(root);
    let listed: String = fixed
        .iter()
        .map(String::as_str)
        .chain(root.woven_folders())
        .filter_map(|it| Some(path::join(prefix, it)? + "\0"))
        .collect();
    let remove = [
        "rm",
        "-r",
        "--quiet",
        "--cached",
        "--force",
        "--ignore-unmatch",
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
    ];
    // loom.yaml goes last, so that such a run finds the rest again.
    let is_settings = |path: &&str| *path == config::FILE_NAME;
    others().filter(|it| !is_settings(it)).try_for_each(|path| root.remove(path))?;
    _ = fs::remove_dir_all(root.at(".loom"));
    _ = fs::remove_dir(root.at(root.ledger_folder()));
    git.feed(&remove, listed.as_bytes())?;
    root.remove(config::FILE_NAME)
}
