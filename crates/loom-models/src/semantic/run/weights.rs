//! Reads tensors from a `model.safetensors`.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Error, Result, Tensor, bail};

pub(super) const WORDS: &str = "embeddings.word_embeddings.weight";

pub(super) type Tensors = HashMap<String, Tensor>;

pub(super) struct Weights {
    path: PathBuf,
    /// What the names of the encoder's tensors start with. A model with no head has no prefix.
    prefix: &'static str,
}

impl Weights {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let file = map(&path)?;
        let fits = |prefix: &&str| file.get(&format!("{prefix}{WORDS}")).is_ok();
        let prefix = ["bert.", "roberta.", "deberta."].into_iter().find(fits).unwrap_or("");
        Ok(Self { path, prefix })
    }

    /// The weights and biases whose names, less the prefix, are `wanted`.
    pub(super) fn read(&self, wanted: impl Fn(&str) -> bool) -> Result<Tensors> {
        let names = Vec::from_iter(map(&self.path)?.tensors().into_iter().map(|(name, _)| name));
        let mut tensors = Tensors::new();
        // candle copies each tensor. A new mapping for every few keeps the model from being
        // resident twice.
        for names in names.chunks(24) {
            let file = map(&self.path)?;
            for name in names {
                let short = name.strip_prefix(self.prefix).unwrap_or(name);
                if (name.ends_with(".weight") || name.ends_with(".bias")) && wanted(short) {
                    tensors.insert(short.into(), floats(name, file.load(name, &Device::Cpu)?)?);
                }
            }
        }
        Ok(tensors)
    }

    /// Some rows of the table of words, which must have this shape.
    pub(super) fn word_rows(&self, shape: [usize; 2], rows: &[u32]) -> Result<Tensor> {
        let file = map(&self.path)?;
        let table = file.get(&format!("{}{WORDS}", self.prefix))?;
        if table.shape() != shape {
            bail!("its tensor {WORDS} does not have the shape {shape:?} that config.json implies");
        }
        let dtype = DType::try_from(table.dtype())?;
        let (width, mut bytes) = (shape[1] * dtype.size_in_bytes(), Vec::new());
        for &row in rows {
            let Some(found) = table.data().chunks_exact(width).nth(row as usize) else {
                bail!("its tensor {WORDS} has no row {row}, so tokenizer.json is another model's");
            };
            bytes.extend_from_slice(found);
        }
        floats(
            WORDS,
            Tensor::from_raw_buffer(&bytes, dtype, &[rows.len(), shape[1]], &Device::Cpu)?,
        )
    }
}

fn map(path: &Path) -> Result<MmapedSafetensors> {
    File::open(path)?;
    // SAFETY: the file must not be written while it is mapped. loom replaces a model's files only
    // by renaming, and holds a mapping only while it copies from it.
    unsafe { MmapedSafetensors::new(path) }
        .map_err(|_| Error::msg("it is cut short, or is not a safetensors file"))
}

fn floats(name: &str, tensor: Tensor) -> Result<Tensor> {
    match tensor.dtype() {
        DType::F32 | DType::F16 | DType::BF16 => tensor.to_dtype(DType::F32),
        other => bail!("its tensor {name} holds {other:?}, not F32, F16 or BF16"),
    }
}
