//! A signal together with the files that it names.

use crate::envelope::Answers;
use crate::request::{Asked, Request};
use crate::signal::Signal;

pub(crate) struct Parts {
    pub(crate) signal: Signal,
    pub(crate) envelope: Asked<EnvelopeFile>,
    /// `None` where the stream is inside the signal.
    pub(crate) stream_file: Result<Option<TextFile>, Request>,
    /// The signal is a table with no envelope beside it.
    pub(crate) is_bare: bool,
}

/// The file that holds the envelope, and its answers to the twelve fields.
pub(crate) struct EnvelopeFile {
    pub(crate) name: String,
    pub(crate) answers: Answers,
    /// The hash that was saved with an envelope from another file.
    pub(crate) saved_sha256: Option<String>,
}

pub(crate) struct TextFile {
    pub(crate) name: String,
    pub(crate) text: String,
}
