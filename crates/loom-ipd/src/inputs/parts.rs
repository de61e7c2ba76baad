//! A signal together with the files that it names.

use std::sync::Arc;

use crate::envelope::Answers;
use crate::operators::Progress;
use crate::request::Request;
use crate::signal::Signal;

/// A file, and the answers to the twelve fields that it gives.
pub(super) type FileAnswers = (String, Answers);

pub(crate) struct Parts {
    pub(crate) signal: Signal,
    pub(crate) answers: Result<FileAnswers, Vec<Request>>,
    /// `None` where the stream is inside the signal.
    pub(crate) stream_file: Result<Option<TextFile>, Request>,
    /// The signal is a table with no envelope beside it.
    pub(crate) is_bare: bool,
    /// The hash that was saved with an envelope from another file.
    pub(crate) saved_sha256: Option<String>,
    pub(crate) progress: Arc<Progress>,
}

pub(crate) struct TextFile {
    pub(crate) name: String,
    pub(crate) text: String,
}
