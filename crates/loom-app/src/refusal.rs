//! Ending a use case with an error.

use loom_format::{Error, Result};

/// loom understood, and will not do it.
pub(crate) fn refuse<T>(message: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Error::refused(message, help))
}

/// loom could not run.
pub(crate) fn fail<T>(message: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Error::failed(message, help))
}
