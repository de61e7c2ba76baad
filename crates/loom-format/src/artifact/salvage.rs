//! What can be made out of a file whose keys cannot be read. It may still be meant to stop something.

use std::sync::LazyLock;

use regex::Regex;

use super::reference::Reference;
use super::role::Intent;

const MOST_NAMES: usize = 100;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// The stamped names and ids anywhere in a text.
pub(super) fn references(text: &str) -> Vec<Reference> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"AXM-K-[0-9a-f-]{20}|(?:[A-Z][A-Z0-9]+-){2,}[A-Z][0-9]{3}(?:-[0-9]{2}){4}-[^\s"'`,;<>()\[\]{}\\|]*[^\s"'`,;<>()\[\]{}\\|.:]"#,
        )
    });
    NAME.find_iter(text)
        .take(MOST_NAMES)
        .map(|it| Reference::to(&crate::text::nfc(it.as_str())))
        .collect()
}

/// The stop that a text seems to say it is.
pub(super) fn intent(text: &str) -> Option<Intent> {
    static SAYS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?i-u)\b(?:(?:kind|type)["' \t]*[:=]["' \t]*([a-z_-]+)|(withdraws)["' \t]*[:=])"#,
        )
    });
    SAYS.captures_iter(text).find_map(|it| Intent::named(it.get(1).or(it.get(2))?.as_str()))
}
