//! What counts as a set of like windows.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::progress::Progress;
use crate::named_enum::named_enum;

/// Similarities this close count as equal, so that rounding never decides a result.
pub(super) const TIE: f64 = 1e-9;

pub(crate) const SMALLEST_WINDOW: usize = 2;
pub(crate) const FEWEST_REPEATS: usize = 2;
pub(crate) const FEWEST_SETS: usize = 1;

named_enum! {
    #[derive(Default)]
    pub(crate) enum Metric {
        #[default]
        Cosine = "cosine",
        Euclidean = "euclidean",
        Correlation = "correlation",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct PatternSettings {
    /// Left out, the sizes are adapted to a short stream.
    #[schemars(with = "Vec<usize>", inner(range(min = SMALLEST_WINDOW)))]
    pub(crate) window_sizes: Option<Vec<usize>>,
    #[serde(rename = "similarity_metric")]
    pub(crate) metric: Metric,
    #[schemars(range(min = 0, max = 1))]
    pub(crate) min_similarity: f64,
    #[schemars(range(min = FEWEST_REPEATS))]
    pub(crate) min_repetition: usize,
    /// The most that the means of any two members may differ, on the normalized stream.
    #[schemars(range(min = 0))]
    pub(crate) max_drift: Option<f64>,
    /// The most sets that are reported for each window size.
    #[serde(rename = "max_pattern_sets")]
    #[schemars(range(min = FEWEST_SETS))]
    pub(crate) max_sets: usize,
    /// Shared by the copies of these settings, so that a signal's owner can follow its search.
    #[serde(skip)]
    pub(crate) progress: Arc<Progress>,
}

impl Default for PatternSettings {
    fn default() -> Self {
        Self {
            window_sizes: None,
            metric: Metric::default(),
            min_similarity: 0.8,
            min_repetition: 2,
            max_drift: None,
            max_sets: 5,
            progress: Arc::default(),
        }
    }
}
