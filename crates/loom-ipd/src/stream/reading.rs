//! How a stream is to be read, and what was read.

use crate::operators::Stream;

/// How the signal says that its stream is to be read.
#[derive(Debug, Default)]
pub(crate) struct Binding {
    /// A column's name, or its number counted from 1.
    pub(crate) key: Option<String>,
    pub(crate) decimal: Option<Decimal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

#[derive(Debug)]
pub(crate) struct Reading {
    pub(crate) stream: Stream,
    pub(crate) column: Option<String>,
    /// Each choice that was made in reading and that the author should be able to see.
    pub(crate) remarks: Vec<String>,
}
