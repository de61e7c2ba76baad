//! What an agent does: send, consent, object, withdraw, wait, and catch up.

mod address;
mod attachment;
pub mod brief;
mod consent;
pub mod framing;
mod posted;
mod send;
mod signing;
pub mod task;
pub mod values;
pub mod wait;

pub use address::check_author;
pub use attachment::within_reach;
pub use consent::{ack, hold, joint, object, withdraw};
pub use posted::{Posted, Progress, Superseded};
pub use send::{Message, answer, send};
pub use signing::sign;
