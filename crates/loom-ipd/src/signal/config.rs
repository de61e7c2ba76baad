//! The query and the interpreter's settings.

use schemars::JsonSchema;
use serde::Serialize;

use super::form::{Form, Node};
use super::keys::{CONFIG_KEYS, QUERY_KEYS, WHERE_KEYS, WINDOWING_KEYS};
use crate::operators::settings::{FEWEST_REPEATS, FEWEST_SETS, SMALLEST_WINDOW};
use crate::operators::{Metric, Normalization, Operator, PatternSettings, ordered};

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
        let usual = PatternSettings::default();
        let share = |number| (0.0..=1.0).contains(&number);
        let all = || Operator::ALL.map(|(_, operator)| operator).into();
        let read = Self {
            select: query.given("select").map_or_else(all, |node| select(form, node)),
            normalization: (config.given("normalization"))
                .and_then(|node| form.choice(&node, &Normalization::ALL))
                .unwrap_or_default(),
            windowing: windowing.given("enabled").and_then(|it| form.switch(&it)).unwrap_or(true),
            pattern: PatternSettings {
                window_sizes: windowing.given("window_sizes").map(|node| window_sizes(form, node)),
                metric: (config.given("similarity_metric"))
                    .and_then(|node| form.choice(&node, &Metric::ALL))
                    .unwrap_or(usual.metric),
                min_similarity: (filter.given("min_similarity"))
                    .and_then(|it| form.number(&it, "a number from 0 to 1, such as 0.85", share))
                    .unwrap_or(usual.min_similarity),
                min_repetition: (filter.given("min_repetition"))
                    .and_then(|node| form.whole(&node, FEWEST_REPEATS))
                    .unwrap_or(usual.min_repetition),
                max_drift: (filter.given("max_drift"))
                    .and_then(|node| form.number(&node, "a number of 0 or more", |it| it >= 0.0)),
                max_sets: (config.given("max_pattern_sets"))
                    .and_then(|node| form.whole(&node, FEWEST_SETS))
                    .unwrap_or(usual.max_sets),
                progress: None,
            },
        };
        form.close(&query, &QUERY_KEYS);
        form.close(&filter, &WHERE_KEYS);
        form.close(&config, &CONFIG_KEYS);
        form.close(&windowing, &WINDOWING_KEYS);
        read
    }
}

fn select(form: &mut Form<'_>, node: Node) -> Vec<Operator> {
    if node.value.as_array().is_some_and(Vec::is_empty) {
        let help = "name an operator, or leave `select` out for all four";
        form.fault(&node.path, format!("{} is empty", node.name()), help);
    }
    let chosen = |item| form.choice(&item, &Operator::ALL);
    ordered(node.into_items().into_iter().filter_map(chosen))
}

fn window_sizes(form: &mut Form<'_>, node: Node) -> Vec<usize> {
    ordered(node.into_items().iter().filter_map(|item| form.whole(item, SMALLEST_WINDOW)))
}
