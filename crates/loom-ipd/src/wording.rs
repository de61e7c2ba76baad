//! The small pieces that messages are made of.
//!
//! In every message the user's text stands between backticks. That is how the guardian tells it
//! from the engine's own words, and how the Markdown report keeps it from becoming markup.

use loom_format::path;
use loom_format::text::{clip, nearest, visible};

const MOST_LISTED: usize = 12;

pub(super) fn quote(text: &str) -> String {
    match text {
        "" => "an empty text".into(),
        _ => format!("`{}`", visible(&clip(text, 120)).replace('`', "'")),
    }
}

/// The first few items, and how many more there are.
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub(super) fn quoted_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    list(items.into_iter().map(|it| quote(it.as_ref())))
}

/// The remedy for a word that is none of `choices`.
pub(super) fn choose(word: &str, choices: &[&str]) -> String {
    match nearest(word, choices.iter().copied()) {
        Some(choice) => format!("write `{choice}`"),
        None => format!("use one of {}", quoted_list(choices)),
    }
}

/// A number for people to read: about six significant digits.
pub(super) fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    match value.abs() {
        0.0 => "0".into(),
        1e-4..1e5 => rounded.to_string(),
        1e5..1e15 => format!("{value:.0}"),
        _ => format!("{rounded:e}"),
    }
}

/// A file name's ending, in lower case.
pub(super) fn extension(name: &str) -> String {
    path::name(name).rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default()
}
