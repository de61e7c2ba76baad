//! How a stream is to be read, and what was read.

use loom_format::TextError;
use schemars::JsonSchema;

use super::axis::Axis;
use super::dates::DateOrder;
use crate::named_enum::named_enum;
use crate::operators::Stream;

pub(super) type Result<T, E = TextError> = std::result::Result<T, E>;

/// How the signal says that its stream is to be read.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
pub struct Binding {
    /// A column's name, or its number counted from 1. `*` is each column of values.
    #[schemars(rename = "stream_key", extend("type" = ["string", "integer"]))]
    pub key: Option<String>,
    #[schemars(with = "Decimal")]
    pub decimal: Option<Decimal>,
    /// The column of times, or `none` to take the rows as they come.
    #[schemars(extend("type" = ["string", "integer"]))]
    pub time_key: Option<String>,
    #[schemars(with = "DateOrder")]
    pub date_order: Option<DateOrder>,
}

named_enum! {
    pub enum Decimal {
        Point = "point",
        Comma = "comma",
    }
}

#[derive(Debug)]
pub struct Reading {
    pub stream: Stream,
    pub(crate) column: Option<String>,
    pub(crate) axis: Option<Axis>,
    /// If each of several columns was asked for, the key of each. Nothing else is read then.
    pub(crate) keys: Vec<String>,
    /// Each choice that was made in reading and that the author should be able to see.
    pub(crate) remarks: Vec<String>,
}

impl Reading {
    pub(super) fn of_keys(keys: Vec<String>) -> Self {
        Self { keys, ..Self::of(Stream::Numeric(Vec::new()), Vec::new()) }
    }

    pub(super) fn of(stream: Stream, remarks: Vec<String>) -> Self {
        Self { stream, column: None, axis: None, keys: Vec::new(), remarks }
    }
}
