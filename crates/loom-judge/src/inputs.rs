//! All that a judgement may look at.

use std::path::Path;

use loom_format::{Artifact, Ledger, Time, Zone};

use crate::config::Config;
use crate::drift::GuardModels;
use crate::files::Files;

/// The other files of a root, which a stamped file may cite.
pub trait PlainFiles {
    /// Whether a plain file lies at a path from the root. Never asked of the Captain's lane.
    fn has(&self, path: &str) -> bool;
}

/// A name has no year and no zone, and a clone gives every file a new time.
pub trait FirstSeen {
    /// A file's time by what was recorded of it, in a receipt or a commit.
    fn time(&self, file: &Artifact, zone: Zone) -> Option<Time>;
}

#[derive(Clone, Copy)]
pub struct JudgeInputs<'a> {
    pub files: &'a Files,
    pub ledger: &'a Ledger,
    pub config: &'a Config,
    /// The root's absolute path, for references that spell it out.
    pub location: Option<&'a Path>,
    pub plain_files: Option<&'a dyn PlainFiles>,
    pub first_seen: Option<&'a dyn FirstSeen>,
    /// The drift guard's models, if the root names any.
    pub models: Option<&'a dyn GuardModels>,
}

impl<'a> JudgeInputs<'a> {
    /// A root that lies nowhere, and has no other files and no models.
    pub fn new(files: &'a Files, ledger: &'a Ledger, config: &'a Config) -> Self {
        Self {
            files,
            ledger,
            config,
            location: None,
            plain_files: None,
            first_seen: None,
            models: None,
        }
    }
}
