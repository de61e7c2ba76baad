//! Work that needs a passkey's signature. It stops where `ssh-keygen` would ask for a passphrase, its
//! request is answered with the challenge, and the request that brings the touch gets its result.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use loom_app::Root;
use loom_app::captain::{Signing, passkeys};
use loom_format::trust::Signer;
use loom_format::trust::touch::{self, Touch};
use loom_format::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::page::Page;
use super::reply::{Posted, Reply};
use crate::http::{Refusal, random_token, refusal};

const MOST_WAIT: Duration = Duration::from_secs(180);

enum Step {
    Asks { challenge: String, credentials: Vec<String>, reply: mpsc::Sender<Touch> },
    Done(Result<Value>),
}

struct Stopped {
    reply: mpsc::Sender<Touch>,
    steps: UnboundedReceiver<Step>,
}

/// By ticket.
#[derive(Default)]
pub(super) struct Waiting(Mutex<HashMap<String, Stopped>>);

/// A way to ask the browser that sent the request.
pub(super) struct Browser(UnboundedSender<Step>);

impl Browser {
    pub(super) fn signing(self, root: &Root, signers: Vec<Signer>) -> Signing {
        let credentials = passkeys::credentials(root, &signers);
        Signing::Passkey(Box::new(move |statements| {
            let (reply, touches) = mpsc::channel();
            _ = self.0.send(Step::Asks {
                challenge: touch::challenge(statements),
                credentials: credentials.clone(),
                reply,
            });
            let untouched =
                |_| Error::refused("the passkey was not used, so nothing is recorded", "try again");
            passkeys::signature(
                &touches.recv_timeout(MOST_WAIT).map_err(untouched)?,
                &signers,
                statements,
            )
        }))
    }
}

impl Page {
    pub(super) async fn with_browser(
        &self,
        work: impl FnOnce(Root, Browser) -> Result<Value> + Send + 'static,
    ) -> Reply {
        let ((sender, steps), site) = (unbounded_channel(), self.site.clone());
        let browser = Browser(sender.clone());
        tokio::spawn(async move {
            _ = sender.send(Step::Done(site.act(|root| work(root, browser)).await))
        });
        self.next(steps).await
    }

    async fn next(&self, mut steps: UnboundedReceiver<Step>) -> Reply {
        let conflict = Refusal::with(StatusCode::CONFLICT);
        match steps.recv().await.ok_or_else(expired)? {
            Step::Done(outcome) => outcome.map(Json).map_err(conflict),
            Step::Asks { challenge, credentials, reply } => {
                let ticket = random_token().map_err(conflict)?;
                let mut waiting = self.waiting.0.lock().unwrap_or_else(PoisonError::into_inner);
                waiting.retain(|_, it| !it.steps.is_closed());
                waiting.insert(ticket.clone(), Stopped { reply, steps });
                Ok(Json(
                    json!({"touch": {"ticket": ticket, "challenge": challenge, "credentials": credentials}}),
                ))
            }
        }
    }
}

fn expired() -> Refusal {
    refusal(StatusCode::CONFLICT, "nothing waits for that signature any longer", "try again")
}

#[derive(Deserialize)]
pub(super) struct Touched {
    ticket: String,
    /// `None` gives the work up.
    touch: Option<Touch>,
}

pub(super) async fn touched(State(page): State<Page>, posted: Posted<Touched>) -> Reply {
    let Touched { ticket, touch } = posted?.0;
    let stopped = page.waiting.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&ticket);
    let Stopped { reply, steps } = stopped.ok_or_else(expired)?;
    let Some(touch) = touch else { return Ok(Json(Value::Null)) };
    _ = reply.send(touch);
    page.next(steps).await
}
