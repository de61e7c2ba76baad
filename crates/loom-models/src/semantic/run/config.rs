//! A model's `config.json`. A setting that loom would not honour is refused.

use std::collections::BTreeMap;
use std::fs;

use loom_format::inference::Failure;
use serde::Deserialize;
use serde_json::{Value, json};

use super::place::Place;
use crate::pinned::CONFIG;

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum Family {
    #[serde(rename = "bert")]
    Bert,
    #[serde(rename = "roberta", alias = "xlm-roberta")]
    Roberta,
    /// Version 3 has the architecture of version 2.
    #[serde(rename = "deberta-v2")]
    Deberta,
}

#[derive(Deserialize)]
pub(super) struct Config {
    pub(super) model_type: Family,
    #[serde(default)]
    pub(super) architectures: Vec<String>,
    #[serde(default)]
    pub(super) id2label: BTreeMap<usize, String>,
    pub(super) vocab_size: usize,
    pub(super) type_vocab_size: usize,
    pub(super) hidden_size: usize,
    pub(super) num_hidden_layers: usize,
    num_attention_heads: usize,
    max_position_embeddings: usize,
    pad_token_id: Option<u16>,
    #[serde(default)]
    pub(super) position_buckets: i32,
    /// Every key, for candle to read.
    #[serde(skip)]
    pub(super) all: Value,
}

impl Config {
    pub(super) fn read(place: &Place) -> Result<Self, Failure> {
        let bytes = fs::read(place.folder.join(CONFIG)).map_err(place.blame(CONFIG))?;
        let mut all: Value = serde_json::from_slice(&bytes).map_err(place.blame(CONFIG))?;
        if Family::deserialize(&all["model_type"]).is_err() {
            let kind = &all["model_type"];
            let cause = format!("model_type is {kind}, not bert, roberta or deberta-v2");
            return Err(place.blame(CONFIG)(cause));
        }
        let config = Self::deserialize(&all).map_err(place.blame(CONFIG))?;
        if let Some(key) = config.unsupported(&all) {
            let cause = format!("loom runs no model whose {key} is {}", all[key]);
            return Err(place.blame(CONFIG)(cause));
        }
        // candle requires these keys, which transformers lets a model leave out.
        for (key, default) in [
            ("attention_probs_dropout_prob", json!(0)),
            ("hidden_dropout_prob", json!(0)),
            ("initializer_range", json!(0)),
            ("max_relative_positions", json!(-1)),
            ("pad_token_id", json!(1)),
            ("position_embedding_type", json!("absolute")),
        ] {
            if all[key].is_null() {
                all[key] = default;
            }
        }
        Ok(Self { all, ..config })
    }

    fn unsupported(&self, all: &Value) -> Option<&'static str> {
        let is = |key, wanted: Value| (key, all[key] == wanted);
        let unset_or = |key, wanted: Value| (key, all[key].is_null() || all[key] == wanted);
        let mut needs = vec![
            is("hidden_act", "gelu".into()),
            unset_or("is_decoder", false.into()),
            unset_or("embedding_size", self.hidden_size.into()),
            ("hidden_size", self.hidden_size > 0),
            ("num_hidden_layers", self.num_hidden_layers > 0),
            ("num_attention_heads", self.hidden_size.is_multiple_of(self.num_attention_heads)),
            ("max_position_embeddings", (8..=1 << 16).contains(&self.limit())),
        ];
        if self.model_type == Family::Deberta {
            let kinds = all["pos_att_type"].to_string();
            needs.extend([
                is("relative_attention", true.into()),
                is("share_att_key", true.into()),
                is("position_biased_input", false.into()),
                is("norm_rel_ebd", "layer_norm".into()),
                unset_or("conv_kernel_size", 0.into()),
                unset_or("pooler_hidden_act", "gelu".into()),
                ("pos_att_type", kinds.contains("c2p") && kinds.contains("p2c")),
                ("position_buckets", self.position_buckets >= 4),
            ]);
        } else {
            needs.push(unset_or("position_embedding_type", "absolute".into()));
        }
        needs.into_iter().find(|(_, met)| !met).map(|(key, _)| key)
    }

    /// RoBERTa counts positions from just past its padding token.
    pub(super) fn first_position(&self) -> usize {
        match self.model_type {
            Family::Roberta => usize::from(self.pad_token_id.unwrap_or(1)) + 1,
            Family::Bert | Family::Deberta => 0,
        }
    }

    /// The most tokens that the model reads at once.
    pub(super) fn limit(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }
}
