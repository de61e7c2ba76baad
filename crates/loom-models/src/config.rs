//! A model's `config.json`. Whatever would make loom's forward pass wrong for it is refused.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::catalog::CONFIG;
use super::load::Violation;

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
    pub(super) intermediate_size: usize,
    pub(super) num_hidden_layers: usize,
    pub(super) num_attention_heads: usize,
    pub(super) max_position_embeddings: usize,
    pub(super) layer_norm_eps: f32,
    pad_token_id: Option<u16>,
    #[serde(default)]
    position_buckets: i32,
    #[serde(default)]
    max_relative_positions: i32,
}

impl Config {
    pub(super) fn read(folder: &Path) -> Result<Self, Violation> {
        let bytes = fs::read(folder.join(CONFIG)).map_err(Violation::of(CONFIG))?;
        let all: Value = serde_json::from_slice(&bytes).map_err(Violation::of(CONFIG))?;
        if Family::deserialize(&all["model_type"]).is_err() {
            let cause = format!("model_type is {}", all["model_type"]);
            return Err(Violation::new(CONFIG, cause + ", not bert, roberta or deberta-v2"));
        }
        let config = Self::deserialize(&all).map_err(Violation::of(CONFIG))?;
        match config.unsupported(&all) {
            Some(key) => Err(Violation::new(
                CONFIG,
                format!("loom runs no model whose {key} is {}", all[key]),
            )),
            None => Ok(config),
        }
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

    /// DeBERTa's buckets of distance in each direction, and the distance that reaches the last.
    pub(super) fn buckets(&self) -> (i32, i32) {
        let farthest = match self.max_relative_positions {
            ..1 => self.limit() as i32,
            set => set,
        };
        (self.position_buckets, farthest)
    }
}
