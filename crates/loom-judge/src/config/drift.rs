//! `drift:` in `loom.yaml`.

use loom_format::measure::Length;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::globs::TopicGlobs;
use super::reader::{KEY, refusal};

const DEFAULT_LOCALE: &str = "en";

#[derive(Clone, Debug)]
pub struct Settings {
    pub models: Option<ModelNames>,
    /// The locale of a joint that states none.
    pub locale: String,
    pub overrides: Vec<Override>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { models: None, locale: DEFAULT_LOCALE.into(), overrides: Vec::new() }
    }
}

/// The two models, each by its name or its folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ModelNames {
    pub embedding: String,
    pub nli: String,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline, untagged)]
pub(super) enum Section {
    #[schemars(with = "serde_json::Value", extend("enum" = ["on", "off", true, false]))]
    Text(Switch),
    Keys(Keys),
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(inline, extend("dependentRequired" = {"embedding": ["nli"], "nli": ["embedding"]}))]
pub(super) struct Keys {
    /// The embedding model, by name or folder. `loom drift setup` writes it.
    #[schemars(length(min = 1))]
    embedding: Option<String>,
    /// The NLI model, by name or folder. `loom drift setup` writes it.
    #[schemars(length(min = 1))]
    nli: Option<String>,
    /// The locale of a joint that states none.
    #[schemars(length(min = 1), extend("default" = DEFAULT_LOCALE))]
    locale: Option<String>,
    /// Of those that apply, the last to set a value wins.
    bands: Option<Vec<Override>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Switch {
    On,
    Off,
    True,
    False,
    Yes,
    No,
}

impl Section {
    /// `None` if the guard is off.
    pub(super) fn settings(self) -> Result<Option<Settings>, String> {
        let keys = match self {
            Self::Text(Switch::On | Switch::True | Switch::Yes) => Keys::default(),
            Self::Text(Switch::Off | Switch::False | Switch::No) => return Ok(None),
            Self::Keys(keys) => keys,
        };
        if keys.embedding.is_some() != keys.nli.is_some() {
            let help =
                "name both `embedding` and `nli`, or remove the one and run `loom drift setup`";
            return Err(refusal("`drift` names only one of its two models", help));
        }
        let models =
            keys.embedding.zip(keys.nli).map(|(embedding, nli)| ModelNames { embedding, nli });
        let locale = keys.locale.unwrap_or_else(|| DEFAULT_LOCALE.into());
        Ok(Some(Settings { models, locale, overrides: keys.bands.unwrap_or_default() }))
    }
}

/// One item of `bands:`: where it applies, and what it sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "band")]
pub struct Override {
    /// Applies only to these topics.
    #[serde(rename = "topic")]
    pub topics: Option<TopicGlobs>,
    /// Applies only to this locale.
    #[schemars(length(min = 1))]
    pub locale: Option<String>,
    /// Applies only to sentences of this length: short is under 8 words, and long 25 or more.
    pub length: Option<Length>,
    /// Where low ends and high starts for the edit distance in words, the smaller first.
    pub delta_p_norm: Option<Edges>,
    /// Where low ends and high starts for the distance of the embeddings, the smaller first.
    pub delta_embed: Option<Edges>,
    /// Where low ends and high starts for the distance of the lists of tools, the smaller first.
    pub delta_tools: Option<Edges>,
    /// The least probability at which the new sentence entails the old.
    #[schemars(extend("default" = 0.6))]
    pub entailment: Option<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(rename = "share", !try_from, extend("minimum" = 0, "maximum" = 1))]
pub struct Share(pub f64);

impl TryFrom<String> for Share {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let refuse = || refusal(format!("{KEY} is not from 0 to 1"), "write a number such as 0.25");
        text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).map(Self).ok_or_else(refuse)
    }
}

/// As text, like every value that is read from `loom.yaml`.
impl Serialize for Share {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&self.0)
    }
}

impl Serialize for Edges {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        [Share(self.0), Share(self.1)].serialize(to)
    }
}

/// A delta is low up to and with the first, and high from the second on.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Share>")]
#[schemars(rename = "edges", extend("minItems" = 2, "maxItems" = 2))]
pub struct Edges(pub f64, pub f64);

impl TryFrom<Vec<Share>> for Edges {
    type Error = String;

    fn try_from(shares: Vec<Share>) -> Result<Self, String> {
        let help = "write where low ends and high starts, as in [0.2, 0.5]";
        match shares[..] {
            [Share(low), Share(high)] if low <= high => Ok(Self(low, high)),
            _ => Err(refusal(format!("{KEY} should be two numbers, the smaller first"), help)),
        }
    }
}
