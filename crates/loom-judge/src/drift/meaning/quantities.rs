//! Whether two sentences state the same amounts. NLI models can neither convert units nor tell
//! them apart.

use super::amounts::{Amount, amounts, close};
use super::bounds::{self, refuses};
use super::units::Dimension;
use super::words::Sentence;

/// An amount that gave way to another, or whose bound was moved or turned round.
pub fn changed(old: &Sentence, new: &Sentence) -> Option<String> {
    let (before, after) = (amounts(old), amounts(new));
    before.iter().find_map(|was| {
        if was.is_among(&after) {
            return rebound(was, &after, old, new);
        }
        let is_rival = |now: &&Amount| {
            now.dimension == was.dimension
                || close(was.number, now.number)
                    && has_own_unit(was, old, new)
                    && has_own_unit(now, new, old)
        };
        let now = after.iter().filter(|now| !now.is_among(&before)).find(is_rival)?;
        let counted = |amount: &Amount, s: &Sentence| {
            let noun = amount.dimension == Dimension::Count && now.dimension != was.dimension;
            s.quote(&s.words[amount.at.start..amount.at.end + usize::from(noun)]).to_owned()
        };
        Some(format!("`{}` became `{}`", counted(was, old), counted(now, new)))
    })
}

/// Whether an amount has a unit, or counts a thing that `other` does not speak of.
fn has_own_unit(amount: &Amount, s: &Sentence, other: &Sentence) -> bool {
    let noun = s.words.get(amount.at.end);
    match amount.dimension {
        // `Each day` is one day only in form.
        _ if amount.number == 1.0 => false,
        Dimension::Count => {
            noun.is_some_and(|noun| noun.content && noun.lower.len() > 3 && !other.mentions(noun))
        }
        _ => true,
    }
}

fn rebound(was: &Amount, after: &[Amount], old: &Sentence, new: &Sentence) -> Option<String> {
    let (from, quoted) = (bounds::of(was, old)?, was.quote(old));
    let twins = after.iter().filter(|now| now.equals(was));
    let bounds: Vec<_> = twins.filter_map(|now| bounds::of(now, new)).collect();
    let to = *bounds.first()?;
    let same_words = new.lacks(&old.words).len() <= 1 && old.lacks(&new.words).len() <= 1;
    let is_parallel = same_words && refuses(old) == refuses(new);
    if bounds.iter().all(|bound| bound.side != from.side) {
        let (from_side, to_side) = (from.side.in_words(), to.side.in_words());
        return (from.is_firm && to.is_firm || is_parallel)
            .then(|| format!("`{quoted}` was {from_side} and is now {to_side}"));
    }
    let (was_strict, is_strict) = from.is_strict.zip(to.is_strict)?;
    let now = if is_strict { "no longer" } else { "now" };
    (is_parallel && was_strict != is_strict).then(|| format!("`{quoted}` itself {now} counts"))
}

/// `new`, with each amount that `old` also has written the way `old` writes it.
pub fn aligned(old: &Sentence, new: &Sentence) -> String {
    let before = amounts(old);
    let (mut text, mut rewritten) = (new.text.to_owned(), new.text.len());
    for now in amounts(new).iter().rev() {
        let Some((recurs, span)) = now.wording(new).filter(|(_, span)| span.end <= rewritten)
        else {
            continue;
        };
        let mut twins =
            before.iter().filter(|was| was.equals(now)).filter_map(|was| was.wording(old));
        if let Some((_, source)) = twins.find(|twin| twin.0 == recurs) {
            rewritten = span.start;
            text.replace_range(span, &old.text[source]);
        }
    }
    text
}

/// Whether both state amounts, but never of the same kind: a size, and a time.
pub fn incomparable(old: &Sentence, new: &Sentence) -> bool {
    let (before, after) = (amounts(old), amounts(new));
    let shared = before.iter().any(|was| after.iter().any(|now| now.dimension == was.dimension));
    !before.is_empty() && !after.is_empty() && !shared
}

/// Whether the sentence sets a limit, as in `may be at most 60 lines`.
pub fn limits(s: &Sentence) -> bool {
    amounts(s).iter().any(|amount| bounds::of(amount, s).is_some_and(|bound| bound.is_firm))
}

/// Whether the word at `index` is part of an amount.
pub fn covers(s: &Sentence, index: usize) -> bool {
    amounts(s).iter().any(|amount| amount.at.contains(&index))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::meaning::tests::assert_reasons;

    #[test]
    fn amounts_are_compared_in_a_common_base() {
        let cases = [
            ("Wait 30 seconds", "Wait 30 minutes", "`30 seconds` became `30 minutes`"),
            ("Wait 60s", "Wait one minute", ""),
            ("Wait 90 min", "Wait an hour and a half", ""),
            ("Keep 1 GB", "Keep 1024 MB", ""),
            ("Keep 1000 MB", "Keep 1024 MB", "`1000 MB` became `1024 MB`"),
            ("Keep 250 rows", "Keep two hundred and fifty rows", ""),
            ("Sync twice a day", "Sync every 12 hours", ""),
            ("Sync twice a day", "Sync daily", "`twice a day` became `daily`"),
            ("Allow 60 calls per minute", "Allow 1 call per second", ""),
            ("Start at 14:00", "Start at 2 pm", ""),
            ("Retry 3 times", "Retry 3 times, 5 seconds apart", ""),
            ("Run at most 4", "Never run more than four", ""),
            ("Run at most 4", "Run at least 4", "`4` was an upper limit and is now a lower limit"),
            ("Files are at most 1 MB", "Files over 1 MB are rejected", ""),
            ("Send 9 Mbit/s", "Send 9 MB/s", "`9 Mbit/s` became `9 MB/s`"),
            ("Send 9 MBps", "Send 9 MB", "`9 MBps` became `9 MB`"),
            ("Send 9 Mbps", "Send 9 MBps", "`9 Mbps` became `9 MBps`"),
            ("Send 9 Mbps", "Send 9 megabits a second", ""),
            ("Draw 15 µA", "Draw 15 milliamps", "`15 µA` became `15 milliamps`"),
            ("Sample at 16 kHz", "Sample at 16,000 Hz", ""),
            ("Cut at 64 letters", "Cut at 64 bytes", "`64 letters` became `64 bytes`"),
            ("Pay in 5 business days", "Pay in 5 days", "`5 business days` became `5 days`"),
            ("Test 20% of it", "Test a tenth of it", "`20%` became `a tenth`"),
            ("Trace 1% of calls", "Trace one in every hundred calls", ""),
            ("Keep n <= 200", "Keep n < 200", "`200` itself no longer counts"),
            ("Need more than 30", "Need 30 or more", "`30` itself now counts"),
            (
                "Keep at least 9 s",
                "9 s is the most kept",
                "`9 s` was a lower limit and is now an upper limit",
            ),
        ];
        assert_reasons(changed, &cases);
    }
}
