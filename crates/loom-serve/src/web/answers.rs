//! The routes by which the Captain answers.

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use loom_app::captain::{self, Decision, Request, Seen, Signing};
use loom_app::{Root, agent};
use loom_format::keystone::Answer;
use loom_format::trust::Basis;
use loom_format::{Digest, Error};
use serde::Deserialize;
use serde_json::json;

use super::page::Page;
use super::reply::{Reply, malformed};
use crate::http::Refusal;

type Posted<T> = Result<Json<T>, JsonRejection>;

#[derive(Deserialize)]
pub(super) struct Ruling {
    id: String,
    digest: Digest,
    shown: Option<String>,
    conditions: Option<String>,
    reason: Option<String>,
    #[serde(default)]
    overrule: bool,
}

#[derive(Deserialize)]
pub(super) struct Note {
    item: String,
    text: String,
}

impl Page {
    /// Why nothing can be answered here, if that is so.
    pub(super) fn read_only(&self, root: &Root) -> Option<Error> {
        let trust = &root.config.trust;
        let help = "start `loom serve --key PATH` to answer from this page";
        let unsigned = match trust.basis {
            Basis::Unsigned => None,
            _ if trust.is_enrolled() => {
                self.key.is_none().then(|| Error::refused("only signed answers count here", help))
            }
            _ => Some(Error::refused(
                "the Captain has no key yet",
                format!("run `loom captain init`, then {help}"),
            )),
        };
        trust.failure().map(|(message, help)| Error::refused(message, help)).or(unsigned)
    }

    async fn check_writable(&self) -> Reply<()> {
        let page = self.clone();
        let outcome = self.site.act(move |root| page.read_only(&root).map_or(Ok(()), Err)).await;
        outcome.map_err(Refusal::with(StatusCode::FORBIDDEN))
    }
}

pub(super) async fn seal(State(page): State<Page>, posted: Posted<Ruling>) -> Reply {
    let mut ruling = posted?.0;
    let words = ruling.conditions.take().unwrap_or_default();
    rule(page, Answer::Seal, ruling, words).await
}

pub(super) async fn void(State(page): State<Page>, posted: Posted<Ruling>) -> Reply {
    let mut ruling = posted?.0;
    let words = ruling.reason.take().filter(|reason| !reason.trim().is_empty());
    let words = words.ok_or_else(|| malformed("a void needs a `reason`"))?;
    rule(page, Answer::Void, ruling, words).await
}

async fn rule(page: Page, answer: Answer, ruling: Ruling, words: String) -> Reply {
    page.check_writable().await?;
    let signing = page.key.clone().map_or(Signing::Not, Signing::Key);
    let Ruling { id, digest, shown, overrule, .. } = ruling;
    let seen = Some(Seen { digest, shown });
    let work = move |root| {
        let request = Request {
            answer,
            items: &[id],
            words: &words,
            signing,
            overrules: overrule,
            seen,
            changed: None,
        };
        captain::answer(root, &request)
    };
    let decisions = page.site.act(work).await.map_err(Refusal::with(StatusCode::CONFLICT))?;
    let made = |it: &Decision| json!({"action": it.action, "id": it.id, "agreement": it.agreement});
    Ok(Json(decisions.first().map(made).into()))
}

pub(super) async fn answer(State(page): State<Page>, posted: Posted<Note>) -> Reply {
    let Note { item, text } = posted?.0;
    if text.trim().is_empty() {
        return Err(malformed("an answer needs a `text`"));
    }
    page.check_writable().await?;
    let posted = page.site.act(move |root| agent::answer(root, &item, &text)).await;
    Ok(Json(json!(posted.map_err(Refusal::with(StatusCode::CONFLICT))?)))
}
