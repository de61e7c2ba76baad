//! The rules. [`judge`] takes a root's files, ledger and settings, and gives a [`Judgement`].
//!
//! Judging changes nothing that it is given, and reads no disk and no clock. It goes through the
//! stages in `graph` and `stages`. The findings, the plan and the receipts are functions of its
//! result.
//!
//! ```
//! use loom_format::keystone::Ledger;
//! use loom_judge::config::{Config, Paths};
//! use loom_judge::{Files, JudgeInputs, findings, judge, plan};
//!
//! let (files, ledger) = (Files::default(), Ledger::default());
//! let config = Config::with_paths(Paths::standard());
//! let judgement = judge(JudgeInputs::new(&files, &ledger, &config));
//! assert!(findings::all(&judgement).is_empty() && plan::all(&judgement).is_empty());
//! ```

mod agenda;
mod backlog;
pub mod code;
pub mod config;
pub mod drift;
mod files;
pub mod findings;
mod graph;
pub mod guards;
pub mod import;
mod inputs;
mod judge;
mod judgement;
mod loops;
mod outcome;
pub mod plan;
pub mod proposal;
pub mod receipts;
mod recording;
pub mod round;
mod stages;
pub mod story;
mod stub;
mod task_draft;
pub mod tasks;
mod vicinity;

pub use backlog::Backlog;
pub use files::{FileId, Files, Reader, Target};
pub use inputs::{FirstSeen, JudgeInputs, PlainFiles};
pub use judge::judge;
pub use judgement::Judgement;
pub use outcome::{Reason, State, Wait};
pub use stages::comparisons::unstated_change;
pub use stages::frames::{critical_violation, frame_of_row, touches_lock};
pub use stub::Stub;
