//! What people and agents are shown of a root. Each view is a function of a
//! [`Judgement`](loom_judge::Judgement). None decides anything, and none reads a file.
//!
//! ```
//! use loom_judge::config::{Config, Paths};
//! use loom_judge::{JudgeInputs, judge};
//!
//! let (files, ledger) = Default::default();
//! let config = Config::with_paths(Paths::standard());
//! let judgement = judge(JudgeInputs::new(&files, &ledger, &config));
//! assert!(loom_views::inbox::items(&judgement, Default::default()).is_empty());
//! ```

pub mod brief;
mod claims;
pub mod context;
pub mod digest;
pub mod disputes;
pub mod drift_events;
mod entries;
pub mod fit;
pub mod hygiene;
pub mod inbox;
pub mod mail;
pub mod news;
pub mod notes;
pub mod open;
pub mod overview;
pub mod prunable;
pub mod replay;
pub mod stalled;
pub mod thread;
pub mod tidings;
