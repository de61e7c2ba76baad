//! Trees and the index, through git's plumbing. Nothing here writes.

use std::collections::BTreeMap;

use loom_format::Result;

use super::repository::Repository;
use crate::refusal::fail;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub blob: String,
    pub is_link: bool,
}

/// The files of a tree, by their paths.
pub type Listing = BTreeMap<String, Entry>;

/// `None` for a deletion or a submodule.
fn entry(mode: &str, blob: &str) -> Option<Entry> {
    matches!(mode.get(..2), Some("10" | "12"))
        .then(|| Entry { blob: blob.to_owned(), is_link: mode.starts_with("12") })
}

impl Repository {
    /// The commit that a revision names, if there is one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit])
    }

    /// The other parents of a merge that is being concluded.
    pub(crate) fn merge_heads(&self) -> Vec<String> {
        let heads = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        // While `git merge` runs its own hook, it names them only in the environment.
        let named = std::env::vars_os()
            .filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
        heads.lines().map(str::to_owned).chain(named).collect()
    }

    pub(crate) fn empty_tree(&self) -> Result<String> {
        Ok(self.ask(&["hash-object", "-t", "tree", "--stdin"])?.unwrap_or_default())
    }

    /// Tells of each file that a commit has added below these folders, with the author's time.
    /// `earlier` is a commit whose history counts beside that of `HEAD`.
    pub(crate) fn additions(
        &self,
        earlier: Option<&str>,
        folders: &[String],
        mut take: impl FnMut(&str, loom_format::Time),
    ) {
        let log = [
            "log",
            "--no-show-signature",
            "--diff-filter=A",
            "--no-renames",
            "--name-only",
            "-z",
            "--format=%x01%aI",
            "--ignore-missing",
            "HEAD",
            earlier.unwrap_or("HEAD"),
            "--",
        ];
        let output =
            self.run(&Vec::from_iter(log.into_iter().chain(folders.iter().map(String::as_str))));
        for commit in String::from_utf8_lossy(&output.unwrap_or_default()).split('\u{1}') {
            let mut parts = commit.split('\0').map(str::trim).filter(|it| !it.is_empty());
            if let Some(Ok(time)) = parts.next().map(str::parse) {
                parts.for_each(|path| take(path, time));
            }
        }
    }

    pub fn listing(&self, tree: &str) -> Result<Listing> {
        let output = self.run(&["ls-tree", "-r", "-z", "--full-tree", tree])?;
        let file = |record: &str| {
            let (facts, path) = record.split_once('\t')?;
            let mut facts = facts.split(' ');
            Some((path.to_owned(), entry(facts.next()?, facts.nth(1)?)?))
        };
        Ok(String::from_utf8_lossy(&output).split('\0').filter_map(file).collect())
    }

    /// What differs between a tree and a commit, or else the index. A file that was only marked
    /// with `git add -N` is not in the index.
    pub(super) fn raw_diff(&self, from: &str, to: Option<&str>) -> Result<Vec<u8>> {
        let (command, trees) = match to {
            Some(to) => (&["diff-tree", "-r"][..], vec![from, to]),
            None => (&["diff-index", "--cached", "--ita-invisible-in-index"][..], vec![from]),
        };
        let format = ["-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];
        self.run(&[command, &format, &trees, &["--"]].concat())
    }

    /// The same, as each path's new entry.
    pub fn changes(&self, from: &str, to: Option<&str>) -> Result<BTreeMap<String, Option<Entry>>> {
        let output = self.raw_diff(from, to)?;
        let output = String::from_utf8_lossy(&output);
        let mut records = output.split('\0');
        let mut changes = BTreeMap::new();
        while let (Some(facts), Some(path)) = (records.next(), records.next()) {
            match facts.split(' ').collect::<Vec<_>>()[..] {
                [.., "U"] => {
                    let help = "resolve it and `git add` it";
                    return fail(format!("{path} has a merge conflict"), help);
                }
                [_, mode, _, blob, _] => drop(changes.insert(path.to_owned(), entry(mode, blob))),
                _ => {}
            }
        }
        Ok(changes)
    }
}
