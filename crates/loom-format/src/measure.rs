//! What the drift guard found, as a receipt keeps it.

use serde::{Deserialize, Serialize};

use crate::inference::Inference;
use crate::text::label;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Branch {
    #[serde(rename = "A_Default")]
    Default,
    #[serde(rename = "T_ToolsOnly")]
    ToolsOnly,
    #[serde(rename = "T_Ht")]
    Meaning,
    #[serde(rename = "T_HeHp")]
    MeaningAndTools,
    #[serde(rename = "T_FailSafe")]
    FailSafe,
}

impl Branch {
    pub const ALL: [Self; 5] =
        [Self::Default, Self::Meaning, Self::ToolsOnly, Self::MeaningAndTools, Self::FailSafe];
}

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Route {
    Decide,
    Test,
    Hold,
    FailSafe,
}

/// What an earlier keystone is to the joint that is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    #[default]
    Superseded,
    /// Where the line began. Only receipts of format 1 have it.
    First,
    /// In force on the same parties and topic, and not superseded.
    Fork,
    /// In force on another topic. Only a contradiction counts.
    Neighbour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    Low,
    Med,
    High,
}

impl Band {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Med => "medium",
            Self::High => "high",
        }
    }
}

/// How long the longer of two sentences is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Length {
    Short,
    #[serde(alias = "medium")]
    Med,
    Long,
}

impl Length {
    pub fn of(tokens: usize) -> Self {
        match tokens {
            ..8 => Self::Short,
            8..25 => Self::Med,
            _ => Self::Long,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bands {
    pub delta_p_norm: Band,
    pub delta_embed: Option<Band>,
    pub delta_tools: Band,
}

/// One comparison. What takes a model is `None` where none is set up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    pub delta_p_norm: f64,
    pub delta_embed: Option<f64>,
    pub delta_tools: f64,
    pub nli: Option<Inference>,
    pub meaning_changed: Option<bool>,
    #[serde(rename = "triad_branch_id")]
    pub branch: Branch,
    #[serde(rename = "mrp_state")]
    pub route: Route,
    pub reason: String,
    pub bands: Bands,
    pub context_band: Length,
    pub locale: String,
    pub topic: String,
    pub old: String,
    pub new: String,
    pub against: Option<String>,
    pub relation: Relation,
    pub tools_added: Vec<String>,
    pub tools_removed: Vec<String>,
    pub revises: Option<String>,
}

impl Measure {
    pub fn summary(&self) -> String {
        format!("the drift guard holds it ({}): {}", label(self.branch), self.reason)
    }

    pub fn bands_in_words(&self) -> String {
        let (bands, amount) = (self.bands, |band: Band| match band {
            Band::Low => "little or none",
            Band::Med => "some",
            Band::High => "much",
        });
        let sense = bands
            .delta_embed
            .map_or("the meaning is not measured, since no models are set up".into(), |it| {
                format!("{} in the meaning", amount(it))
            });
        let (wording, tools) = (amount(bands.delta_p_norm), amount(bands.delta_tools));
        format!("{wording} in the wording; {tools} in the tools; {sense}")
    }

    /// Both sentences, the bands and the reason, one to a line.
    pub fn account(&self) -> String {
        let (summary, bands) = (self.summary(), self.bands_in_words());
        let account =
            format!("{summary}\nBefore: {}\nAfter: {}\nChange: {bands}", self.old, self.new);
        let reason = self.revises.as_ref().map(|it| format!("\nIts parties' reason: {it}"));
        account + &reason.unwrap_or_default()
    }
}

/// What the guard made of a joint.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Drift {
    /// The strictest of its comparisons.
    Measured(Box<Measure>),
    /// A model that is set up could not be run.
    Unmeasured { triad_branch_id: Branch, mrp_state: Route, reason: String, unmeasured: bool },
}

impl Drift {
    pub fn unmeasured(reason: String) -> Self {
        let (triad_branch_id, mrp_state) = (Branch::FailSafe, Route::FailSafe);
        Self::Unmeasured { triad_branch_id, mrp_state, reason, unmeasured: true }
    }

    pub fn measure(&self) -> Option<&Measure> {
        if let Self::Measured(measure) = self { Some(measure) } else { None }
    }

    pub fn branch(&self) -> Branch {
        self.measure().map_or(Branch::FailSafe, |measure| measure.branch)
    }

    pub fn route(&self) -> Route {
        self.measure().map_or(Route::FailSafe, |measure| measure.route)
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Measured(measure) => &measure.reason,
            Self::Unmeasured { reason, .. } => reason,
        }
    }
}
