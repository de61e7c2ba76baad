//! Sentence embeddings as sentence-transformers makes them: the mean state, at unit length.

use std::fs;

use loom_format::inference::Failure;
use serde_json::Value;

use super::model::Model;
use crate::pinned::{CONFIG, EMBEDDING};

/// Where sentence-transformers cuts text for the default model.
const CUT: usize = 256;
/// A folder that sentence-transformers saved has these too.
const POOLING: &str = "1_Pooling/config.json";
const SETTINGS: &str = "sentence_bert_config.json";

pub(super) struct Embedder(Model);

impl Embedder {
    pub(super) fn new(mut model: Model) -> Result<Self, Failure> {
        if model.config.architectures.iter().any(|name| name.ends_with("Classification")) {
            let cause = "it describes a classifier, not a model of sentence embeddings";
            return Err(Failure::Unavailable(format!(
                "cannot use {}: {cause}; name an embedding model, such as {EMBEDDING}",
                model.place.folder.join(CONFIG).display()
            )));
        }
        let optional = |file| match fs::read(model.place.folder.join(file)) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(model.place.blame(file)),
            Err(_) => Ok(Value::Null),
        };
        let pooling = optional(POOLING)?;
        if pooling["pooling_mode_mean_tokens"] == false
            || pooling["pooling_mode"].as_str().is_some_and(|mode| mode != "mean")
        {
            return Err(model.place.blame(POOLING)("loom runs only models that pool by the mean"));
        }
        let cut = optional(SETTINGS)?["max_seq_length"].as_u64().map_or(CUT, |cut| cut as usize);
        model.cut = Some(cut.clamp(8, model.config.limit()));
        Ok(Self(model))
    }

    pub(super) fn embed(&self, sentences: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        self.0.run(&self.0.tokenize(sentences)?, |states, _| {
            let mean = states.mean(0)?;
            mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)
        })
    }
}
