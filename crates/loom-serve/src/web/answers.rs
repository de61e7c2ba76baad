//! The routes by which the Captain answers and writes.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use loom_app::agent::{self, Binding, Message, Posted as Sent};
use loom_app::captain::deciding::{self, Rule};
use loom_app::captain::passkeys::{self, NewPasskey};
use loom_app::captain::{self, Decision, Request, Seen, Signing};
use loom_app::page::inbox::check_unchanged;
use loom_app::{Loom, Root};
use loom_format::keystone::Answer;
use loom_format::{Code, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::page::{Page, origin};
use super::reply::{Posted, Reply, malformed};
use crate::http::Refusal;

const MOST_AT_ONCE: usize = 50;

#[derive(Deserialize)]
struct Shown {
    id: String,
    #[serde(flatten)]
    seen: Seen,
}

#[derive(Deserialize)]
pub(super) struct Ruling {
    #[serde(flatten)]
    first: Shown,
    /// Further items, which get the same answer.
    #[serde(default)]
    also: Vec<Shown>,
    conditions: Option<String>,
    reason: Option<String>,
    #[serde(default)]
    overrule: bool,
}

#[derive(Deserialize)]
pub(super) struct Note {
    item: String,
    shown: Option<String>,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
pub(super) struct Decree {
    sentence: String,
    topic: String,
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    forbid: Vec<String>,
    #[serde(default)]
    lock: bool,
}

#[derive(Deserialize)]
pub(super) struct Letter {
    to: Vec<String>,
    topic: String,
    text: String,
}

impl Page {
    async fn check_writable(&self) -> Reply<()> {
        let page = self.clone();
        let outcome = self.site.act(move |root| page.read_only(&root).map_or(Ok(()), Err)).await;
        outcome.map_err(Refusal::with(StatusCode::FORBIDDEN))
    }

    /// A passkey is asked for where the server has no key.
    async fn signed(
        &self,
        headers: HeaderMap,
        work: impl FnOnce(Root, Signing) -> Result<Value> + Send + 'static,
    ) -> Reply {
        self.check_writable().await?;
        let page = self.clone();
        self.with_browser(move |root, browser| {
            let signing = match page.key.is_some() || page.passkey_origins(&root).is_empty() {
                true => Signing::with(page.key),
                false => browser.signing(&root, passkeys::on(&root, &origin(&headers))),
            };
            work(root, signing)
        })
        .await
    }

    async fn write(&self, work: impl FnOnce(Root) -> Result<Sent> + Send + 'static) -> Reply {
        self.check_writable().await?;
        Ok(Json(json!(self.site.act(work).await.map_err(Refusal::with(StatusCode::CONFLICT))?)))
    }
}

fn unchanged(root: &Root, item: &str, shown: Option<&str>) -> Result<()> {
    shown.map_or(Ok(()), |it| check_unchanged(root, &Loom::read(root.clone()).judge()?, item, it))
}

pub(super) async fn seal(
    State(page): State<Page>,
    headers: HeaderMap,
    posted: Posted<Ruling>,
) -> Reply {
    let mut ruling = posted?.0;
    let words = ruling.conditions.take().unwrap_or_default();
    rule(page, headers, Answer::Seal, ruling, words).await
}

pub(super) async fn void(
    State(page): State<Page>,
    headers: HeaderMap,
    posted: Posted<Ruling>,
) -> Reply {
    let mut ruling = posted?.0;
    let words = ruling.reason.take().filter(|reason| !reason.trim().is_empty());
    let words = words.ok_or_else(|| malformed("a void needs a `reason`"))?;
    rule(page, headers, Answer::Void, ruling, words).await
}

async fn rule(
    page: Page,
    headers: HeaderMap,
    answer: Answer,
    ruling: Ruling,
    words: String,
) -> Reply {
    if ruling.also.len() >= MOST_AT_ONCE {
        return Err(malformed("at most 50 items are answered at once"));
    }
    let (items, mut seen): (Vec<_>, Vec<_>) =
        [ruling.first].into_iter().chain(ruling.also).map(|it| (it.id, it.seen)).unzip();
    let work = move |root: Root, signing| {
        // A stuck joint has no id, and goes by its path.
        if let ([path], Answer::Void) = (&items[..], answer)
            && path.contains('/')
        {
            unchanged(&root, path, Some(&seen.remove(0).digest))?;
        }
        let request = Request {
            answer,
            items: &items,
            words: &words,
            signing,
            overrules: ruling.overrule,
            seen: &seen,
            changed: None,
        };
        let made = |it: &Decision| {
            let in_force = it
                .now_in_force
                .iter()
                .map(|row| json!({"id": row.id, "agreement": row.terms.agreement}));
            json!({"action": it.action, "id": it.id, "agreement": it.agreement, "now_in_force": Vec::from_iter(in_force)})
        };
        Ok(captain::answer(root, &request)?.first().map(made).into())
    };
    page.signed(headers, work).await
}

pub(super) async fn answer(State(page): State<Page>, posted: Posted<Note>) -> Reply {
    let Note { item, shown, text } = posted?.0;
    if text.trim().is_empty() {
        return Err(malformed("an answer needs a `text`"));
    }
    page.write(move |root| {
        unchanged(&root, &item, shown.as_deref()).and_then(|()| agent::answer(root, &item, &text))
    })
    .await
}

pub(super) async fn dismiss(State(page): State<Page>, posted: Posted<Note>) -> Reply {
    let Note { item, shown, .. } = posted?.0;
    page.write(move |root| {
        unchanged(&root, &item, shown.as_deref()).and_then(|()| agent::dismiss(root, &item))
    })
    .await
}

pub(super) async fn send(State(page): State<Page>, posted: Posted<Letter>) -> Reply {
    let Letter { to, topic, text } = posted?.0;
    let message = Message { to, topic: Some(topic), body: text, ..Message::default() };
    page.write(move |root| agent::send(root, Code::CAPTAIN, &message)).await
}

pub(super) async fn decide(
    State(page): State<Page>,
    headers: HeaderMap,
    posted: Posted<Decree>,
) -> Reply {
    let Decree { sentence, topic, paths, forbid, lock } = posted?.0;
    let binding = Binding { paths, forbid, lock, ..Binding::default() };
    let work = move |root, signing| {
        let rule = Rule {
            sentence: &sentence,
            topic: &topic,
            supersedes: &[],
            binding: &binding,
            signing: &signing,
        };
        Ok(json!(deciding::decide(root, &rule)?))
    };
    page.signed(headers, work).await
}

pub(super) async fn enrol(
    State(page): State<Page>,
    headers: HeaderMap,
    posted: Posted<NewPasskey>,
) -> Reply {
    let (new, origin) = (posted?.0, origin(&headers));
    if !page.origins.contains(&origin) {
        return Err(malformed(&format!("a passkey works only at {}", page.origins.join(" or "))));
    }
    page.with_browser(move |root, browser| {
        let proposed =
            passkeys::enrol(&root, new, &origin, |signer| browser.signing(&root, vec![signer]))?;
        Ok(json!({"proposed": proposed}))
    })
    .await
}
