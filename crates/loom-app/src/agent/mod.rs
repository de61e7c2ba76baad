//! What an agent does: send, consent, object, withdraw, wait, and catch up.

mod address;
mod attachment;
pub mod brief;
mod consent;
pub mod framing;
mod send;
pub mod task;
pub mod wait;

use serde::Serialize;

pub use address::check_author;
pub use consent::{ack, hold, joint, object, withdraw};
pub use send::{Message, answer, send};

use super::session::WriteSession;
use loom_format::artifact::{Code, Role};
use loom_format::error::Result;
use loom_judge::weave::{FileId, State, Weave};

/// A keystone that a proposal or joint would replace.
#[derive(Debug, Serialize)]
pub struct Superseded {
    pub id: String,
    pub agreement: String,
    pub sealed: bool,
}

/// What a command wrote, and how the exchange stands now.
#[derive(Debug, Default, Serialize)]
pub struct Posted {
    pub path: String,
    pub attachments: Vec<String>,
    /// The joint that this completed, or is.
    pub joint: Option<String>,
    pub id: Option<String>,
    /// `ratified`, `waiting`, `closed`, or the state of the thread's tip.
    pub state: &'static str,
    pub awaiting: Vec<Code>,
    pub agreement: Option<String>,
    /// Why a joint is with the Captain, or waits.
    pub reason: Option<String>,
    pub supersedes: Vec<Superseded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<&'static str>,
}

impl WriteSession {
    /// How things stand after `path` was written, and perhaps a joint with it.
    fn posted(&mut self, path: String, joint: Option<String>) -> Result<Posted> {
        self.ask(|weave| {
            let mut posted = Posted { state: "closed", ..Posted::default() };
            let Some(id) = weave.files.at(joint.as_ref().unwrap_or(&path)) else {
                return Ok(Posted { path, ..posted });
            };
            let file = &weave.files[id];
            posted.agreement = file.agreement().map(str::to_owned);
            if let Some(tip) = weave.open([id]).pop() {
                (posted.state, posted.awaiting) = (tip.state.as_str(), tip.awaiting);
            }
            let mut superseded: Vec<String> =
                file.header.supersedes.iter().map(|it| it.text.clone()).collect();
            if file.role == Role::Joint {
                superseded = describe_joint(weave, id, &mut posted);
            }
            let rows = superseded
                .iter()
                .filter_map(|id| weave.ledger().get(id))
                .map(|at| &weave.ledger()[at]);
            posted.supersedes = rows
                .map(|row| Superseded {
                    id: row.id.clone(),
                    agreement: row.terms.agreement.clone(),
                    sealed: row.is_sealed,
                })
                .collect();
            Ok(Posted { path, joint, ..posted })
        })
    }
}

/// Fills in what became of a joint, and gives the ids that it supersedes.
fn describe_joint(weave: &Weave<'_>, joint: FileId, posted: &mut Posted) -> Vec<String> {
    let ledger = weave.ledger();
    let row = ledger.of_joint(&weave.files[joint].name).next().map(|place| &ledger[place]);
    match weave.state(joint) {
        _ if row.is_some() => posted.state = "ratified",
        Some(State::Pending(reasons)) => posted.reason = Some(reasons.join("; ")),
        Some(State::Waiting(_)) => {
            (posted.state, posted.reason) =
                ("waiting", weave.findings_of(joint).pop().map(|it| it.message));
        }
        _ => {}
    }
    let row = row.or(weave.draft(joint));
    posted.id = row.map(|row| row.id.clone());
    row.map(|row| row.terms.superseded.clone()).unwrap_or_default()
}

/// The ids in force between these parties on a topic.
fn in_force_on(weave: &Weave<'_>, parties: &[Code], topic: &str) -> Vec<String> {
    let (ledger, line) = (weave.ledger(), (parties.to_vec(), topic.to_owned()));
    let places = ledger.on_line(&line).filter(|&place| ledger.is_in_force(place));
    let mut ids: Vec<String> = places.map(|place| ledger[place].id.clone()).collect();
    ids.sort();
    ids
}
