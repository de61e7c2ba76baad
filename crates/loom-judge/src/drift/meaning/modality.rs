//! How binding a sentence is. NLI models take `must`, `should` and `may` for much the same.

use super::quantities;
use super::scope::RESTRICTIONS;
use super::words::{JOINERS, NEGATIONS, Sentence, UNIVERSALS, Word};

const MUST: &str = "must shall will required requires require mandatory compulsory obliged obligatory \
    need needs forbidden prohibited banned disallowed cannot";
const SHOULD: &str = "should ought recommended recommend encouraged discouraged advised advisable preferable desirable";
const MAY: &str = "may can might could optional optionally allowed permitted";
/// Ways to grant something without a modal verb.
const GRANTS: &str = "allow allows let lets permit permits support supports supported able free \
    access available possible enables accept accepts accepted fine ok okay acceptable open right \
    permission option entitled authorised authorized welcome eligible choose";
const RIGHTS: &str = "access permission permissions rights privileges granted entitled authorised \
    authorized";
const HEDGES: &str = "ideally prefer preferred preferably usually normally generally typically \
    mostly sometimes occasionally often rarely seldom some selected certain";
const FEASIBLE: &str = "possible practical practicable feasible convenient appropriate reasonable";

#[derive(Clone, Copy, PartialEq)]
enum Force {
    Must,
    Should,
    May,
}

fn force(s: &Sentence, i: usize) -> Option<Force> {
    let must = s.at(i, MUST) || s.at(i, "have has") && s.at(i + 1, "to");
    if must {
        let waived = s.follows(i, "not no longer")
            || s.at(i, "need needs requires require") && s.at(i + 1, "not no")
            || s.at(i, "required") && s.at(0, "no");
        Some(if waived { Force::May } else { Force::Must })
    } else if s.at(i, SHOULD) {
        Some(Force::Should)
    } else if s.at(i, "welcome free") && s.at(i + 1, "to") && s.follows(i, "is are feel")
        || s.at(i, "up")
            && s.at(i + 1, "to")
            && s.follows(i, "is are left")
            && s.at(i + 2, "the each")
        || s.at(i, "discretion voluntary")
    {
        Some(Force::May)
    } else if s.at(i, MAY) && !(s.words[i].written == "May" && i > 0) {
        // `May not` and `only admins may` bind as firmly as `must`.
        let denied = [0, i.saturating_sub(2), i.saturating_sub(1), i + 1]
            .iter()
            .any(|&i| s.at(i, NEGATIONS));
        let denied = denied || s.has(NEGATIONS) && s.has("without unless until");
        Some(if denied || s.has(RESTRICTIONS) { Force::Must } else { Force::May })
    } else {
        None
    }
}

/// Whether word `i` of `s` is in a clause that `other` also has, and not in added detail.
fn shared(s: &Sentence, i: usize, other: &Sentence) -> bool {
    let breaks = |word: &Word| word.is(JOINERS) || word.is("so which because");
    let start = s.words[..i].iter().rposition(breaks);
    let clause = s.phrase(start.unwrap_or(0), &[JOINERS, "so which because"]);
    let content = clause.iter().filter(|word| word.content).count();
    let lacking = other.lacks(clause).len();
    start.is_none()
        || !clause[0].is("so because")
            && (content <= 1 && hedges(s, i) && !s.at(i, "some most") || lacking * 2 <= content)
}

fn forces<'s>(s: &'s Sentence, other: &Sentence) -> Vec<(Force, &'s str)> {
    let all = (0..s.words.len()).filter_map(|i| Some((i, force(s, i)?)));
    all.filter(|&(i, _)| shared(s, i, other))
        .map(|(i, force)| (force, s.words[i].written))
        .collect()
}

fn hedges(s: &Sentence, i: usize) -> bool {
    s.at(i, HEDGES)
        // `Should` alone is also how people put an order politely.
        || s.at(i, SHOULD) && !s.at(i, "should ought")
        || s.at(i, "try tries aim aims attempt strive strives") && s.at(i + 1, "to")
        || s.at(i, "where when whenever wherever if as") && s.at(i + 1, FEASIBLE)
        || s.at(i, "when whenever where if as") && s.at(i + 2, "permits permit allows allow")
        || s.at(i, "consider") && s.words.get(i + 1).is_some_and(|it| it.lower.ends_with("ing"))
        || s.at(i, "best") && s.at(i + 1, "effort")
        || s.at(i, "most") && (i == 0 || s.follows(i, "for in on of to"))
}

/// Whether the sentence grants something, however narrowly.
pub fn permits(s: &Sentence) -> bool {
    (s.has(MAY) || s.has(RIGHTS)) && !s.has(NEGATIONS)
}

/// A rule that binds more, or less, than it did.
pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let (before, after) = (forces(old, new), forces(new, old));
    let hedge =
        |s: &Sentence, other| (0..s.words.len()).find(|&i| hedges(s, i) && shared(s, i, other));
    let soft = |s: &Sentence| s.has(SHOULD) || (0..s.words.len()).any(|i| hedges(s, i));
    if let Some(i) = hedge(new, old).filter(|_| !soft(old)) {
        let words = &new.words[i..new
            .words
            .len()
            .min(i + if new.at(i, HEDGES) || new.at(i, SHOULD) { 1 } else { 2 })];
        return Some(format!("`{}` weakens the rule", new.quote(words)));
    }
    if let Some(i) = hedge(old, new).filter(|_| !soft(new) && !old.has(UNIVERSALS))
        && let Some(word) = new.find(UNIVERSALS).or(new.find("must never"))
    {
        return Some(format!("`{}` became `{}`", old.words[i].written, word.written));
    }
    // `May be at most 60 lines` is an obligation, and `may retry up to 3 times` is not.
    let unclear = |force, s| {
        force == Force::May && quantities::limits(s) && !(old.has("up") && new.has("up"))
    };
    let count = |force, among: &[(Force, &str)]| among.iter().filter(|own| own.0 == force).count();
    let surplus = |force| count(force, &after).cmp(&count(force, &before));
    let lost = before.iter().find(|was| surplus(was.0).is_lt() && !unclear(was.0, old));
    let gained = after.iter().find(|now| surplus(now.0).is_gt() && !unclear(now.0, new));
    let grants = |word: &str| {
        MAY.split(' ').chain(GRANTS.split(' ')).any(|may| may.eq_ignore_ascii_case(word))
    };
    // `Timeouts are configurable` says that they can be configured.
    let is_ability =
        old.words.last().is_some_and(|word| word.lower.len() > 6 && word.lower.ends_with("able"));
    let same_words = new.lacks(&old.words).is_empty();
    match (lost, gained) {
        (Some((_, was)), Some((_, now))) if !(grants(was) && grants(now) || was == now) => {
            Some(format!("`{was}` became `{now}`"))
        }
        (None, Some((Force::May, now)))
            if before.is_empty() && !old.has(GRANTS) && !old.has(NEGATIONS) && !is_ability =>
        {
            Some(format!("`{now}` makes the rule optional"))
        }
        (Some((Force::May, was)), None)
            if after.is_empty() && same_words && !new.has(GRANTS) && !new.has(NEGATIONS) =>
        {
            Some(format!("`{was}` was dropped, so what was optional is now the rule"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn a_rule_keeps_its_force() {
        let cases = [
            ("AZL must sign", "AZL may sign", "`must` became `may`"),
            ("AZL must never sign", "AZL should never sign", "`must` became `should`"),
            ("AZL must sign", "AZL has to sign", ""),
            ("AZL must not sign", "AZL may not sign", ""),
            ("Signing is optional", "Signing is not required", ""),
            ("Tags are signed", "Tags can be signed", "`can` makes the rule optional"),
            ("Pin versions", "Pin versions, where possible", "`where possible` weakens the rule"),
            ("Tags are signed", "Tags are signed so that users can verify them", ""),
            ("AZL has to sign", "AZL is welcome to sign", "`has` became `welcome`"),
            ("AZL may sign", "AZL is free to sign", ""),
            ("Sign tags", "Consider signing tags", "`Consider signing` weakens the rule"),
            ("A flaky test counts as failed", "We consider a flaky test failed", ""),
            ("Some tags are signed", "All tags are signed", "`Some` became `All`"),
        ];
        assert_reasons(changed, &cases);
    }
}
