//! What counts as a set of like windows.

use std::sync::Arc;

use serde::Serialize;

use super::progress::Progress;

/// Similarities this close count as equal, so that rounding never decides a result.
pub(super) const TIE: f64 = 1e-9;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    #[default]
    Cosine,
    Euclidean,
    Correlation,
}

#[derive(Debug, Clone)]
pub struct PatternSettings {
    pub window_sizes: Option<Vec<usize>>,
    pub metric: Metric,
    pub min_similarity: f64,
    pub min_repetition: usize,
    /// The most that the means of any two members may differ, on the normalized stream.
    pub max_drift: Option<f64>,
    /// For each window size.
    pub max_sets: usize,
    pub progress: Option<Arc<Progress>>,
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
            progress: None,
        }
    }
}
