//! Canonical substrate names. A variant spelling would break lineage across models.

use unicode_normalization::UnicodeNormalization;

const CANONICAL: [&str; 7] = [
    "Conditions",
    "Governance",
    "Incident",
    "Human_Resources",
    "Inverted_Economics",
    "Resonance",
    "Framework_Field_Theory",
];
/// The framework's list gives `Resonance` in this form.
const ANNOTATED: &str = "Resonance (RTT-aligned)";

/// The canonical name of which `name` is a misspelling or an abbreviation.
pub(super) fn near_miss<'a>(name: &str, folders: &'a [String]) -> Option<&'a str> {
    let canonical = || CANONICAL.into_iter().chain(folders.iter().map(String::as_str));
    if name == ANNOTATED || canonical().any(|known| known == name) {
        return None;
    }
    let written = letters(name);
    let endings = ["substratemodel", "substrate", "model"];
    let short = endings.iter().find_map(|ending| written.strip_suffix(ending)).unwrap_or(&written);
    let gap = |known| [&written, short].into_iter().filter_map(|it| distance(it, known)).min();
    canonical().filter_map(|known| Some((gap(known)?, known))).min().map(|(_, known)| known)
}

fn letters(name: &str) -> String {
    name.nfkc().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

/// How far `written` is from `known`, if it is near at all.
fn distance(written: &str, known: &str) -> Option<usize> {
    let whole = letters(known);
    let words: Vec<_> = known.split(['_', ' ']).map(letters).collect();
    let initials: String = words.iter().filter_map(|word| word.chars().next()).collect();
    // The first of several words, such as `human`, is a name in its own right.
    let shortest = if words.len() > 1 { words[0].len() + 1 } else { 3 };
    let abbreviates = written.len() >= shortest && whole.starts_with(written)
        || words.len() > 1 && written == initials;
    let reach = match whole.chars().count() {
        0..=4 => 0,
        5..=8 => 1,
        _ => 2,
    };
    let edits = strsim::osa_distance(written, &whole);
    (abbreviates || edits <= reach).then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_and_abbreviations_are_near_misses_and_other_names_are_not() {
        let folders = ["Tides".to_owned(), "Incidents".to_owned()];
        for (name, expected) in [
            ("Conditions", None),
            ("Resonance (RTT-aligned)", None),
            ("Incidents", None),
            ("conditions", Some("Conditions")),
            ("Condtions", Some("Conditions")),
            ("Conditions_Substrate_Model", Some("Conditions")),
            ("Ｉｎｃｉｄｅｎｔ", Some("Incident")),
            ("Gov", Some("Governance")),
            ("HR", Some("Human_Resources")),
            ("Human Resources", Some("Human_Resources")),
            ("Inverted_Econ", Some("Inverted_Economics")),
            ("tide", Some("Tides")),
            ("metadata", None),
            ("accident", None),
            ("conduction", None),
            ("human", None),
            ("model", None),
        ] {
            assert_eq!(near_miss(name, &folders), expected, "{name}");
        }
    }
}
