//! What a proposal or a rule of the Captain's binds beyond its sentence.

use std::path::{Path, PathBuf};

use loom_format::Result;
use loom_format::artifact::scope::Bounds;

use crate::documents::Loaded;
use crate::{Root, refuse};

const MOST_DOCUMENTS: usize = 20;

/// Each of these passes to the keystone that replaces this one, unless that states it too.
#[derive(Clone, Default, clap::Args, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Binding {
    /// A file that is part of the agreement, such as a contract; `none` drops those that it would inherit
    #[arg(long = "document", value_name = "FILE")]
    #[serde(rename = "document")]
    #[schemars(description = "Files that are part of the agreement, such as a contract")]
    pub documents: Vec<PathBuf>,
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
        Ok((Bounds { documents, ..Bounds::default() }, loaded))
    }
}
