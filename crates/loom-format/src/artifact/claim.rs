//! The keys of a claim, and of the file that ends one.

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::time::Stated;

/// In coord. Only a file in this folder is a claim, so that claims can be read without the rest.
pub const FOLDER: &str = "claims";
/// No claim runs longer without being renewed.
pub const LONGEST: TimeDelta = TimeDelta::days(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Outcome {
    Released,
    Done,
    Blocked,
}

#[derive(Clone, Debug, Default)]
pub struct ClaimKeys {
    pub globs: Vec<String>,
    pub until: Option<Stated>,
    pub outcome: Option<Outcome>,
}

impl ClaimKeys {
    pub(super) fn are_whole(&self) -> bool {
        self.outcome.is_some() || (self.until.is_some() && !self.globs.is_empty())
    }
}
