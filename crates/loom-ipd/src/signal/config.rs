//! The query and the interpreter's settings.

use std::sync::Arc;

use serde::Serialize;

use super::form::{Form, Node};
use crate::operators::{Metric, Normalization, Operator, PatternSettings, Progress};

pub(super) const QUERY_KEYS: [&str; 2] = ["select", "where"];
pub(super) const WHERE_KEYS: [&str; 3] = ["min_similarity", "min_repetition", "max_drift"];
pub(super) const CONFIG_KEYS: [&str; 4] =
    ["normalization", "windowing", "similarity_metric", "max_pattern_sets"];
pub(super) const WINDOWING_KEYS: [&str; 2] = ["enabled", "window_sizes"];

const NORMALIZATIONS: [(&str, Normalization); 3] = [
    ("none", Normalization::None),
    ("zscore", Normalization::Zscore),
    ("minmax", Normalization::Minmax),
];
const METRICS: [(&str, Metric); 3] = [
    ("cosine", Metric::Cosine),
    ("euclidean", Metric::Euclidean),
    ("correlation", Metric::Correlation),
];

/// Every setting with its default filled in: `settings` in `interpretation.json`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Config {
    pub(crate) select: Vec<Operator>,
    pub(crate) normalization: Normalization,
    pub(crate) windowing: bool,
    /// `None` leaves the sizes to the operators, which adapt them to a short stream.
    pub(crate) window_sizes: Option<Vec<usize>>,
    pub(crate) similarity_metric: Metric,
    pub(crate) min_similarity: f64,
    pub(crate) min_repetition: usize,
    pub(crate) max_drift: Option<f64>,
    pub(crate) max_pattern_sets: usize,
}

impl Config {
    pub(super) fn read(form: &mut Form<'_>, query: Option<Node>, config: Option<Node>) -> Self {
        let (mut query, mut config) = (form.group(query), form.group(config));
        let mut filter = form.group(query.given("where"));
        let mut windowing = form.group(config.given("windowing"));
        let usual = PatternSettings::default();
        let share = |number| (0.0..=1.0).contains(&number);
        let read = Self {
            select: query.given("select").map_or(Operator::ALL.into(), |node| select(form, node)),
            normalization: (config.given("normalization"))
                .and_then(|node| form.choice(&node, &NORMALIZATIONS))
                .unwrap_or_default(),
            windowing: (windowing.given("enabled"))
                .and_then(|node| form.switch(&node))
                .unwrap_or(true),
            window_sizes: windowing.given("window_sizes").map(|node| window_sizes(form, node)),
            similarity_metric: (config.given("similarity_metric"))
                .and_then(|node| form.choice(&node, &METRICS))
                .unwrap_or(usual.metric),
            min_similarity: (filter.given("min_similarity"))
                .and_then(|node| form.number(&node, "a number from 0 to 1, such as 0.85", share))
                .unwrap_or(usual.min_similarity),
            min_repetition: (filter.given("min_repetition"))
                .and_then(|node| form.whole(&node, 2))
                .unwrap_or(usual.min_repetition),
            max_drift: (filter.given("max_drift"))
                .and_then(|node| form.number(&node, "a number of 0 or more", |drift| drift >= 0.0)),
            max_pattern_sets: (config.given("max_pattern_sets"))
                .and_then(|node| form.whole(&node, 1))
                .unwrap_or(usual.max_sets),
        };
        form.close(&query, &QUERY_KEYS);
        form.close(&filter, &WHERE_KEYS);
        form.close(&config, &CONFIG_KEYS);
        form.close(&windowing, &WINDOWING_KEYS);
        read
    }

    pub(crate) fn pattern_settings(&self, progress: &Arc<Progress>) -> PatternSettings {
        PatternSettings {
            window_sizes: self.window_sizes.clone(),
            metric: self.similarity_metric,
            min_similarity: self.min_similarity,
            min_repetition: self.min_repetition,
            max_drift: self.max_drift,
            max_sets: self.max_pattern_sets,
            progress: Some(Arc::clone(progress)),
        }
    }
}

fn select(form: &mut Form<'_>, node: Node) -> Vec<Operator> {
    if node.value.as_array().is_some_and(Vec::is_empty) {
        let help = "name an operator, or leave `select` out for all four";
        form.fault(&node.path, format!("{} is empty", node.name()), help);
    }
    let choices = Operator::ALL.map(|operator| (operator.name(), operator));
    ordered(node.into_items().iter().filter_map(|item| form.choice(item, &choices)).collect())
}

fn window_sizes(form: &mut Form<'_>, node: Node) -> Vec<usize> {
    ordered(node.into_items().iter().filter_map(|item| form.whole(item, 2)).collect())
}

fn ordered<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}
