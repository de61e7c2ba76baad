//! What an agent does: send, consent, object, withdraw, read, wait, and catch up.

mod address;
mod attachment;
mod binding;
pub mod brief;
mod consent;
pub mod delivery;
pub mod events;
pub mod framing;
mod opening;
mod posted;
pub mod read;
mod repeats;
mod send;
mod signing;
pub mod task;
pub mod values;
pub mod wait;

pub use address::check_author;
pub(crate) use address::{folder_name, folder_of, known_codes};
pub use attachment::within_reach;
pub use binding::Binding;
pub(crate) use consent::stamp_ready;
pub use consent::{ack, hold, joint, object, withdraw};
pub use posted::{Posted, Progress, Superseded};
pub use send::{Message, answer, dismiss, send};
pub use signing::sign;
