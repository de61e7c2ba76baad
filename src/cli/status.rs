//! Exit statuses.

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Fine = 0,
    ErrorsFound = 1,
    TimedOut = 3,
}

/// Each exit status and its meaning, for the help and the manual.
pub(super) const EXIT_STATUSES: [(&str, &str); 4] = [
    ("0", "fine"),
    ("1", "errors found, or the action refused"),
    ("2", "could not run"),
    ("3", "`wait` timed out"),
];
