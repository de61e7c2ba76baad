//! Between the record's files and git's index.

use std::io;

use loom_format::{Result, Role, Stamp, path};
use loom_judge::guards::merge::is_carried;

use crate::Root;
use crate::store::git::Repository;
use crate::store::read;
use crate::store::record::{Branch, Delta};

/// Takes each change on the disk into the index, whatever git would ignore, and gives the tree.
/// A file that is still being written is left for the next time.
pub(super) fn stage(root: &Root, git: &Branch) -> Result<String> {
    let listed = git.run(&["ls-files", "-z", "--modified", "--others", "--exclude=/.loom"])?;
    let is_ready = |path: &&str| match read::open(&root.at(path)) {
        Ok((file, _)) => read::has_writer(&file) != Some(true),
        Err(error) => {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        }
    };
    note(git, listed.split('\0').filter(|it| is_carried(it)).filter(is_ready))?;
    git.run(&["write-tree"])
}

/// Puts these paths into the index as they are on the disk.
pub(super) fn note(git: &Branch, paths: impl Iterator<Item = impl AsRef<str>>) -> Result<()> {
    let paths: String = paths.map(|path| format!("{}\0", path.as_ref())).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    git.feed(&update, paths.as_bytes()).map(drop)
}

/// Writes changes to the disk. The settings and the stops come first and the deletions last, so a
/// run that is cut short lets nothing through.
pub(super) fn apply(root: &Root, repository: &Repository, delta: &Delta) -> Result<()> {
    let mut written =
        Vec::from_iter(delta.iter().filter_map(|(path, it)| Some((path, it, it.new.as_deref()?))));
    written.sort_by_cached_key(|(path, ..)| {
        match Stamp::parse(path::name(path)).map(|_| root.config.name(String::clone(path)).role) {
            Err(_) => 0,
            Ok(role) if role.is_stop() => 1,
            Ok(Role::Ack | Role::Joint) => 3,
            Ok(_) => 2,
        }
    });
    let has_files_below = |path: &String| {
        delta.range(format!("{path}/")..).next().is_some_and(|it| path::is_within(it.0, path))
    };
    let deleted = delta.iter().filter(|it| it.1.new.is_none()).map(|it| it.0);
    let (in_the_way, deleted): (Vec<_>, Vec<_>) = deleted.partition(|it| has_files_below(it));
    let mut outcome = in_the_way.iter().try_for_each(|it| root.remove(it));
    repository.read_blobs(
        &Vec::from_iter(written.iter().map(|it| it.2)),
        |place, _, content| {
            let ((path, change, _), mut bytes) = (written[place], Vec::new());
            content.read_to_end(&mut bytes)?;
            if outcome.is_ok() {
                // A file that has been dropped there just now stays, and is reported as an edit.
                outcome = if change.old.is_none() {
                    root.create(path, &bytes).map(drop)
                } else {
                    root.replace(path, &bytes)
                };
            }
            Ok(())
        },
    )?;
    outcome?;
    deleted.iter().try_for_each(|it| root.remove(it))
}
