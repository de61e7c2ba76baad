//! The routes that only read.

use std::convert::Infallible;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use futures_util::stream;
use loom_app::Root;
use loom_app::page::{self as shown, Listed, Window, WithText, documents};
use loom_app::query::ledger_warning;
use loom_format::Result;
use loom_judge::Judgement;
use loom_views::inbox;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::markdown;
use super::page::Page;
use super::reply::Reply;
use crate::http::{Refusal, refusal};

const MOST_ITEMS: usize = 100;

/// The parameters of all the routes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Asked {
    offset: usize,
    limit: Option<usize>,
    q: String,
    in_force: bool,
    #[serde(alias = "id", alias = "path")]
    item: String,
}

type Parameters = std::result::Result<Query<Asked>, QueryRejection>;

impl Asked {
    fn window(&self) -> Window {
        Window { offset: self.offset, limit: self.limit.unwrap_or(25).min(MOST_ITEMS) }
    }
}

async fn look<T: Send + 'static>(
    page: Page,
    parameters: Parameters,
    view: impl FnOnce(&Root, &Judgement<'_>, Asked) -> Result<T> + Send + 'static,
) -> Reply<T> {
    let asked = parameters?.0;
    let found = page.site.ask(|root, judgement| view(root, judgement, asked)).await;
    found.map_err(Refusal::with(StatusCode::NOT_FOUND))
}

/// The route that answers with what `show` gives.
pub(super) fn view(show: fn(&Root, &Judgement<'_>, Asked) -> Result<Value>) -> MethodRouter<Page> {
    get(move |State(page), parameters| async move { look(page, parameters, show).await.map(Json) })
}

/// The list with each item's texts as its `html`.
fn rendered<T: Serialize>(listed: Listed<WithText<T>>) -> Value {
    let item = |it: &WithText<T>| {
        let mut keys = json!(it.item);
        let parts: Vec<String> =
            it.texts.iter().map(markdown::html).filter(|it| !it.is_empty()).collect();
        keys["html"] = parts.join("<hr>").into();
        keys
    };
    json!({"total": listed.total, "items": listed.items.iter().map(item).collect::<Vec<_>>()})
}

pub(super) async fn summary(State(page): State<Page>, parameters: Parameters) -> Reply {
    let site = page.site.clone();
    let mut summary = look(page.clone(), parameters, move |root, judgement, _| {
        let read_only = page.read_only(root).map(|it| format!("{}; {}", it.message, it.help));
        let signing = match (&read_only, &page.key) {
            (Some(_), _) => "read-only",
            (None, Some(_)) if root.config.trust.is_enrolled() => "key",
            (None, _) => "trust",
        };
        Ok(json!({
            "root": root.folder.to_string_lossy(),
            "pending": inbox::items(judgement, root.now()).len(),
            "signing": signing,
            "read_only": read_only,
            "warning": ledger_warning(judgement.config, &judgement.ledger),
        }))
    })
    .await?;
    if let Some(error) = site.settings_error().await {
        summary["warning"] = format!("{}; {}", error.message, error.help).into();
        summary["read_only"] = "nothing can be answered until loom.yaml is repaired".into();
        summary["signing"] = "read-only".into();
    }
    Ok(Json(summary))
}

pub(super) async fn changes(State(page): State<Page>) -> Reply<Response> {
    let busy = |_| refusal(StatusCode::TOO_MANY_REQUESTS, "too many pages are open", "close some");
    let slot = page.streams.try_acquire_owned().map_err(busy)?;
    let mut changes = page.site.changes();
    changes.mark_changed();
    let events = stream::unfold((changes, slot), |(mut changes, slot)| async {
        changes.changed().await.ok()?;
        Some((Ok::<_, Infallible>(Event::default().data("changed")), (changes, slot)))
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

pub(super) fn inbox(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let (place, items) = shown::inbox(root, judgement, &asked.item, asked.window());
    let mut keys = rendered(items);
    keys["place"] = json!(place);
    Ok(keys)
}

pub(super) fn threads(_: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    Ok(json!(shown::threads(judgement, &asked.q, asked.window())))
}

pub(super) fn thread(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let (lanes, nodes) = shown::thread(root, judgement, &asked.item, asked.window())?;
    let mut keys = rendered(nodes);
    keys["lanes"] = json!(lanes);
    Ok(keys)
}

pub(super) fn keystones(_: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    Ok(json!(shown::keystones(judgement, &asked.q, asked.in_force, asked.window())?))
}

pub(super) fn keystone(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    shown::keystone(root, judgement, &asked.item)
}

pub(super) fn signals(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    Ok(json!(shown::signals(root, judgement, asked.window())))
}

pub(super) fn document(root: &Root, _: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let text = documents::text(root, &asked.item)?;
    Ok(json!({"path": text.path, "html": markdown::html(&text)}))
}

/// Whatever a file holds, a browser that is led to it runs none of it.
pub(super) async fn file(State(page): State<Page>, parameters: Parameters) -> Reply<Response> {
    look(page, parameters, |root, _, asked| {
        let is_svg = asked.item.to_ascii_lowercase().ends_with(".svg");
        let kind = if is_svg { "image/svg+xml" } else { "application/octet-stream" };
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_DISPOSITION, "attachment"),
            (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        ];
        Ok((headers, documents::bytes(root, &asked.item)?).into_response())
    })
    .await
}
