//! Class D over time: the session anchor, and how an author stands after each signal.
//!
//! Nothing is stored. An author's standing is folded from their signals, so every clone agrees.

use std::sync::LazyLock;

use loom_format::{TextError, text};
use regex::Regex;

use super::document::Syntax;
use super::drift_log::Entry;
use super::signal::{self, ANCHOR, Anchor};
use super::wording::quote;

/// What one signal does about the anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchoring {
    Silent,
    Right,
    /// Another text, or a handoff package with none.
    Wrong,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Standing {
    #[default]
    Clear,
    /// The author's last signal drew a WARN.
    Warned,
    /// Two in a row did. Nothing of the author's runs until one signal carries the anchor.
    Reset,
}

pub(super) fn is_anchor(text: &str) -> bool {
    let unspaced = |text: &str| text.split_whitespace().collect::<String>();
    unspaced(text) == unspaced(ANCHOR)
}

impl Anchoring {
    /// A file with errors of form never reaches the guardian, and counts as silent.
    pub fn of_file(name: &str, bytes: &[u8]) -> Self {
        static KEYS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("(?i-u)anchor|handoff").expect("a fixed pattern"));
        let Ok(text) = text::decode(bytes) else { return Self::Silent };
        let syntax = Syntax::of(name, bytes).filter(|_| KEYS.is_match(&text));
        let signal = syntax.and_then(|syntax| signal::read(syntax, &text).ok());
        signal.map_or(Self::Silent, |signal| Self::of(&signal.anchor))
    }

    pub(super) fn of(anchor: &Anchor) -> Self {
        match anchor {
            Anchor::NotNeeded => Self::Silent,
            Anchor::Given { text, .. } if is_anchor(text) => Self::Right,
            _ => Self::Wrong,
        }
    }
}

impl Standing {
    pub fn after(self, signal: Anchoring) -> Self {
        match (self, signal) {
            (_, Anchoring::Right) | (Self::Clear | Self::Warned, Anchoring::Silent) => Self::Clear,
            (Self::Clear, Anchoring::Wrong) => Self::Warned,
            _ => Self::Reset,
        }
    }
}

/// The drift log's entries for a signal that may not run, and what it needs.
pub(super) fn rejection(anchor: &Anchor, before: Standing) -> Option<(Vec<Entry>, TextError)> {
    let after = before.after(Anchoring::of(anchor));
    let (line, warning) = match anchor {
        _ if after == Standing::Clear => return None,
        Anchor::NotNeeded => (None, None),
        Anchor::Given { text, line } => (*line, Some(format!("{} is not the anchor", quote(text)))),
        Anchor::Missing => (None, Some("the handoff package has no `session_anchor`".to_owned())),
    };
    let reset = (after == Standing::Reset)
        .then(|| format!("after two WARNs in a row, the author must re-anchor with `{ANCHOR}`"));
    let entry = |signal| move |message| Entry { signal, rule: "session_anchor", message };
    let entries =
        Vec::from_iter(warning.map(entry("WARN")).into_iter().chain(reset.map(entry("RESET"))));
    let help = format!("set `session_anchor` to `{ANCHOR}`");
    let error = TextError::new(line, &entries[0].message, help);
    Some((entries, error))
}
