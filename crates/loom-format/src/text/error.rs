//! Why a text cannot be read.

/// What is wrong with a text, before anyone knows which file or rule it belongs to.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TextError {
    /// Counted from 1.
    pub line: Option<usize>,
    pub message: String,
    pub help: String,
    /// The text is past a stated limit, whether or not it is well formed.
    pub too_large: bool,
}

impl TextError {
    pub fn new(line: Option<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: help.into(), too_large: false }
    }

    pub fn past_limit(self) -> Self {
        Self { too_large: true, ..self }
    }
}
