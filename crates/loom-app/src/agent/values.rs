//! From the arguments of a message, as flags or as JSON, to typed values.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Command};
use loom_format::Mode;
use serde::de::{Deserialize, Deserializer, Error};

pub fn some_words(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|words| !words.is_empty()).ok_or("say why, in a few words")
}

/// A parser that forgives other spellings, with the values for a shell to offer.
#[derive(Clone)]
pub struct Offering<T>(pub fn(&str) -> Result<T, &'static str>, pub [&'static str; 2]);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Offering<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        self.0.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.1.into_iter().map(PossibleValue::new)))
    }
}

pub fn mode() -> Offering<Mode> {
    Offering(
        |text| Mode::parse(text).ok_or("write course-maintenance or direction-change"),
        [Mode::CourseMaintenance, Mode::DirectionChange].map(Mode::as_str),
    )
}

/// For `deserialize_with`. The error has its remedy on a line of its own.
pub fn optional_mode<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Mode>, D::Error> {
    let refusal = "that is not a mode\nhelp: give course-maintenance or direction-change";
    let mode = Mode::parse(&String::deserialize(from)?);
    mode.map(Some).ok_or_else(|| Error::custom(refusal))
}
