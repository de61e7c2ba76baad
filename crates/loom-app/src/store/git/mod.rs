//! git, as loom needs it.

mod activity;
mod blobs;
mod code;
mod objects;
mod repository;

pub use objects::{Entry, Listing};
pub use repository::Repository;
pub(crate) use repository::cannot_run;
