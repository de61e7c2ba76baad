//! Whom and when a rule covers. A wider permission entails the narrower one, so NLI lets it by.

use super::words::{
    AUXILIARIES, CONDITIONS, JOINERS, NEGATIONS, PREPOSITIONS, Sentence, UNIVERSALS, Word,
};
use super::{modality, quantities};

pub const RESTRICTIONS: &str = "only solely sole exclusively exclusive alone restricted reserved";
const EXCEPTIONS: &str = "except unless excluding barring exception exempt exempted";

/// A rule that covers other cases than it did.
pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    exception(old, new)
        .or_else(|| unrestricted(old, new))
        .or_else(|| narrowed(old, new))
        .or_else(|| alternative(old, new))
        .or_else(|| dropped(old, new))
        .or_else(|| unqualified(old, new))
}

fn excepts(s: &Sentence, i: usize) -> bool {
    s.at(i, EXCEPTIONS)
        || s.at(i, "apart aside") && s.at(i + 1, "from")
        || s.at(i, "other") && s.at(i + 1, "than")
        || s.at(i, "save") && s.at(i + 1, "for")
        || s.at(i, "but though although however") && !s.at(i + 1, "also")
}

fn conditions(s: &Sentence, i: usize) -> bool {
    s.at(i, "if") && !s.follows(i, "even")
        || s.at(i, "provided providing") && (s.follows(i, ",") || s.at(i + 1, "that"))
        || s.at(i, "as so") && s.at(i + 1, "long") && s.at(i + 2, "as")
        || s.at(i, "only") && s.at(i + 1, "when while during on in for")
}

/// An exception or a condition that the old sentence did not have.
fn exception(old: &Sentence, new: &Sentence) -> Option<String> {
    let count = |s: &Sentence| (0..s.words.len()).filter(|&i| excepts(s, i)).count();
    let conditional = old.has(CONDITIONS) || old.has(RESTRICTIONS);
    (0..new.words.len()).filter(|&i| excepts(new, i) || conditions(new, i)).find_map(|i| {
        let phrase = new.phrase(i, &[", ; )"]);
        let added = old.lacks(&phrase[1..]).len();
        let all_kept = new.lacks(&old.words).is_empty();
        let is_new = if excepts(new, i) {
            // `Nobody except admins` is another way to say `only admins`.
            let restates = new.has(NEGATIONS)
                && (conditional || !old.has(NEGATIONS) || old.has("without until before"));
            // After `but`, only a denial or a return to the same matter takes something back.
            let takes_back = !new.at(i, "but though although however")
                || all_kept
                    && phrase
                        .iter()
                        .any(|word| word.is("not only") || word.content && old.mentions(word));
            count(new) > count(old) && takes_back && (all_kept || !restates && !conditional)
        } else {
            // With more new words around it, the condition belongs to added detail.
            all_kept && old.lacks(&new.words).len() == old.lacks(phrase).len()
        };
        (is_new && added > 0)
            .then(|| format!("`{}` limits where the rule holds", new.quote(phrase)))
    })
}

/// `Only` is gone, or a permission now goes to all.
fn unrestricted(old: &Sentence, new: &Sentence) -> Option<String> {
    let narrow = [
        RESTRICTIONS,
        NEGATIONS,
        EXCEPTIONS,
        "limited just must require requires required need needs",
    ]
    .iter()
    .any(|list| new.has(list));
    if narrow {
        return None;
    }
    let lost = new.lacks(&old.words);
    if let Some(only) = old.find(RESTRICTIONS).filter(|_| lost.is_empty() || modality::permits(new))
    {
        return Some(format!("`{}` was dropped", only.written));
    }
    let all = new.find(UNIVERSALS).filter(|word| !word.is("each always"))?;
    let widened = modality::permits(old) && !old.has(UNIVERSALS) && !lost.is_empty();
    let replaced = old.lacks(&new.words).len() <= lost.len();
    (widened && replaced).then(|| format!("`{}` widens the permission", all.written))
}

/// `Every change` has become `every large change`, or `every change to the core`.
fn narrowed(old: &Sentence, new: &Sentence) -> Option<String> {
    if !old.has("all every each") || !new.lacks(&old.words).is_empty() {
        return None;
    }
    (0..new.words.len()).filter(|&i| new.at(i, "all every each")).find_map(|i| {
        let whole = new.phrase(i, &[AUXILIARIES, JOINERS]);
        let is_subject = i == 0 && new.at(whole.len(), AUXILIARIES);
        let head = whole.iter().position(|word| word.content && old.mentions(word))?;
        let phrase = if is_subject { whole } else { &whole[..=head] };
        let covered = |pair: &[Word]| pair[0].is(UNIVERSALS) && pair[1].stem == whole[head].stem;
        let qualified = old.lacks(phrase).iter().any(|word| !word.is("single one"));
        let adjacent = whole[1..head.max(1)].iter().all(|word| word.content);
        (qualified && adjacent && old.words.windows(2).any(covered))
            .then(|| format!("the rule now covers only `{}`", new.quote(phrase)))
    })
}

/// Something new joined to something old: by `or` in any rule, or by `and` in a permission.
fn alternative(old: &Sentence, new: &Sentence) -> Option<String> {
    let joins = |s: &Sentence, i: usize| {
        s.at(i, "and or plus")
            && !s.at(
                i + 1,
                "more less fewer later earlier newer older higher lower above below longer",
            )
            || s.at(i, "well") && s.follows(i, "as")
    };
    let count = |s: &Sentence| s.words.iter().filter(|word| word.is("and or plus well")).count();
    let permits = modality::permits(old);
    if permits && let Some(also) = new.find("also too").filter(|_| !old.has("also too and")) {
        let modals = |s: &Sentence| s.words.iter().filter(|word| word.is("may can")).count();
        if modals(new) > modals(old) {
            return Some(format!("`{}` widens the permission", also.written));
        }
    }
    if count(new) <= count(old) || new.has(NEGATIONS) {
        return None;
    }
    (0..new.words.len()).filter(|&i| joins(new, i)).find_map(|i| {
        let (before, after) = new.words.split_at(i);
        let left = before.iter().rfind(|word| word.content)?;
        let right = after[1..].iter().find(|word| word.content)?;
        let phrase = new.phrase(i, &[JOINERS]);
        let restricts =
            |word: &Word| word.is(RESTRICTIONS) || word.is("limited") && !quantities::limits(old);
        let restricted =
            old.words.iter().any(restricts) && before.iter().rev().take(5).any(restricts);
        let has_verb = |words: &[Word]| words.iter().any(|word| word.is(AUXILIARIES));
        let own_clause = has_verb(phrase) && (has_verb(before) || new.follows(i, ", ;"));
        let widens = new.at(i, "or") || (permits || restricted) && !own_clause;
        let added = match (old.mentions(left), old.mentions(right)) {
            (true, false) => right,
            (false, true) => left,
            _ => return None,
        };
        widens.then(|| format!("the rule now also allows `{}`", added.written))
    })
}

/// A whole phrase is gone, and nothing has come in its place.
fn dropped(old: &Sentence, new: &Sentence) -> Option<String> {
    if !old.lacks(&new.words).is_empty() {
        return None;
    }
    let opens = [CONDITIONS, EXCEPTIONS, "and in on for during with within before after until"];
    (0..old.words.len()).filter(|&i| opens.iter().any(|list| old.at(i, list))).find_map(|i| {
        let phrase = old.phrase(i, &[JOINERS, CONDITIONS, PREPOSITIONS]);
        let content = phrase.iter().filter(|word| word.content).count();
        let idiom = phrase.iter().any(|word| {
            word.is("length size total place order time times case cases another other")
        });
        (content > 0 && new.lacks(phrase).len() == content && !idiom)
            .then(|| format!("`{}` was dropped", old.quote(phrase)))
    })
}

/// A permission has lost a word that narrowed it: `their own data` has become `data`.
fn unqualified(old: &Sentence, new: &Sentence) -> Option<String> {
    if !modality::permits(old) || !modality::permits(new) || !old.lacks(&new.words).is_empty() {
        return None;
    }
    let narrows = |pair: &&[Word]| {
        pair.iter().all(|word| word.content) && !new.mentions(&pair[0]) && new.mentions(&pair[1])
    };
    let lost = &old.words.windows(2).find(narrows)?[0];
    Some(format!("without `{}` the permission is wider", lost.written))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn a_rule_keeps_its_cases() {
        let cases = [
            ("Only admins can purge", "Admins can purge", "`Only` was dropped"),
            ("Only admins can purge", "Nobody except admins can purge", ""),
            ("AZL may read logs", "AZL may read and edit logs", "the rule now also allows `edit`"),
            ("AZL reads logs", "AZL reads and archives logs", ""),
            ("AZL may purge", "AZL may purge, and each run is logged", ""),
            (
                "All tags are signed",
                "All new tags are signed",
                "the rule now covers only `All new tags`",
            ),
            ("All tags are signed", "All tags are signed by AZL", ""),
            ("Sign tags", "Sign tags unless rushed", "`unless rushed` limits where the rule holds"),
            ("Deploy if tests pass", "Deploy", "`if tests pass` was dropped"),
            (
                "Users may export their own data",
                "Users may export data",
                "without `own` the permission is wider",
            ),
            (
                "AZL has access to logs",
                "AZL and BOW have access to logs",
                "the rule now also allows `BOW`",
            ),
            ("AZL may purge staging", "AZL may purge any cluster", "`any` widens the permission"),
        ];
        assert_reasons(changed, &cases);
    }
}
