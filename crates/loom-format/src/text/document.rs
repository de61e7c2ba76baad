//! YAML and JSON documents as one kind of tree, read within the limits and with no repeated key.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, VariantAccess, Visitor};
use serde_json::{Map, Value};

pub use super::yaml_limits::has_alias;
use super::yaml_limits::{self, MOST_LEVELS};
use super::{TextError, clip};

/// Parses JSON.
pub fn json(text: &str) -> Result<Value, TextError> {
    let state = State::for_text(text);
    let mut reader = serde_json::Deserializer::from_str(text);
    Tree { state: &state, depth: 0 }
        .deserialize(&mut reader)
        .and_then(|tree| reader.end().map(|()| tree))
        .map_err(|error| {
            let help = "mend the JSON: double quotes, no comments, no comma before `]` or `}`";
            state.explain(Some(error.line()), &error, help)
        })
}

/// Parses YAML. `.nan` becomes null, `.inf` stays text, and tags are dropped.
pub fn yaml(text: &str) -> Result<Value, TextError> {
    let in_file = |error: TextError| TextError {
        line: error.line.map(|line| file_line(text, line)),
        ..error
    };
    yaml_limits::check(text).map_err(in_file)?;
    let state = State::for_text(text);
    let tree = Tree { state: &state, depth: 0 };
    tree.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
        let line = error.location().map(|at| file_line(text, at.line()));
        let tabbed = |line: usize| {
            let source = text.lines().nth(line - 1).unwrap_or_default();
            source.trim_start_matches(' ').starts_with('\t')
        };
        if line.is_some_and(tabbed) {
            return TextError::new(line, "a tab indents this line", "indent YAML with spaces");
        }
        state.explain(line, &error, "write `key: value`, and put odd values in double quotes")
    })
}

/// Parses YAML with every number and boolean kept as it was typed: `007` and `1.10` stay text.
pub fn yaml_as_text(text: &str) -> Result<Value, TextError> {
    let typed = yaml(text)?;
    if !has_typed_scalar(&typed) {
        return Ok(typed);
    }
    Spelling(&typed).deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
        let line = error.location().map(|at| file_line(text, at.line()));
        TextError::new(line, cause(&error), "put the value in double quotes")
    })
}

/// A line of the parser's as an editor counts it. To YAML, three more characters end a line.
fn file_line(text: &str, line: usize) -> usize {
    let ends = text.matches(['\n', '\u{85}', '\u{2028}', '\u{2029}']);
    line - ends.take(line.saturating_sub(1)).filter(|end| *end != "\n").count()
}

fn has_typed_scalar(value: &Value) -> bool {
    match value {
        Value::Bool(_) | Value::Number(_) => true,
        Value::Array(items) => items.iter().any(has_typed_scalar),
        Value::Object(entries) => entries.values().any(has_typed_scalar),
        Value::Null | Value::String(_) => false,
    }
}

/// A parser's message without the position that it appends.
fn cause(error: &dyn fmt::Display) -> String {
    let message = error.to_string();
    clip(message.split(" at line ").next().unwrap_or_default(), 200).into_owned()
}

/// What one parse may still spend, and why it stopped if loom stopped it.
struct State {
    bytes_left: Cell<usize>,
    refusal: Cell<Option<TextError>>,
}

impl State {
    /// Even a few aliases can multiply a text, so the tree may be only so much larger than it.
    fn for_text(text: &str) -> Self {
        Self { bytes_left: Cell::new(text.len() * 4 + (1 << 18)), refusal: Cell::new(None) }
    }

    fn refuse<E: de::Error>(&self, error: TextError) -> E {
        self.refusal.set(Some(error));
        E::custom("refused")
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let left = self.bytes_left.get().checked_sub(bytes).ok_or_else(|| {
            let error =
                TextError::new(None, "aliases expand to too much data", "write the values out");
            self.refuse(error.past_limit())
        })?;
        self.bytes_left.set(left);
        Ok(())
    }

    fn explain(&self, line: Option<usize>, error: &dyn fmt::Display, help: &str) -> TextError {
        match self.refusal.take() {
            Some(refusal) => TextError { line, ..refusal },
            None => TextError::new(line, cause(error), help),
        }
    }
}

#[derive(Clone, Copy)]
struct Tree<'a> {
    state: &'a State,
    depth: usize,
}

impl Tree<'_> {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MOST_LEVELS {
            return Err(self.state.refuse(yaml_limits::too_deep(None)));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        self.state.spend(1)?;
        reader.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($kind:ty) => $make:expr;)*) => {$(
        fn $visit<E: de::Error>(self, value: $kind) -> Result<Value, E> {
            Ok($make(value))
        }
    )*};
}

fn float(value: f64) -> Value {
    match value {
        f64::INFINITY => ".inf".into(),
        f64::NEG_INFINITY => "-.inf".into(),
        _ => value.into(),
    }
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    scalars! {
        visit_bool(bool) => Value::from;
        visit_i64(i64) => Value::from;
        visit_u64(u64) => Value::from;
        visit_i128(i128) => |value| float(value as f64);
        visit_u128(u128) => |value| float(value as f64);
        visit_f64(f64) => float;
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.state.spend(value.len())?;
        Ok(value.into())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut entries = Map::new();
        while let Some(key) = source.next_key_seed(Key { state: self.state, seen: &entries })? {
            entries.insert(key, source.next_value_seed(inner)?);
        }
        Ok(entries.into())
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}

/// A key that its map does not have yet. It is refused as it is read, so the line is its own.
struct Key<'a> {
    state: &'a State,
    seen: &'a Map<String, Value>,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<String, D::Error> {
        reader.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a plain key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.state.spend(key.len())?;
        if self.seen.contains_key(key) {
            let message = format!("the key `{}` is repeated", clip(key, 60));
            return Err(self.state.refuse(TextError::new(None, message, "keep one of the two")));
        }
        Ok(key.to_owned())
    }
}

/// A second reading of a tree whose shape is known, taking scalars as they were spelled.
struct Spelling<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Bool(_) | Value::Number(_) => reader.deserialize_str(self),
            Value::Array(_) => reader.deserialize_seq(self),
            Value::Object(_) => reader.deserialize_map(self),
            same => reader.deserialize_ignored_any(de::IgnoredAny).map(|_| same.clone()),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the value of the first reading")
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        for shape in self.0.as_array().into_iter().flatten() {
            items.extend(source.next_element_seed(Spelling(shape))?);
        }
        Ok(items.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            let value = source.next_value_seed(Spelling(&self.0[&key]))?;
            entries.insert(key, value);
        }
        Ok(entries.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_keep_their_spelling() {
        let tree = yaml_as_text("a: 1.10\nb: [0x10, True, ~]\nc: {d: !tag 1e3}\n").unwrap();
        assert_eq!(tree, json!({"a": "1.10", "b": ["0x10", "True", null], "c": {"d": "1e3"}}));
    }

    #[test]
    fn a_repeated_key_is_named_with_its_line() {
        for error in [yaml("a: 1\nb: 2\na: 3\n"), json("{\"a\": 1,\n\"b\": 2,\n\"a\": 3}")] {
            let error = error.unwrap_err();
            assert_eq!((error.line, error.message.as_str()), (Some(3), "the key `a` is repeated"));
        }
    }

    #[test]
    fn nesting_stops_at_the_limit() {
        let nested = |levels: usize| "[".repeat(levels) + &"]".repeat(levels);
        assert!(yaml(&nested(32)).is_ok() && json(&nested(32)).is_ok());
        assert!(yaml(&nested(33)).unwrap_err().too_large);
        assert!(json(&nested(33)).unwrap_err().too_large);
        assert!(yaml(&"[".repeat(60_000)).unwrap_err().too_large);
        assert!(yaml(&("- ".repeat(33) + "x")).unwrap_err().too_large);
    }

    #[test]
    fn brackets_and_stars_in_text_count_for_nothing() {
        assert!(yaml(&format!("a: \"{}\"\nb: x{0}", "[ *y".repeat(50))).is_ok());
    }

    #[test]
    fn aliases_stop_at_the_limit() {
        let aliased = |count: usize| format!("a: &a x\nb: [{}]", "*a, ".repeat(count));
        assert!(yaml(&aliased(32)).is_ok());
        assert!(yaml(&aliased(33)).unwrap_err().too_large);
    }

    #[test]
    fn a_few_aliases_cannot_multiply_a_text() {
        let mut text = format!("k0: &k0 [{}]\n", "x, ".repeat(5000));
        for level in 1..16 {
            text += &format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1);
        }
        assert!(yaml(&text).unwrap_err().too_large);
    }

    #[test]
    fn only_a_newline_ends_a_line() {
        for mistake in ["a: 2", "b: @", &format!("b: {}", "[".repeat(40))] {
            let text = format!("a: \"\u{85}\u{2028}\u{2029}\"\n{mistake}\n");
            assert_eq!(yaml(&text).unwrap_err().line, Some(2), "{mistake}");
        }
    }
}
