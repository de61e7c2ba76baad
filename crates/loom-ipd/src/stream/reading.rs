//! How a stream is to be read, and what was read.

use loom_format::TextError;
use schemars::JsonSchema;

use crate::named_enum::named_enum;
use crate::operators::Stream;

pub(super) type Result<T, E = TextError> = std::result::Result<T, E>;

/// How the signal says that its stream is to be read.
#[derive(Debug, Default, JsonSchema)]
pub struct Binding {
    /// A column's name, or its number counted from 1.
    #[schemars(rename = "stream_key", extend("type" = ["string", "integer"]))]
    pub key: Option<String>,
    #[schemars(with = "Decimal")]
    pub decimal: Option<Decimal>,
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
    /// Each choice that was made in reading and that the author should be able to see.
    pub(crate) remarks: Vec<String>,
}
