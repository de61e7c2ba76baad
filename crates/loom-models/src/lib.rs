//! The drift guard's two models: where they are kept, how they get there, and how they are run.
//!
//! ```no_run
//! use loom_models::{EMBEDDING, NLI, Source, fetch, load};
//!
//! fetch(EMBEDDING, None, false)?;
//! fetch(NLI, None, false)?;
//! let models = load(&Source::Named(EMBEDDING.into()), &Source::Named(NLI.into()))?;
//! assert!(models.infer(&[("Ship it.", "Do not ship it.")])?[0].contradiction > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate must not know of roots, keystones, settings or thresholds: sentences go in, and
//! numbers come out. Only [`fetch`] uses the network. Without the feature `semantic`, [`fetch`] and
//! [`load`] fail and say how to get it.

mod pinned;
#[cfg_attr(not(feature = "semantic"), path = "absent.rs")]
mod semantic;
mod source;

pub use pinned::{EMBEDDING, NLI};
pub use semantic::*;
pub use source::{Source, identity};

/// Whether this build can run models.
pub const BUILT: bool = cfg!(feature = "semantic");
