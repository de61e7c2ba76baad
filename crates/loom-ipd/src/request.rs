//! What a halted pass asks for.

use loom_format::TextError;
use schemars::JsonSchema;
use serde::Serialize;

/// One thing that a halted pass asks for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct Request {
    /// The probe field, where the request is about one.
    pub(super) field: Option<&'static str>,
    pub(super) file: String,
    #[schemars(range(min = 1))]
    pub(super) line: Option<usize>,
    pub(super) cause: String,
    pub(super) remedy: String,
}

/// A value, or all that must be supplied before there can be one.
pub(super) type Asked<T> = Result<T, Vec<Request>>;

impl Request {
    pub(super) fn new(file: &str, error: TextError) -> Self {
        let TextError { line, message: cause, help: remedy, .. } = error;
        Self { field: None, file: file.to_owned(), line, cause, remedy }
    }

    pub(super) fn each(file: &str, errors: Vec<TextError>) -> Vec<Self> {
        errors.into_iter().map(|error| Self::new(file, error)).collect()
    }
}
