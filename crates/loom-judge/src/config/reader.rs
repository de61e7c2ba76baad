//! Hands `loom.yaml` to serde in the loose forms that people write, and gives each error its line.
//!
//! - A key or a word may be in any case, with `-`, `_` or a space. An unknown key is refused.
//! - One value stands for a list of one, and nothing for an empty section.
//! - An enum with a variant `Keys` is chosen by the shape of the value: `Text`, `List` or `Keys`.

use std::cell::Cell;
use std::fmt::Display;

use loom_format::TextError;
use loom_format::text::{clip, keyword, nearest};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::Value;

/// At the start of a cause, this stands for the key whose value is refused.
pub(super) const KEY: &str = "{key}";
const BEFORE_HELP: &str = "\nhelp: ";

/// A cause and its remedy as one text, which is all that serde lets a type say of an error.
pub(super) fn refusal(cause: impl Display, help: impl Display) -> String {
    format!("{cause}{BEFORE_HELP}{help}")
}

/// For `deserialize_with`: a key that has no value is `Some` too.
pub(super) fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub(super) struct Error(TextError);

impl de::Error for Error {
    fn custom<T: Display>(refusal: T) -> Self {
        let refusal = refusal.to_string();
        let (cause, help) = refusal.rsplit_once(BEFORE_HELP).unwrap_or((&refusal, ""));
        Self(TextError::new(None, cause, help))
    }
}

/// A value with the key and line that an error should name.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    source: &'a str,
    key: &'a str,
    line: usize,
    value: &'a Value,
}

impl<'a> Node<'a> {
    pub(super) fn top(file_name: &'a str, source: &'a str, tree: &'a Value) -> Self {
        Self { source, key: file_name, line: 1, value: tree }
    }

    pub(super) fn read<T: DeserializeOwned>(self) -> Result<T, TextError> {
        T::deserialize(self).map_err(|error| error.0)
    }

    /// For `map_err`: puts a [`refusal`] on the line of one of this node's keys.
    pub(super) fn blame(self, key: &'a str) -> impl Fn(String) -> TextError {
        move |refusal| {
            let child = self.children().into_iter().flatten().find(|it| keyword(it.key) == key);
            child.unwrap_or(self).locate(de::Error::custom(refusal)).0
        }
    }

    /// Gives an error this node's key and line, unless a node inside it already has.
    fn locate(self, Error(mut error): Error) -> Error {
        error.line.get_or_insert(self.line);
        if let Some(rest) = error.message.strip_prefix(KEY) {
            error.message = format!("`{}`{rest}", self.key);
        }
        Error(error)
    }

    fn refuse(self, cause: String, help: impl Into<String>) -> Error {
        self.locate(Error(TextError::new(None, cause, help)))
    }

    fn text(self) -> Result<&'a str, Error> {
        let refuse = || self.refuse(format!("{KEY} should be one value"), "put it in quotes");
        self.value.as_str().map(str::trim).ok_or_else(refuse)
    }

    /// The one of the known keys or words that `word` spells.
    fn spelled(self, what: &str, word: &str, known: &[&'a str]) -> Result<&'a str, Error> {
        known.iter().copied().find(|known| keyword(known) == keyword(word)).ok_or_else(|| {
            let help = match nearest(word, known.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("use one of: {}", known.join(", ")),
            };
            self.refuse(format!("unknown {what} `{}`", clip(word, 60)), help)
        })
    }

    fn children(self) -> Result<Vec<Self>, Error> {
        let child = |(key, value): (&'a String, &'a Value)| {
            let mut lines = self.source.lines().enumerate().skip(self.line - 1);
            let has_key = |line: &str| line.split('#').next().is_some_and(|it| it.contains(&**key));
            let line = lines.find(|(_, line)| has_key(line)).map_or(self.line, |(at, _)| at + 1);
            Self { key, line, value, ..self }
        };
        let help = "write one `key: value` on each line";
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(entries) => Ok(entries.iter().map(child).collect()),
            _ => Err(self.refuse(format!("{KEY} should hold keys and values"), help)),
        }
    }

    /// An error belongs to the entry that was being read.
    fn visit<'de, V: Visitor<'de>>(self, entries: Vec<(&str, Self)>, visitor: V) -> Read<'de, V> {
        let current = Cell::new(self);
        let entries = entries.into_iter().inspect(|(_, node)| current.set(*node));
        let read = visitor.visit_map(MapDeserializer::new(entries));
        read.map_err(|error| current.get().locate(error))
    }
}

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, Error>;
type Names = &'static [&'static str];

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        let refuse = |_| self.refuse(format!("{KEY} is not a whole number"), "write digits only");
        visitor.visit_u64(self.text()?.replace('_', "").parse().map_err(refuse)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        let items = self.value.as_array().map_or(std::slice::from_ref(self.value), Vec::as_slice);
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(|value| Self { value, ..self })))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.visit(self.children()?.into_iter().map(|child| (child.key, child)).collect(), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Names, visitor: V) -> Read<'de, V> {
        let mut entries = Vec::new();
        for child in self.children()? {
            let key = child.spelled("key", child.key, keys)?;
            if entries.iter().any(|(earlier, _)| *earlier == key) {
                let cause = format!("the key `{key}` is repeated");
                return Err(child.refuse(cause, "keep one of the two"));
            }
            entries.push((key, child));
        }
        self.visit(entries, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Read<'de, V> {
        if !names.contains(&"Keys") {
            let word = self.spelled("value", self.text()?, names)?;
            return visitor.visit_enum(word.into_deserializer());
        }
        let shape = match self.value {
            Value::String(_) if names.contains(&"Text") => "Text",
            Value::Array(_) if names.contains(&"List") => "List",
            _ => "Keys",
        };
        let variant = MapDeserializer::new([(shape, self)].into_iter());
        visitor.visit_enum(MapAccessDeserializer::new(variant))
    }
}

impl IntoDeserializer<'_, Error> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
