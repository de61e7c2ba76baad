//! What a proposal or a rule of the Captain's binds beyond its sentence.

use std::path::{Path, PathBuf};

use loom_format::Result;
use loom_format::artifact::scope::Bounds;

use crate::documents::Loaded;
use crate::{Root, refuse};

const MOST_DOCUMENTS: usize = 20;

// Each of these passes to the keystone that replaces this one, unless that states it too.
#[derive(Clone, Default, clap::Args, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Binding {
    /// A file that is part of the agreement, such as a contract; `none` drops those that it would inherit
    #[arg(long = "document", value_name = "FILE")]
    #[serde(rename = "document")]
    #[schemars(description = "Files that are part of the agreement, such as a contract")]
    pub documents: Vec<PathBuf>,
    /// The files that it governs, as in .gitignore; `none` drops those that it would inherit
    #[arg(long, alias = "path", value_name = "GLOB")]
    #[schemars(description = "Globs of the code that it governs")]
    pub paths: Vec<String>,
    /// No line that matches may be added to those files; `none` drops the patterns that it would inherit
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    #[schemars(description = "Regexes that no added line may match")]
    pub forbid: Vec<String>,
    /// Those files change only with the Captain's permit; this is a change of direction
    #[arg(long)]
    #[schemars(description = "The paths change only by permit")]
    pub lock: bool,
    /// Lift the lock that it would inherit; this is a change of direction too
    #[arg(long, conflicts_with = "lock")]
    #[schemars(description = "")]
    pub unlock: bool,
}

impl Binding {
    /// The documents that name a file.
    pub fn files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.documents.iter_mut().filter(|it| *it != Path::new("none"))
    }

    /// The keys to write, and the documents to keep.
    pub(crate) fn read(&self, root: &Root) -> Result<(Bounds, Vec<Loaded>)> {
        if self.documents.len() > MOST_DOCUMENTS {
            return refuse("an agreement has at most 20 documents", "split it into several");
        }
        let loaded =
            self.clone().files().map(|it| Loaded::read(root, it)).collect::<Result<Vec<_>>>();
        let mut loaded = loaded?;
        loaded.sort_by(|one, other| one.document.name.cmp(&other.document.name));
        loaded.dedup_by(|one, other| one.document == other.document);
        if let Some(pair) = loaded.windows(2).find(|it| it[0].document.name == it[1].document.name)
        {
            return refuse(
                format!("two documents are called {}", pair[0].document.name),
                "rename one",
            );
        }
        let documents = loaded.iter().map(|it| it.document.clone()).collect();
        let documents = (!self.documents.is_empty()).then_some(documents);
        let stated = |given: &[String], read: &dyn Fn() -> Vec<String>| {
            (!given.is_empty()).then(|| if given == ["none"] { Vec::new() } else { read() })
        };
        let paths = stated(&self.paths, &|| crate::code::Place::of(root).globs(&self.paths));
        if paths.as_ref().is_some_and(Vec::is_empty) && self.paths != ["none"] {
            return refuse("the glob is empty", "name the files, or leave --paths out");
        } else if self.forbid.iter().any(String::is_empty) {
            return refuse(
                "bounds: an empty pattern matches every line",
                "narrow it; to stop all changes, lock the files",
            );
        }
        let (forbid, lock) = (
            stated(&self.forbid, &|| self.forbid.clone()),
            (self.lock || self.unlock).then_some(self.lock),
        );
        Ok((Bounds { documents, paths, forbid, lock }, loaded))
    }
}
