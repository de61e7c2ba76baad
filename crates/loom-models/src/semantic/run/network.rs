//! Runs candle's BERT, RoBERTa or DeBERTa: tokens in, one state for each out.
//!
//! candle's model is put together for each batch, which copies no weights. So a shortcut can give
//! it a table that holds only what the batch needs.

use candle_core::{DType, Device, Error, Result, Tensor, bail};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use candle_transformers::models::debertav2::DebertaV2Model;
use candle_transformers::models::xlm_roberta::XLMRobertaModel;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokenizers::Encoding;

use super::config::{Config, Family};
use super::shortcuts::Shortcuts;
use super::weights::{Tensors, WORDS, Weights};

const DISTANCES: &str = "encoder.rel_embeddings.weight";

pub(super) struct Network {
    tensors: Tensors,
    shortcuts: Shortcuts,
}

impl Network {
    pub(super) fn read(weights: &Weights, config: &Config, shortcuts: Shortcuts) -> Result<Self> {
        let tensors = weights.read(|name| !(shortcuts.word_rows && name == WORDS))?;
        let count = config.num_hidden_layers;
        if tensors.contains_key(&format!("encoder.layer.{count}.output.dense.weight")) {
            bail!("it has more layers than the {count} in config.json");
        }
        Ok(Self { tensors, shortcuts })
    }

    /// The states of texts of one length, as (text, token, feature), and the weights for a head.
    pub(super) fn run(
        &self,
        weights: &Weights,
        config: &Config,
        batch: &[&Encoding],
    ) -> Result<(Tensor, VarBuilder<'static>)> {
        let (mut tensors, mut settings) = (self.tensors.clone(), config.all.clone());
        let length = batch[0].len();
        let mut ids = Vec::from_iter(batch.iter().flat_map(|text| text.get_ids()).copied());
        if self.shortcuts.word_rows {
            // RoBERTa knows its padding token by its id, so the ids up to that one stay the same.
            let mut rows = Vec::from_iter((0..config.first_position() as u32).chain(ids.clone()));
            rows.sort_unstable();
            rows.dedup();
            ids.iter_mut().for_each(|id| *id = rows.partition_point(|row| row < id) as u32);
            let shape = [config.vocab_size, config.hidden_size];
            tensors.insert(WORDS.into(), weights.word_rows(shape, &rows)?);
            settings["vocab_size"] = rows.len().into();
        }
        // Distances up to half the buckets have a row each, around the middle of the table.
        let buckets = config.position_buckets as usize;
        if self.shortcuts.near_distances
            && let Some(table) = tensors.get_mut(DISTANCES)
            && table.dim(0)? / 2 == buckets
            && length <= buckets / 2
        {
            *table = table.narrow(0, buckets - length, 2 * length)?;
            settings["position_buckets"] = Value::Null;
            settings["max_relative_positions"] = length.into();
        }

        // A model with one kind of segment takes both halves of a pair for it.
        let segments = batch.iter().flat_map(|text| text.get_type_ids());
        let segments = segments.map(|&n| n * u32::from(config.type_vocab_size > 1)).collect();
        let segments = Tensor::from_vec::<_, u32>(segments, (batch.len(), length), &Device::Cpu)?;
        let ids = Tensor::from_vec(ids, (batch.len(), length), &Device::Cpu)?;
        let tensors = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let states = match config.model_type {
            Family::Bert => {
                BertModel::load(tensors.clone(), &parse(settings)?)?.forward(&ids, &segments, None)
            }
            Family::Roberta => {
                let model = XLMRobertaModel::new(&parse(settings)?, tensors.clone())?;
                model.forward(&ids, &ids.ones_like()?, &segments, None, None, None)
            }
            Family::Deberta => {
                let model = DebertaV2Model::load(tensors.clone(), &parse(settings)?)?;
                model.forward(&ids, Some(segments), None)
            }
        };
        Ok((states?, tensors))
    }
}

fn parse<T: DeserializeOwned>(settings: Value) -> Result<T> {
    let misfit = |error| Error::Msg(format!("it does not fit config.json: {error}"));
    serde_json::from_value(settings).map_err(misfit)
}
