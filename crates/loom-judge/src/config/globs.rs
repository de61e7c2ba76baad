//! The globs in `loom.yaml`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use loom_format::text::{loose, nfc};
use schemars::JsonSchema;
use serde::Deserialize;

use super::reader::refusal;

pub type PathGlobs = Globs<false>;
pub type TopicGlobs = Globs<true>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(inline, with = "Vec<String>", extend("type" = ["string", "array"]))]
pub struct Globs<const IGNORES_CASE: bool> {
    set: GlobSet,
    /// The same globs for the loose form of a topic.
    loose: GlobSet,
    written: Vec<String>,
}

impl<const IGNORES_CASE: bool> Globs<IGNORES_CASE> {
    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.set.is_match(text)
    }

    pub(super) fn is_loose_match(&self, text: &str) -> bool {
        self.loose.is_match(loose(text))
    }

    /// The globs that `other` lacks.
    pub(super) fn beyond(&self, other: &Self) -> Vec<String> {
        self.written.iter().filter(|it| !other.written.contains(it)).cloned().collect()
    }

    /// The same with some sound globs added or taken out.
    pub(super) fn edited(&self, edit: impl FnOnce(&mut Vec<String>)) -> Self {
        let mut written = self.written.clone();
        edit(&mut written);
        if written == self.written {
            self.clone()
        } else {
            written.try_into().expect("each glob has been built before")
        }
    }
}

impl<const IGNORES_CASE: bool> serde::Serialize for Globs<IGNORES_CASE> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.written.serialize(to)
    }
}

impl PartialEq for TopicGlobs {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl<const IGNORES_CASE: bool> TryFrom<Vec<String>> for Globs<IGNORES_CASE> {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let refuse = |error| refusal(error, "write a glob such as \"*.log\"");
        let (mut set, mut loosely) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        for glob in &written {
            if IGNORES_CASE && !glob.contains(['?', '[', '{', '\\']) {
                let parts = Vec::from_iter(
                    glob.split('*')
                        .map(|part| loose(part).replace(|c: char| c.is_ascii_punctuation(), "")),
                );
                GlobBuilder::new(&parts.join("*"))
                    .build()
                    .into_iter()
                    .for_each(|glob| _ = loosely.add(glob));
            }
            let glob = nfc(glob.trim_start_matches("./").trim_matches('/'));
            let glob = GlobBuilder::new(&glob).case_insensitive(IGNORES_CASE).build();
            set.add(glob.map_err(refuse)?);
        }
        Ok(Self {
            set: set.build().map_err(refuse)?,
            loose: loosely.build().map_err(refuse)?,
            written,
        })
    }
}
