//! The globs in `loom.yaml`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use loom_format::text::nfc;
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
    written: Vec<String>,
}

impl<const IGNORES_CASE: bool> Globs<IGNORES_CASE> {
    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.set.is_match(text)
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
        let mut set = GlobSetBuilder::new();
        for glob in &written {
            let glob = nfc(glob.trim_start_matches("./").trim_matches('/'));
            let glob = GlobBuilder::new(&glob).case_insensitive(IGNORES_CASE).build();
            set.add(glob.map_err(refuse)?);
        }
        Ok(Self { set: set.build().map_err(refuse)?, written })
    }
}
