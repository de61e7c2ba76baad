//! Putting two sets of changes to one base together. Nothing that either side wrote is lost.

use std::fs;

use loom_format::artifact::Content;
use loom_format::{Error, Result, Role, Stamp, path};
use loom_judge::config::{self, Config};
use loom_judge::guards::commit::{Edit, says_the_same};
use loom_judge::guards::merge::{is_derived, lines};

use super::guard::Guard;
use crate::store::record::{Change, Delta};

/// What leads from the state after `from` to the state after `to`, where both have one base.
pub(super) fn between(from: &Delta, to: &Delta) -> Delta {
    let change = |(path, any): (&String, &Change)| {
        let after = |delta: &Delta| delta.get(path).map_or(&any.old, |it| &it.new).clone();
        (path.clone(), Change { old: after(from), new: after(to) })
    };
    from.iter().chain(to).map(change).filter(|it| it.1.old != it.1.new).collect()
}

pub(super) fn reversed(delta: Delta) -> Delta {
    delta.into_iter().map(|(path, it)| (path, Change { old: it.new, new: it.old })).collect()
}

/// Both sides' changes, from their base.
pub(super) fn merge(guard: &Guard, ours: &Delta, theirs: &Delta) -> Result<Delta> {
    let mut merged = ours.clone();
    for (path, their) in theirs {
        let new = match (ours.get(path).and_then(|it| it.new.as_ref()), &their.new) {
            (Some(own), Some(other)) if own != other => {
                let (new, asides) =
                    clash(guard, path, [their.old.as_ref(), Some(own), Some(other)])?;
                merged.extend(
                    asides
                        .into_iter()
                        .map(|(path, blob)| (path, Change { old: None, new: Some(blob) })),
                );
                new
            }
            // An edit outlasts a deletion.
            (own, other) => own.or(other.as_ref()).cloned(),
        };
        merged.insert(path.clone(), Change { old: their.old.clone(), new });
    }
    merged.retain(|_, it| it.old != it.new);
    Ok(merged)
}

/// A path's new blob, and the blobs that go to other paths.
type Settled = (Option<String>, Vec<(String, String)>);

/// Settles a path that both sides wrote. The blobs are the base's, ours and theirs.
fn clash(guard: &Guard, path: &str, blobs: [Option<&String>; 3]) -> Result<Settled> {
    let [base, ours, theirs] = blobs.map(|it| guard.bytes(it));
    let (base, ours, theirs) = (base?, ours?, theirs?);
    let [_, own, other] = blobs.map(|it| it.cloned().unwrap_or_default());
    let (root, name) = (guard.root, path::name(path));
    let stored = |bytes: &[u8]| Ok((Some(guard.git.store(bytes)?), Vec::new()));
    if is_derived(path)
        || Edit::between(name, &ours, &theirs) == Edit::Layout && Stamp::parse(name).is_err()
    {
        return Ok((Some(other), Vec::new()));
    }
    if Stamp::parse(name).is_ok() {
        let [one, another] = [&ours, &theirs].map(|bytes| {
            let (file, size) = (root.config.name(path.to_owned()), bytes.len() as u64);
            let head = &bytes[..file.bytes_needed(size) as usize];
            file.read(Content::Bytes { head, size }, crate::now())
        });
        let is_twin =
            one.role == Role::Joint || Edit::between(name, &ours, &theirs) == Edit::Layout;
        if is_twin && says_the_same(&one, &another) {
            return Ok((Some(other), Vec::new()));
        }
        // Neither keeps the place, or a reply to one would be read as a reply to the other.
        return Ok((None, [own, other].map(|blob| (path::aside(path, &blob), blob)).into()));
    }
    if path == config::FILE_NAME {
        let text = merged_text(guard, [&ours, &base, &theirs])?;
        if Config::parse(text.as_bytes(), root.config.paths.clone()).is_ok() {
            return stored(text.as_bytes());
        }
    } else if !root.is_woven(path) && [&ours, &theirs].iter().all(|it| !it.contains(&0))
        || root.line_files().contains(&path.to_owned())
    {
        return stored(lines(&base, &ours, &theirs).as_bytes());
    }
    Ok((Some(other), vec![(format!("{path}.sync-conflict-{}", &own[..8]), own)]))
}

/// git's merge of ours, the base and theirs, with both sides' lines where they differ.
fn merged_text(guard: &Guard, texts: [&Vec<u8>; 3]) -> Result<String> {
    let failure = Error::io("merge", config::FILE_NAME);
    let scratch = tempfile::tempdir().map_err(failure)?;
    let files =
        ["ours", "base", "theirs"].map(|it| scratch.path().join(it).to_string_lossy().into_owned());
    files.iter().zip(texts).try_for_each(|(file, text)| fs::write(file, text)).map_err(failure)?;
    let merged =
        guard.git.run(&["merge-file", "--stdout", "--union", &files[0], &files[1], &files[2]]);
    Ok(merged.unwrap_or_else(|_| "[".into()) + "\n")
}
