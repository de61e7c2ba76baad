//! The query and the interpreter's settings.

use loom_format::sorted;
use schemars::JsonSchema;
use serde::Serialize;

use super::form::{Form, Node};
use super::keys::{CONFIG_KEYS, QUERY_KEYS, WHERE_KEYS, WINDOWING_KEYS};
use crate::operators::settings::{FEWEST_REPEATS, FEWEST_SETS, SMALLEST_WINDOW};
use crate::operators::{Metric, Normalization, Operator, PatternSettings};

/// Every setting with its default filled in: `settings` in `interpretation.json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Config {
    #[schemars(length(min = 1))]
    pub(crate) select: Vec<Operator>,
    pub(crate) normalization: Normalization,
    #[schemars(rename = "enabled")]
    pub(crate) windowing: bool,
    #[serde(flatten)]
    pub(crate) pattern: PatternSettings,
}

impl Config {
    pub(super) fn read(form: &mut Form<'_>, query: Option<Node>, config: Option<Node>) -> Self {
        let (mut query, mut config) = (form.group(query), form.group(config));
        let mut filter = form.group(query.given("where"));
        let mut windowing = form.group(config.given("windowing"));
        let share = "a number from 0 to 1, such as 0.85";
        let is_share = |number| (0.0..=1.0).contains(&number);
        let all = || Operator::ALL.map(|(_, operator)| operator).into();
        let select = query.given("select").map_or_else(all, |node| select(form, node));
        let normalization = form.choice(config.given("normalization"), &Normalization::ALL);
        let normalization = normalization.unwrap_or_default();
        let enabled = windowing.given("enabled").and_then(|it| form.switch(&it)).unwrap_or(true);
        let sizes = windowing.given("window_sizes").map(Node::into_items);
        let size = |item| form.whole(Some(item), SMALLEST_WINDOW);
        let window_sizes = sizes.map(|items| sorted(items.into_iter().filter_map(size)));
        let metric = form.choice(config.given("similarity_metric"), &Metric::ALL);
        let similarity = form.number(filter.given("min_similarity"), share, is_share);
        let repeats = form.whole(filter.given("min_repetition"), FEWEST_REPEATS);
        let drift = form.number(filter.given("max_drift"), "a number of 0 or more", |it| it >= 0.0);
        let sets = form.whole(config.given("max_pattern_sets"), FEWEST_SETS);
        form.close(&query, &QUERY_KEYS);
        form.close(&filter, &WHERE_KEYS);
        form.close(&config, &CONFIG_KEYS);
        form.close(&windowing, &WINDOWING_KEYS);
        let usual = PatternSettings::default();
        let pattern = PatternSettings {
            window_sizes,
            metric: metric.unwrap_or(usual.metric),
            min_similarity: similarity.unwrap_or(usual.min_similarity),
            min_repetition: repeats.unwrap_or(usual.min_repetition),
            max_drift: drift,
            max_sets: sets.unwrap_or(usual.max_sets),
            ..usual
        };
        Self { select, normalization, windowing: enabled, pattern }
    }
}

fn select(form: &mut Form<'_>, node: Node) -> Vec<Operator> {
    if node.value.as_array().is_some_and(Vec::is_empty) {
        let help = "name an operator, or leave `select` out for all four";
        form.refuse(&node.path, format!("{} is empty", node.name()), help);
    }
    let chosen = |item| form.choice(Some(item), &Operator::ALL);
    sorted(node.into_items().into_iter().filter_map(chosen))
}
