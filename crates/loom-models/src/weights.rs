//! Reads tensors from a `model.safetensors`.
//!
//! It is read piece by piece and not mapped: nothing is held twice, and a file that shrinks is an
//! error and not a signal.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use candle_core::{DType, Device, Error, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear};
use serde::Deserialize;

/// The format's own bound.
const LONGEST_HEADER: u64 = 100_000_000;

/// The header's `__metadata__` has none of these, and reads as empty.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub(super) struct Weights {
    file: File,
    /// Where the header ends.
    start: u64,
    entries: HashMap<String, Entry>,
}

impl Weights {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let damaged = || io::Error::other("it is cut short, or is not a safetensors file");
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0).map_err(|_| damaged())?;
        let length = u64::from_le_bytes(length);
        if length > LONGEST_HEADER || 8 + length > size {
            return Err(damaged());
        }
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8)?;
        let entries: HashMap<String, Entry> =
            serde_json::from_slice(&header).map_err(|_| damaged())?;
        let start = 8 + length;
        if entries.values().map(|entry| entry.data_offsets.1).max() != Some(size - start) {
            return Err(damaged());
        }
        Ok(Self { file, start, entries })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// A tensor's type and place in the file, if it has this shape.
    fn locate(&self, name: &str, shape: &[usize]) -> Result<(DType, u64)> {
        let Some(entry) = self.entries.get(name) else {
            return Err(Error::Msg(format!("it has no tensor {name}")));
        };
        let dtype = match entry.dtype.as_str() {
            "F32" => DType::F32,
            "F16" => DType::F16,
            "BF16" => DType::BF16,
            other => bail!("its tensor {name} holds {other}, not F32, F16 or BF16"),
        };
        let (from, to) = entry.data_offsets;
        let size = shape.iter().try_fold(dtype.size_in_bytes(), |all, &n| all.checked_mul(n));
        let fits = size.is_some_and(|size| to.checked_sub(from) == Some(size as u64));
        if entry.shape != shape || !fits {
            bail!("its tensor {name} does not have the shape {shape:?} that config.json implies");
        }
        Ok((dtype, self.start + from))
    }

    pub(super) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let (dtype, at) = self.locate(name, shape)?;
        let mut bytes = vec![0; shape.iter().product::<usize>() * dtype.size_in_bytes()];
        self.file.read_exact_at(&mut bytes, at)?;
        Tensor::from_raw_buffer(&bytes, dtype, shape, &Device::Cpu)?.to_dtype(DType::F32)
    }

    /// Some rows of a table. The table of words is most of a model, and few of them are needed.
    pub(super) fn rows(&self, name: &str, shape: [usize; 2], rows: &[u32]) -> Result<Tensor> {
        let (dtype, at) = self.locate(name, &shape)?;
        let width = shape[1] * dtype.size_in_bytes();
        let mut bytes = vec![0; rows.len() * width];
        for (&row, bytes) in rows.iter().zip(bytes.chunks_exact_mut(width)) {
            if row as usize >= shape[0] {
                bail!("its tensor {name} has no row {row}, so tokenizer.json is another model's");
            }
            self.file.read_exact_at(bytes, at + u64::from(row) * width as u64)?;
        }
        Tensor::from_raw_buffer(&bytes, dtype, &[rows.len(), shape[1]], &Device::Cpu)?
            .to_dtype(DType::F32)
    }

    pub(super) fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
        let weight = self.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        Ok(Linear::new(weight, Some(self.tensor(&format!("{name}.bias"), &[outputs])?)))
    }

    pub(super) fn norm(&self, name: &str, width: usize, epsilon: f32) -> Result<LayerNorm> {
        let part = |part| self.tensor(&format!("{name}.LayerNorm.{part}"), &[width]);
        Ok(LayerNorm::new(part("weight")?, part("bias")?, epsilon.into()))
    }
}
