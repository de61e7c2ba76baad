//! The bands into which a delta falls, under a root's settings.

use loom_format::measure::{Band, Length};

use super::meaning;
pub use crate::config::drift::{Edges, ModelNames, Override, Settings};

impl Edges {
    pub(super) fn band(self, delta: f64) -> Band {
        match (delta <= self.0, delta < self.1) {
            (true, _) => Band::Low,
            (false, true) => Band::Med,
            (false, false) => Band::High,
        }
    }
}

/// The bands that apply to one comparison.
pub(super) struct Thresholds {
    pub(super) delta_p_norm: Edges,
    pub(super) delta_embed: Edges,
    pub(super) delta_tools: Edges,
    pub(super) entailment: f32,
}

impl Settings {
    /// Of the overrides that apply, the last to set a value wins.
    pub(super) fn thresholds(&self, topic: &str, locale: &str, length: Length) -> Thresholds {
        let is_locale = |own: &String| {
            let language = locale.split(['-', '_']).next().unwrap_or(locale);
            [locale, language].iter().any(|it| it.eq_ignore_ascii_case(own))
        };
        let applying = self.overrides.iter().rev().filter(|it| {
            it.topics.as_ref().is_none_or(|topics| topics.is_match(topic))
                && it.locale.as_ref().is_none_or(is_locale)
                && it.length.is_none_or(|own| own == length)
        });
        // One word is a larger part of a short sentence.
        let edits = match length {
            Length::Short => Edges(0.35, 0.7),
            Length::Med => Edges(0.25, 0.6),
            Length::Long => Edges(0.2, 0.5),
        };
        let set = |pick: fn(&Override) -> Option<Edges>| applying.clone().find_map(pick);
        let entailment = applying.clone().find_map(|it| it.entailment);
        Thresholds {
            delta_p_norm: set(|it| it.delta_p_norm).unwrap_or(edits),
            delta_embed: set(|it| it.delta_embed).unwrap_or(Edges(0.15, 0.4)),
            delta_tools: set(|it| it.delta_tools).unwrap_or(Edges(0.0, 0.5)),
            entailment: entailment.map_or(meaning::ENTAILMENT, |share| share.0 as f32),
        }
    }
}
