//! The limits that YAML must meet before it is parsed.
//!
//! The parser takes quadratic time on deep nesting and multiplies aliases, and it offers no way to
//! stop early. So a text that might pass a limit is first run through the same library's event
//! stream, which does neither.

use std::mem::MaybeUninit;

use libyaml_rs as libyaml;

use super::TextError;

pub(super) const MOST_LEVELS: usize = 32;
const MOST_ALIASES: usize = 32;

pub(super) fn too_deep(line: Option<usize>) -> TextError {
    let message = format!("more than {MOST_LEVELS} levels of nesting");
    TextError::new(line, message, "flatten the value, or move it to an attachment").past_limit()
}

/// Refuses a text with too many levels or aliases. Syntax errors are left to the parser.
pub(super) fn check(text: &str) -> Result<(), TextError> {
    let bytes = text.as_bytes();
    if memchr::memchr3_iter(b'[', b'{', b'*', bytes).nth(MOST_LEVELS - 1).is_none() {
        return Ok(());
    }
    let (mut depth, mut aliases) = (0, 0);
    each_event(bytes, |kind, line| {
        match kind {
            libyaml::YAML_SEQUENCE_START_EVENT | libyaml::YAML_MAPPING_START_EVENT => depth += 1,
            libyaml::YAML_SEQUENCE_END_EVENT | libyaml::YAML_MAPPING_END_EVENT => depth -= 1,
            libyaml::YAML_ALIAS_EVENT => aliases += 1,
            _ => {}
        }
        if depth > MOST_LEVELS {
            return Err(too_deep(Some(line)));
        }
        if aliases > MOST_ALIASES {
            let message = format!("more than {MOST_ALIASES} aliases");
            return Err(TextError::new(Some(line), message, "write the values out").past_limit());
        }
        Ok(())
    })
}

/// Whether a text uses an alias, or nests too deeply to tell.
pub fn has_alias(text: &str) -> bool {
    let refuse = |kind, _| match kind {
        libyaml::YAML_ALIAS_EVENT => Err(TextError::new(None, "", "")),
        _ => Ok(()),
    };
    text.contains('*') && (check(text).is_err() || each_event(text.as_bytes(), refuse).is_err())
}

/// Calls `visit` with each event's kind and line, up to the end or the first syntax error.
fn each_event(
    bytes: &[u8],
    mut visit: impl FnMut(libyaml::yaml_event_type_t, usize) -> Result<(), TextError>,
) -> Result<(), TextError> {
    let mut parser = MaybeUninit::<libyaml::yaml_parser_t>::uninit();
    let mut event = MaybeUninit::<libyaml::yaml_event_t>::uninit();
    let (parser, event) = (parser.as_mut_ptr(), event.as_mut_ptr());
    let mut outcome = Ok(());
    // SAFETY: the parser is initialized before use, stays in place, and is deleted once, while
    // `bytes` is still borrowed. An event is read only after a parse that succeeded.
    unsafe {
        if libyaml::yaml_parser_initialize(parser).fail {
            return outcome;
        }
        libyaml::yaml_parser_set_encoding(parser, libyaml::YAML_UTF8_ENCODING);
        libyaml::yaml_parser_set_input_string(parser, bytes.as_ptr(), bytes.len() as u64);
        while outcome.is_ok() && libyaml::yaml_parser_parse(parser, event).ok {
            let (kind, mark) = ((*event).type_, (*event).start_mark);
            libyaml::yaml_event_delete(event);
            if kind == libyaml::YAML_STREAM_END_EVENT {
                break;
            }
            outcome = visit(kind, mark.line as usize + 1);
        }
        libyaml::yaml_parser_delete(parser);
    }
    outcome
}
