//! What loom reads and stores: stamps, frontmatter, rows, receipts, signatures and text.

pub mod artifact;
pub mod error;
pub mod index;
pub mod inference;
pub mod keystone;
pub mod reach;
pub mod rule;
pub mod text;
