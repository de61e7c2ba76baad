//! The drift guard's two models: where they are kept, how they get there, and how they are run.
//!
//! Only the feature `semantic` can fetch or run one. Without it, both say how to get it.

#[cfg(not(feature = "semantic"))]
mod absent;
#[cfg(feature = "semantic")]
mod attention;
mod catalog;
#[cfg(feature = "semantic")]
mod config;
#[cfg(feature = "semantic")]
mod embedder;
#[cfg(feature = "semantic")]
mod encoder;
#[cfg(feature = "semantic")]
mod fetch;
#[cfg(feature = "semantic")]
mod hub;
#[cfg(feature = "semantic")]
mod integrity;
#[cfg(feature = "semantic")]
mod load;
#[cfg(feature = "semantic")]
mod nli;
mod source;
#[cfg(all(test, feature = "semantic"))]
mod tests;
#[cfg(feature = "semantic")]
mod tokenizer;
#[cfg(feature = "semantic")]
mod unigram;
#[cfg(feature = "semantic")]
mod weights;

#[cfg(not(feature = "semantic"))]
pub use absent::{fetch, load};
pub use source::{Source, identity};
#[cfg(feature = "semantic")]
pub use {fetch::fetch, load::load};

/// Whether this build can run models.
pub const BUILT: bool = cfg!(feature = "semantic");
pub const EMBEDDING: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const NLI: &str = "cross-encoder/nli-deberta-v3-xsmall";
