//! YAML and JSON documents as one kind of tree, read within the limits and with no repeated key.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use serde_json::{Map, Value};

use super::yaml::repeated;
pub use super::yaml::{has_alias, yaml_as_text, yaml_entries};
use super::yaml_events::{MOST_LEVELS, too_deep};
use super::{TextError, clip};

/// Parses JSON.
pub fn json(text: &str) -> Result<Value, TextError> {
    let refusal = Cell::new(None);
    let mut reader = serde_json::Deserializer::from_str(text);
    let tree = Tree { refusal: &refusal, depth: 0 }.deserialize(&mut reader);
    tree.and_then(|tree| reader.end().map(|()| tree)).map_err(|error| {
        let (line, message) = (Some(error.line()), error.to_string());
        let cause = clip(message.split(" at line ").next().unwrap_or_default(), 200);
        let help = "mend the JSON: double quotes, no comments, no comma before `]` or `}`";
        TextError { line, ..refusal.take().unwrap_or_else(|| TextError::new(None, cause, help)) }
    })
}

/// No frontmatter has room for a list this long.
const PACKED_FROM: usize = 50_000;
const PACKED: char = '\0';

/// Adds to a list. A record in a tree takes ten times the memory of its text, so far into a long list it stays text.
pub(super) fn push(list: &mut Vec<Value>, item: Value) {
    let is_packed = list.len() >= PACKED_FROM && (item.is_object() || item.is_array());
    list.push(if is_packed {
        String::from(format!("{PACKED}{item}").as_str()).into()
    } else {
        item
    });
}

/// An item of a list that may be long.
pub fn unpacked(item: &Value) -> Cow<'_, Value> {
    let packed = item.as_str().and_then(|it| serde_json::from_str(it.strip_prefix(PACKED)?).ok());
    packed.map_or(Cow::Borrowed(item), Cow::Owned)
}

#[derive(Clone, Copy)]
struct Tree<'a> {
    /// Why the parse stopped, if loom stopped it.
    refusal: &'a Cell<Option<TextError>>,
    depth: usize,
}

impl Tree<'_> {
    fn refuse<E: de::Error>(self, error: TextError) -> E {
        self.refusal.set(Some(error));
        E::custom("refused")
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MOST_LEVELS {
            return Err(self.refuse(too_deep(None)));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($kind:ty))*) => {$(
        fn $visit<E: de::Error>(self, value: $kind) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    scalars! { visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str) }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(inner)? {
            push(&mut items, item);
        }
        Ok(items.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut entries = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(self.refuse(repeated(&key, None)));
            }
            entries.insert(key, source.next_value_seed(inner)?);
        }
        Ok(entries.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{yaml_as_text as yaml, *};

    #[test]
    fn scalars_keep_their_spelling() {
        let tree = yaml_as_text("a: 1.10\nb: [0x10, True, ~]\nc: {d: !tag 1e3}\n").unwrap();
        assert_eq!(tree, json!({"a": "1.10", "b": ["0x10", "True", null], "c": {"d": "1e3"}}));
    }

    #[test]
    fn anchors_tags_and_nulls_mean_what_yaml_says() {
        let text = "a: &x [1]\nb: *x\nc: ['null', !!str ~, !mine null, .nan, !!int '7', .Inf]\nd:";
        let c = json!(["null", "~", null, null, "7", ".inf"]);
        assert_eq!(yaml(text).unwrap(), json!({"a": ["1"], "b": ["1"], "c": c, "d": null}));
        for (text, line, cause) in [
            ("a: 1\nb: *x", Some(2), "unknown anchor"),
            ("a: 1\nb: !!int x", Some(2), "expected an integer"),
            ("a: 1\nb: {{x}}", Some(2), "expected a plain key"),
            ("a: &x [*x]", Some(1), "levels of nesting"),
            ("a: 1\n---\nb: 2", None, "more than one document"),
        ] {
            let error = yaml(text).unwrap_err();
            assert!(error.line == line && error.message.contains(cause), "{text}: {error:?}");
        }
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
    fn aliases_stop_at_the_limit_and_a_few_cannot_multiply_a_text() {
        let aliased = |count: usize| format!("a: &a x\nb: [{}]", "*a, ".repeat(count));
        assert!(yaml(&aliased(32)).is_ok());
        assert!(yaml(&aliased(33)).unwrap_err().too_large);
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
