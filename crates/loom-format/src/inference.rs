//! What the guard asks of its two models, whoever runs them.

use serde::{Deserialize, Serialize};

/// How a hypothesis stands to a premise. The three probabilities add up to one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inference {
    pub entailment: f32,
    pub neutral: f32,
    pub contradiction: f32,
}

/// Why a model gave no answer, in words for a person.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// It cannot be run at all.
    #[error("{0}")]
    Unavailable(String),
    #[error("the two sentences come to {length} tokens, and the NLI model reads at most {limit}")]
    TooLong { length: usize, limit: usize },
}

pub trait Models {
    /// One vector of unit length for each sentence.
    fn embed(&self, sentences: &[&str]) -> Result<Vec<Vec<f32>>, Failure>;

    /// One inference for each pair of premise and hypothesis.
    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure>;
}
