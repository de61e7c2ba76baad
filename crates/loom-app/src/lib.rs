//! The use cases that every front door shares. Each goes read, judge, plan, apply.
//!
//! `store` holds all of a root's input and output, and every cache. Nothing here knows how a result
//! is shown.
//!
//! ```no_run
//! use loom_app::{Loom, Root, Scope};
//!
//! let mut loom = Loom::read(Root::find(None, None)?);
//! let findings = loom.validate(&Scope::default(), false)?;
//! # Ok::<(), loom_format::error::Error>(())
//! ```

mod adopt;
pub mod agent;
pub mod captain;
pub mod code;
pub mod digest;
pub mod documents;
pub mod drift;
mod environment;
pub mod feed;
pub mod harness;
pub mod hook;
pub mod identity;
pub mod init;
pub mod ipd;
pub mod live;
pub mod lookup;
mod loom;
mod moving;
pub mod page;
pub mod pass;
pub mod prune;
pub mod query;
mod receipts;
mod refusal;
pub mod replay;
mod scope;
pub mod service;
mod session;
pub mod signals;
pub mod staged;
pub mod status;
pub mod store;
pub mod sync;
pub mod tasks;
pub mod tokens;
mod validate;
pub mod verify;
mod vigil;

pub use environment::{has_lost_reader, has_unread_input, now};
pub use loom::Loom;
use refusal::{fail, refuse};
pub use scope::Scope;
pub use store::Root;
pub use validate::MOST_QUOTED_BYTES;
