//! The three distances between an agreement and an earlier one. Each runs from 0 to 1.

use std::collections::BTreeSet;

use loom_format::text::stands_alone;

/// Words and numbers in lower case, without their punctuation.
pub(super) fn tokens(sentence: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in sentence.to_lowercase().chars() {
        if stands_alone(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    let bare = |word: &str| word.trim_matches(|c| ".,;:!?\"'`()。、，".contains(c)).to_owned();
    spaced.split_whitespace().map(bare).filter(|word| !word.is_empty()).collect()
}

/// The edits that turn one list of tokens into the other, per token of the longer.
pub(super) fn edit(old: &Vec<String>, new: &Vec<String>) -> f64 {
    strsim::generic_levenshtein(old, new) as f64 / old.len().max(new.len()).max(1) as f64
}

/// One less the cosine of two vectors of unit length.
pub fn cosine(one: &[f32], other: &[f32]) -> f32 {
    // Eight sums side by side, which the compiler turns into vector instructions.
    let ((ones, one_rest), (others, other_rest)) = (one.as_chunks::<8>(), other.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (one, other) in ones.iter().zip(others) {
        for lane in 0..8 {
            sums[lane] += one[lane] * other[lane];
        }
    }
    let rest: f32 = one_rest.iter().zip(other_rest).map(|(one, other)| one * other).sum();
    (1.0 - sums.iter().sum::<f32>() - rest).clamp(0.0, 1.0)
}

/// How two lists of tools differ. Case and order mean nothing.
#[derive(Debug, Default, PartialEq)]
pub(super) struct ToolChange {
    /// The Jaccard distance.
    pub(super) delta: f64,
    pub(super) added: Vec<String>,
    pub(super) removed: Vec<String>,
}

pub(super) fn tools(old: &[String], new: &[String]) -> ToolChange {
    let [old, new] =
        [old, new].map(|tools| tools.iter().map(|it| it.to_lowercase()).collect::<BTreeSet<_>>());
    let changed = old.symmetric_difference(&new).count();
    ToolChange {
        delta: changed as f64 / old.union(&new).count().max(1) as f64,
        added: new.difference(&old).cloned().collect(),
        removed: old.difference(&new).cloned().collect(),
    }
}
