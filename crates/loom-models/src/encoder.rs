//! The forward pass that BERT, RoBERTa and DeBERTa share: tokens in, one state for each out.

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear};
use rayon::prelude::*;

use super::attention::{Attention, Distances};
use super::config::{Config, Family};
use super::tokenizer::Tokens;
use super::weights::Weights;

/// The most numbers that candle works through on the calling thread. Past it, candle uses a pool
/// of threads that spin, which fights rayon's and doubles the time on a busy machine.
const SLAB: usize = (1 << 16) - 1;

enum Positions {
    Absolute(Tensor),
    Relative(Tensor),
}

struct Layer {
    attention: Attention,
    merge: Linear,
    merged: LayerNorm,
    widen: Linear,
    narrow: Linear,
    narrowed: LayerNorm,
}

pub(super) struct Encoder {
    /// The name of the table of words, which stays in the file.
    words: String,
    segments: Option<Tensor>,
    positions: Positions,
    embedded: LayerNorm,
    layers: Vec<Layer>,
}

/// What the names of the encoder's tensors start with. A model with no head has no prefix.
pub(super) fn prefix(weights: &Weights) -> &'static str {
    let fits = |prefix: &&str| weights.has(&format!("{prefix}embeddings.word_embeddings.weight"));
    ["bert.", "roberta.", "deberta."].into_iter().find(fits).unwrap_or("")
}

impl Encoder {
    pub(super) fn read(weights: &Weights, config: &Config) -> Result<Self> {
        let (prefix, width, wide) = (prefix(weights), config.hidden_size, config.intermediate_size);
        let table = |name, rows| weights.tensor(&format!("{prefix}{name}.weight"), &[rows, width]);
        let norm = |name: &str| weights.norm(name, width, config.layer_norm_eps);
        let layer = |index| {
            let name = |part| format!("{prefix}encoder.layer.{index}.{part}");
            Ok(Layer {
                attention: Attention::read(weights, &name("attention.self"), config)?,
                merge: weights.linear(&name("attention.output.dense"), width, width)?,
                merged: norm(&name("attention.output"))?,
                widen: weights.linear(&name("intermediate.dense"), width, wide)?,
                narrow: weights.linear(&name("output.dense"), wide, width)?,
                narrowed: norm(&name("output"))?,
            })
        };
        let count = config.num_hidden_layers;
        if weights.has(&format!("{prefix}encoder.layer.{count}.output.dense.weight")) {
            bail!("it has more layers than the {count} in config.json");
        }
        let positions = if config.model_type == Family::Deberta {
            let table = table("encoder.rel_embeddings", 2 * config.buckets().0 as usize)?;
            Positions::Relative(norm(&format!("{prefix}encoder"))?.forward(&table)?)
        } else {
            let table = table("embeddings.position_embeddings", config.max_position_embeddings)?;
            Positions::Absolute(table.narrow(0, config.first_position(), config.limit())?)
        };
        let kinds = config.type_vocab_size;
        let segments = (kinds > 0).then(|| table("embeddings.token_type_embeddings", kinds));
        Ok(Self {
            words: format!("{prefix}embeddings.word_embeddings.weight"),
            segments: segments.transpose()?,
            positions,
            embedded: norm(&format!("{prefix}embeddings"))?,
            layers: (0..count).map(layer).collect::<Result<_>>()?,
        })
    }

    /// What `pool` makes of each text's states, in the order of the texts.
    pub(super) fn run(
        &self,
        weights: &Weights,
        config: &Config,
        texts: &[Tokens],
        pool: impl Fn(&Tensor) -> Result<Tensor> + Sync,
    ) -> Result<Vec<Vec<f32>>> {
        let mut order: Vec<_> = (0..texts.len()).collect();
        order.sort_by_key(|&index| texts[index].ids.len());
        let mut batches: Vec<Vec<&Tokens>> = Vec::new();
        let mut filled = 0;
        for text in order.iter().map(|&index| &texts[index]) {
            filled += text.ids.len();
            match batches.last_mut() {
                Some(batch) if filled <= SLAB / config.hidden_size => batch.push(text),
                _ => {
                    batches.push(vec![text]);
                    filled = text.ids.len();
                }
            }
        }
        let pooled = batches.par_iter().map(|batch| {
            let states = self.forward(weights, config, batch)?;
            states.iter().map(|states| pool(states)?.to_vec1()).collect()
        });
        let pooled: Vec<Vec<Vec<f32>>> = pooled.collect::<Result<_>>()?;
        let mut answers = vec![Vec::new(); texts.len()];
        for (index, answer) in order.into_iter().zip(pooled.into_iter().flatten()) {
            if !answer.iter().all(|number| number.is_finite()) {
                bail!("it is damaged: its answer is not a number");
            }
            answers[index] = answer;
        }
        Ok(answers)
    }

    fn forward(
        &self,
        weights: &Weights,
        config: &Config,
        batch: &[&Tokens],
    ) -> Result<Vec<Tensor>> {
        let (mut ids, mut segments, mut places, mut texts) = (vec![], vec![], vec![], vec![]);
        for text in batch {
            texts.push(ids.len()..ids.len() + text.ids.len());
            ids.extend(&text.ids);
            // A model with one kind of segment takes both halves of a pair for it.
            segments
                .extend(text.segments.iter().map(|&n| n * u32::from(config.type_vocab_size > 1)));
            places.extend(0..text.ids.len() as u32);
        }
        let pick =
            |table: &Tensor, rows: &[u32]| table.index_select(&Tensor::new(rows, &Device::Cpu)?, 0);
        let mut states =
            weights.rows(&self.words, [config.vocab_size, config.hidden_size], &ids)?;
        if let Some(table) = &self.segments {
            states = (states + pick(table, &segments)?)?;
        }
        let distances = match &self.positions {
            Positions::Absolute(table) => {
                states = (states + pick(table, &places)?)?;
                None
            }
            Positions::Relative(table) => Some(Distances::new(table, &texts, config)?),
        };
        states = self.embedded.forward(&states)?;
        for layer in &self.layers {
            let attended = layer.attention.forward(&states, &texts, distances.as_ref())?;
            states = layer.merged.forward(&(layer.merge.forward(&attended)? + states)?)?;
            let wide = activate(&layer.widen, &states)?;
            states = layer.narrowed.forward(&(layer.narrow.forward(&wide)? + states)?)?;
        }
        texts.iter().map(|text| states.narrow(0, text.start, text.len())).collect()
    }
}

/// A linear layer and then GELU, a slab at a time.
fn activate(linear: &Linear, states: &Tensor) -> Result<Tensor> {
    let product = states.matmul(&linear.weight().t()?)?;
    let (rows, width) = product.dims2()?;
    let slabs = product.chunk(rows.div_ceil((SLAB / width.max(1)).max(1)), 0)?;
    let slabs = slabs.into_par_iter().map(|slab| match linear.bias() {
        Some(bias) => slab.broadcast_add(bias)?.gelu_erf(),
        None => slab.gelu_erf(),
    });
    Tensor::cat(&slabs.collect::<Result<Vec<_>>>()?, 0)
}
