//! Class D: the session anchor, and the screen on what the engine itself words.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::interpretation::Interpretation;
use super::signal::Anchor;
use super::wording::quote;
use crate::text::Flaw;

const ANCHOR: &str = "rtt=1 | ipd=12 | drift=off";

/// The kinds of prohibited content, each with the words that give it away.
const PROHIBITED: [(&str, &str); 5] = [
    ("causal language", "caused by|causes|due to|because|leads to|results in|driven by"),
    ("a domain label", "proteins?|markets?|neurons?"),
    ("an interpretive adjective", "abnormal|(?:un)?healthy|optimal|anomalous|good|bad"),
    ("a prediction", "will|likely to|trends? towards?|going to"),
    ("overstated confidence", "certainly|definitely|undoubtedly|guaranteed|proves?"),
];

static SCREENS: LazyLock<[(&str, Regex); 5]> = LazyLock::new(|| {
    let whole = |words| Regex::new(&format!(r"(?i)\b(?:{words})\b")).expect("a fixed pattern");
    PROHIBITED.map(|(kind, words)| (kind, whole(words)))
});

/// One line of the drift log.
#[derive(Debug, Serialize)]
pub(super) struct Entry {
    /// `WARN` or `HALT`.
    pub(super) signal: &'static str,
    /// `session_anchor`, `invariant`, `output_contract` or `prohibited_content`.
    pub(super) rule: &'static str,
    pub(super) message: String,
}

impl Entry {
    pub(super) fn halt(rule: &'static str, message: String) -> Self {
        Self { signal: "HALT", rule, message }
    }
}

/// Rejects a signal with a wrong anchor, and a handoff package with none.
pub(super) fn check_anchor(anchor: &Anchor) -> Option<(Entry, Flaw)> {
    let unspaced = |text: &str| text.split_whitespace().collect::<String>();
    let (line, message) = match anchor {
        Anchor::NotNeeded => return None,
        Anchor::Given { text, .. } if unspaced(text) == unspaced(ANCHOR) => return None,
        Anchor::Given { text, line } => (*line, format!("{} is not the anchor", quote(text))),
        Anchor::Missing => (None, "the handoff package has no `session_anchor`".to_owned()),
    };
    let flaw = Flaw::new(line, &message, format!("set `session_anchor` to `{ANCHOR}`"));
    Some((Entry { signal: "WARN", rule: "session_anchor", message }, flaw))
}

/// Screens the sentences of a result. Echoed envelope text and symbols are the user's.
pub(super) fn screen(result: &Interpretation) -> Option<Entry> {
    let details = result.invariants.iter().map(|check| &check.detail);
    let remedies = result.suppressed.iter().map(|suppression| &suppression.remedy);
    let sentences = [&result.summary].into_iter().chain(&result.remarks);
    let kind = sentences.chain(details).chain(remedies).find_map(|text| prohibited(text))?;
    Some(Entry::halt("prohibited_content", format!("the engine's own wording holds {kind}")))
}

/// The kind of prohibited content in the parts of `text` that are not between backticks.
pub(super) fn prohibited(text: &str) -> Option<&'static str> {
    let holds = |screen: &Regex| text.split('`').step_by(2).any(|own| screen.is_match(own));
    SCREENS.iter().find(|(_, screen)| holds(screen)).map(|(kind, _)| *kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_words_are_screened_and_quoted_ones_are_not() {
        for (text, expected) in [
            ("a step Due To load", Some("causal language")),
            ("period 7, as in a market", Some("a domain label")),
            ("an abnormal segment", Some("an interpretive adjective")),
            ("`x` will repeat", Some("a prediction")),
            ("definitely periodic", Some("overstated confidence")),
            ("the column `market will fall because` is read", None),
            ("goodwill, period 12", None),
        ] {
            assert_eq!(prohibited(text), expected, "{text}");
        }
    }
}
