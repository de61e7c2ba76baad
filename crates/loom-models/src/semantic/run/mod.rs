//! Opens the two models. Their files are checked at once, and read when they are first needed.

mod config;
mod embedder;
mod model;
mod network;
mod nli;
mod place;
mod shortcuts;
#[cfg(test)]
mod tests;
mod tokenizer;
mod weights;

use loom_format::inference::{Failure, Inference, Models};
pub use shortcuts::Shortcuts;

use self::embedder::Embedder;
use self::model::Model;
use self::nli::Nli;
use crate::source::Source;

type Loaded = Result<Box<dyn Models + Send + Sync>, Failure>;

/// Never uses the network.
pub fn load(embedding: &Source, nli: &Source) -> Loaded {
    load_with(embedding, nli, Shortcuts::ALL)
}

pub fn load_with(embedding: &Source, nli: &Source, shortcuts: Shortcuts) -> Loaded {
    let open = |source| Model::open(source, shortcuts);
    Ok(Box::new(Both(Embedder::new(open(embedding)?)?, Nli::new(open(nli)?)?)))
}

struct Both(Embedder, Nli);

impl Models for Both {
    fn embed(&self, sentences: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        if sentences.is_empty() { Ok(Vec::new()) } else { self.0.embed(sentences) }
    }

    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        if pairs.is_empty() { Ok(Vec::new()) } else { self.1.infer(pairs) }
    }
}
