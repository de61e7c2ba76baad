//! A YAML text as the library's events, read once and within the limits.
//!
//! The parser takes quadratic time on deep nesting, so it is stopped at the first event past a limit.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ops::Range;

use foldhash::HashMap;
use libyaml_rs as libyaml;

use super::TextError;

pub(super) const MOST_LEVELS: usize = 32;
const MOST_ALIASES: usize = 32;

pub(super) fn too_deep(line: Option<usize>) -> TextError {
    let message = format!("more than {MOST_LEVELS} levels of nesting");
    TextError::new(line, message, "flatten the value, or move it to an attachment").past_limit()
}

pub(super) fn malformed(line: Option<usize>, cause: impl Into<String>) -> TextError {
    TextError::new(line, cause, "write `key: value`, and put odd values in double quotes")
}

pub(super) const TAGS: [&str; 4] = ["null", "bool", "int", "float"];

/// A long list has millions, so each is small.
pub(super) enum Event {
    /// Where its text is in [`Events::scalars`], and what decides its type.
    Scalar(Range<u32>, Typing),
    /// The index of the event that has its anchor, if one has.
    Alias(Option<u32>),
    List,
    Map,
    /// The end of a list, a map or a document.
    End,
}

#[derive(Clone, Copy)]
pub(super) enum Typing {
    /// It has no quotes, so its spelling decides.
    Plain,
    Text,
    /// With one of [`TAGS`].
    Tagged(u8),
}

#[derive(Default)]
pub(super) struct Events {
    /// Each with its line, as the parser counts them.
    pub(super) list: Vec<(Event, u32)>,
    /// The texts of all the scalars, end to end.
    pub(super) scalars: String,
    /// Why the events end before the text does.
    pub(super) syntax_error: Option<TextError>,
    anchors: HashMap<Vec<u8>, u32>,
    depth: usize,
    pub(super) aliases: usize,
}

impl Events {
    pub(super) fn text(&self, place: &Range<u32>) -> &str {
        &self.scalars[place.start as usize..place.end as usize]
    }

    /// The error says which limit the text is past.
    pub(super) fn read(text: &str) -> Result<Self, TextError> {
        let (list, scalars) = (Vec::with_capacity(24), String::with_capacity(text.len()));
        let mut events = Self { list, scalars, ..Self::default() };
        let mut parser = MaybeUninit::<libyaml::yaml_parser_t>::uninit();
        let mut event = MaybeUninit::<libyaml::yaml_event_t>::uninit();
        let (parser, event) = (parser.as_mut_ptr(), event.as_mut_ptr());
        let (mut outcome, mut is_over) = (Ok(()), false);
        // SAFETY: the parser is initialized before use, stays in place, and is deleted once, while
        // `text` is still borrowed. An event is read only after a parse that succeeded.
        unsafe {
            assert!(libyaml::yaml_parser_initialize(parser).ok, "out of memory");
            libyaml::yaml_parser_set_encoding(parser, libyaml::YAML_UTF8_ENCODING);
            libyaml::yaml_parser_set_input_string(parser, text.as_ptr(), text.len() as u64);
            while outcome.is_ok() && !is_over {
                if libyaml::yaml_parser_parse(parser, event).fail {
                    events.syntax_error = Some(syntax_error(&*parser));
                    break;
                }
                is_over = (*event).type_ == libyaml::YAML_STREAM_END_EVENT;
                outcome = events.add(&*event);
                libyaml::yaml_event_delete(event);
            }
            libyaml::yaml_parser_delete(parser);
        }
        outcome.map(|()| events)
    }

    /// # Safety
    /// The parser has filled in `raw`, and it is not deleted yet.
    unsafe fn add(&mut self, raw: &libyaml::yaml_event_t) -> Result<(), TextError> {
        let line = raw.start_mark.line as usize + 1;
        // SAFETY: each arm reads the part of the union that the event's type says is set.
        let (event, anchor) = unsafe {
            match raw.type_ {
                libyaml::YAML_SCALAR_EVENT => {
                    let (scalar, start) = (raw.data.scalar, self.scalars.len());
                    let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                    self.scalars += str::from_utf8(bytes).unwrap_or_default();
                    let is_plain = scalar.style == libyaml::YAML_PLAIN_SCALAR_STYLE;
                    let typing = typing(c_text(scalar.tag.cast()), is_plain);
                    (
                        Event::Scalar(start as u32..self.scalars.len() as u32, typing),
                        c_text(scalar.anchor.cast()),
                    )
                }
                libyaml::YAML_ALIAS_EVENT => {
                    let name = c_text(raw.data.alias.anchor.cast()).unwrap_or_default();
                    (Event::Alias(self.anchors.get(name).copied()), None)
                }
                libyaml::YAML_SEQUENCE_START_EVENT => {
                    (Event::List, c_text(raw.data.sequence_start.anchor.cast()))
                }
                libyaml::YAML_MAPPING_START_EVENT => {
                    (Event::Map, c_text(raw.data.mapping_start.anchor.cast()))
                }
                libyaml::YAML_SEQUENCE_END_EVENT
                | libyaml::YAML_MAPPING_END_EVENT
                | libyaml::YAML_DOCUMENT_END_EVENT => (Event::End, None),
                _ => return Ok(()),
            }
        };
        match event {
            Event::List | Event::Map => self.depth += 1,
            Event::End => self.depth = self.depth.saturating_sub(1),
            Event::Alias(_) => self.aliases += 1,
            Event::Scalar(..) => {}
        }
        if self.depth > MOST_LEVELS {
            return Err(too_deep(Some(line)));
        }
        if self.aliases > MOST_ALIASES {
            let message = format!("more than {MOST_ALIASES} aliases");
            return Err(TextError::new(Some(line), message, "write the values out").past_limit());
        }
        if let Some(name) = anchor {
            self.anchors.insert(name.to_vec(), self.list.len() as u32);
        }
        self.list.push((event, line as u32));
        Ok(())
    }
}

/// A local tag such as `!mine` changes nothing.
fn typing(tag: Option<&[u8]>, is_plain: bool) -> Typing {
    let Some(tag) = tag.filter(|tag| !tag.starts_with(b"!")) else {
        return if is_plain { Typing::Plain } else { Typing::Text };
    };
    let name = tag.strip_prefix(b"tag:yaml.org,2002:");
    let own = TAGS.iter().position(|it| name == Some(it.as_bytes()));
    own.map_or(Typing::Text, |it| Typing::Tagged(it as u8))
}

fn syntax_error(parser: &libyaml::yaml_parser_t) -> TextError {
    // SAFETY: both are null, or point to constants of the library.
    let [problem, context] = [parser.problem, parser.context]
        .map(|text| unsafe { c_text(text.cast()) }.map(String::from_utf8_lossy));
    let (mut cause, mark) = (problem.unwrap_or_default().into_owned(), parser.problem_mark);
    // The line alone says little of an error that has no place of its own.
    if (mark.line, mark.column) == (0, 0) {
        let offset = parser.problem_offset;
        cause.extend((offset > 0).then(|| format!(" at position {offset}")));
        cause.extend(context.map(|context| format!(", {context}")));
    }
    malformed(Some(mark.line as usize + 1), cause)
}

/// # Safety
/// `text` is null, or a C string that lives for `'a`.
unsafe fn c_text<'a>(text: *const c_char) -> Option<&'a [u8]> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}
