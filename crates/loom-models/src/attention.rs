//! Self-attention over texts laid end to end. Each attends to itself alone, so there is no padding
//! and no mask, and no text can affect another.

use std::ops::Range;

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::Linear;
use candle_nn::ops::softmax_last_dim;

use super::config::{Config, Family};
use super::weights::Weights;

pub(super) struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    heads: usize,
}

impl Attention {
    pub(super) fn read(weights: &Weights, name: &str, config: &Config) -> Result<Self> {
        let suffix = if config.model_type == Family::Deberta { "_proj" } else { "" };
        let width = config.hidden_size;
        let linear = |part| weights.linear(&format!("{name}.{part}{suffix}"), width, width);
        let heads = config.num_attention_heads;
        Ok(Self { query: linear("query")?, key: linear("key")?, value: linear("value")?, heads })
    }

    /// Projects rows, to the shape (head, row, feature).
    fn project(&self, by: &Linear, rows: &Tensor) -> Result<Tensor> {
        by.forward(rows)?.reshape((rows.dim(0)?, self.heads, ()))?.transpose(0, 1)?.contiguous()
    }

    pub(super) fn forward(
        &self,
        states: &Tensor,
        texts: &[Range<usize>],
        distances: Option<&Distances>,
    ) -> Result<Tensor> {
        let queries = self.project(&self.query, states)?;
        let keys = self.project(&self.key, states)?;
        let values = self.project(&self.value, states)?;
        let relative = match distances {
            Some(Distances { rows, picks }) => {
                Some((self.project(&self.query, rows)?, self.project(&self.key, rows)?, picks))
            }
            None => None,
        };
        let terms = if relative.is_some() { 3 } else { 1 };
        let scale = ((queries.dim(2)? * terms) as f64).sqrt();
        let attend = |(index, text): (usize, &Range<usize>)| {
            let own = |all: &Tensor| all.narrow(1, text.start, text.len());
            let (queries, keys) = (own(&queries)?, own(&keys)?);
            let mut scores = queries.matmul(&keys.t()?)?;
            if let Some((distance_queries, distance_keys, picks)) = &relative {
                let (by_query, by_key) = &picks[index];
                let to_position = queries.matmul(&distance_keys.t()?)?.gather(by_query, 2)?;
                let to_content = keys.matmul(&distance_queries.t()?)?.gather(by_key, 2)?;
                scores = ((scores + to_position)? + to_content.t()?)?;
            }
            let mixed = softmax_last_dim(&(scores / scale)?)?.matmul(&own(&values)?)?;
            mixed.transpose(0, 1)?.reshape((text.len(), ()))
        };
        Tensor::cat(&texts.iter().enumerate().map(attend).collect::<Result<Vec<_>>>()?, 0)
    }
}

/// DeBERTa's embeddings of how far one token is from another.
pub(super) struct Distances {
    /// Only those that occur in the batch, since each layer projects them anew.
    rows: Tensor,
    /// For each text, the row for each (head, query, key), and for each (head, key, query).
    picks: Vec<(Tensor, Tensor)>,
}

impl Distances {
    pub(super) fn new(table: &Tensor, texts: &[Range<usize>], config: &Config) -> Result<Self> {
        let reach = texts.iter().map(Range::len).max().unwrap_or(1) - 1;
        let rows: Vec<_> =
            (-(reach as i32)..=reach as i32).map(|far| row(far, config.buckets())).collect();
        let first = rows.iter().copied().min().unwrap_or(0);
        let last = rows.iter().copied().max().unwrap_or(0);
        let picks = |text: &Range<usize>| {
            let length = text.len();
            let pairs = (0..length).flat_map(|query| (0..length).map(move |key| (query, key)));
            let picks = pairs.map(|(query, key)| rows[reach + query - key] - first).collect();
            let picks = Tensor::from_vec(picks, (length, length), &Device::Cpu)?;
            let picks = picks.broadcast_left(config.num_attention_heads)?;
            Ok((picks.contiguous()?, picks.t()?.contiguous()?))
        };
        Ok(Self {
            rows: table.narrow(0, first as usize, (last - first) as usize + 1)?,
            picks: texts.iter().map(picks).collect::<Result<_>>()?,
        })
    }
}

/// Short distances have a row each. Long ones share rows, on a logarithmic scale.
fn row(distance: i32, (buckets, farthest): (i32, i32)) -> u32 {
    let near = buckets / 2;
    let bucket = if distance.abs() <= near {
        distance.into()
    } else {
        let log = |far: i32| (far as f32 / near as f32).ln();
        let steps = (log(distance.abs()) / log(farthest - 1) * (near - 1) as f32).ceil();
        (i64::from(steps as i32) + i64::from(near)) * i64::from(distance.signum())
    };
    let buckets = i64::from(buckets);
    (bucket + buckets).clamp(0, 2 * buckets - 1) as u32
}
