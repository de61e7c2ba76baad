//! What the caller supplies beside a signal's bytes: the way to other files, and its settings.

use chrono::NaiveDateTime;
use loom_format::TextError;

use super::limits::DEFAULT_PATTERN_LIMIT;
use super::provisions::Provisions;
use super::standing::Standing;
use super::task::Task;

/// The caller's I/O. Names are as the signal wrote them; the caller resolves them (from the
/// signal's folder, then the root) and keeps them inside the root.
pub trait Files {
    /// The error is the cause and remedy: missing, outside the root, too large, ….
    fn read(&self, name: &str) -> Result<Vec<u8>, TextError>;
    /// Names of the other files in the signal's folder with the signal's stem, sorted.
    fn beside(&self) -> Vec<String>;
}

#[derive(Clone)]
pub struct Settings {
    pub pattern_limit: usize,
    /// The names of the `<Name>_Substrate_Model` folders, without that ending.
    pub substrates: Vec<String>,
    /// The name and content of a file whose twelve fields take the place of the signal's.
    pub envelope: Option<(String, Vec<u8>)>,
    pub provisions: Provisions,
    /// The task to run in place of the signal's own.
    pub task: Option<Task>,
    /// The report to audit if the signal names none, as a path from its folder.
    pub own_report: Option<String>,
    /// The time in the signal's name. Its year means nothing.
    pub stamp: Option<NaiveDateTime>,
    /// How the signal's author stands after their earlier signals.
    pub standing: Standing,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pattern_limit: DEFAULT_PATTERN_LIMIT,
            substrates: Vec::new(),
            envelope: None,
            provisions: Provisions::default(),
            task: None,
            own_report: None,
            stamp: None,
            standing: Standing::Clear,
        }
    }
}
