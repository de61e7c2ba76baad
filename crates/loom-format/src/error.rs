//! Why a command stopped.

use std::io;

use crate::text::TextError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// loom understood, and will not do it.
    Refused,
    /// loom could not run.
    Failed,
    /// Whoever read the output has gone.
    ClosedPipe,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    /// The cause, with the file that it concerns.
    pub message: String,
    pub help: String,
}

impl Error {
    pub fn refused(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { kind: Kind::Refused, message: message.into(), help: help.into() }
    }

    pub fn failed(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { kind: Kind::Failed, ..Self::refused(message, help) }
    }

    pub fn in_file(path: &str, error: TextError) -> Self {
        let line = error.line.map(|line| format!(":{line}")).unwrap_or_default();
        Self::failed(format!("{path}{line}: {}", error.message), error.help)
    }

    /// For `map_err`: loom could not `verb` this path.
    pub fn io<'a>(verb: &'a str, path: &'a str) -> impl Fn(io::Error) -> Self + Copy + 'a {
        move |error| {
            let help = match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
                io::ErrorKind::FileTooLarge => "raise the limit on file size",
                io::ErrorKind::PermissionDenied => "give the user who runs loom access to it",
                io::ErrorKind::ReadOnlyFilesystem => "make the file system writable",
                io::ErrorKind::IsADirectory => "a folder stands where a file should be; move it",
                io::ErrorKind::NotADirectory | io::ErrorKind::AlreadyExists => {
                    "a file stands where a folder should be; move it"
                }
                _ => "check the path and its disk, then try again",
            };
            Self::failed(format!("cannot {verb} {path}: {error}"), help)
        }
    }
}

/// Only a failure to print reaches a command without the path that it concerns.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind =
            if error.kind() == io::ErrorKind::BrokenPipe { Kind::ClosedPipe } else { Kind::Failed };
        Self { kind, ..Self::io("write to", "standard output")(error) }
    }
}
