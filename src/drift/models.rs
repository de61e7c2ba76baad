//! What the guard asks of its two models, whoever runs them.

use serde::{Deserialize, Serialize};

/// How a hypothesis stands to a premise. The three probabilities add up to one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inference {
    pub(crate) entailment: f32,
    pub(crate) neutral: f32,
    pub(crate) contradiction: f32,
}

/// Why a model gave no answer, in words for a person.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Failure {
    /// It cannot be run at all.
    #[error("{0}")]
    Unavailable(String),
    #[cfg_attr(not(feature = "semantic"), expect(dead_code, reason = "only a model finds it"))]
    #[error("the two sentences come to {length} tokens, and the NLI model reads at most {limit}")]
    TooLong { length: usize, limit: usize },
}

pub(crate) trait Models {
    /// One vector of unit length for each sentence.
    fn embed(&self, sentences: &[&str]) -> Result<Vec<Vec<f32>>, Failure>;

    /// One inference for each pair of premise and hypothesis.
    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure>;
}
