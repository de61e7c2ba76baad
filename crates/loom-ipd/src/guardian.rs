//! Class D: the screen on what the engine itself words.

use std::sync::LazyLock;

use regex::Regex;

use super::drift_log::Entry;
use super::interpretation::Interpretation;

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

/// Screens the sentences of a result. Echoed envelope text and symbols are the user's.
pub(super) fn screen(result: &Interpretation) -> Option<Entry> {
    if let Some(entry) =
        result.members().into_iter().flatten().filter(|it| it.requests.is_empty()).find_map(screen)
    {
        return Some(entry);
    }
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
