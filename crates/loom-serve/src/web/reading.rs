//! The routes that only read.

use std::convert::Infallible;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use loom_app::Root;
use loom_app::page::{self as shown, Listed, Window, WithText, documents};
use loom_app::query::ledger_warning;
use loom_format::{Error, Result};
use loom_judge::Judgement;
use loom_views::inbox;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::markdown;
use super::page::Page;
use super::reply::{Refusal, Reply};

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
            (None, Some(_)) if root.config.trust.needs_signatures() => "key",
            (None, _) => "trust",
        };
        let (root, pending) = (root.folder.to_string_lossy(), inbox::items(judgement).len());
        Ok(json!({
            "root": root,
            "pending": pending,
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
    let busy = |_| {
        let error = Error::refused("too many pages are open", "close some");
        Refusal(StatusCode::TOO_MANY_REQUESTS, error)
    };
    let slot = page.streams.try_acquire_owned().map_err(busy)?;
    let mut changes = page.site.changes();
    changes.mark_changed();
    let events = stream::unfold((changes, slot), |(mut changes, slot)| async {
        changes.changed().await.ok()?;
        Some((Ok::<_, Infallible>(Event::default().data("changed")), (changes, slot)))
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

pub(super) async fn inbox(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |root, judgement, asked| {
        let (place, items) = shown::inbox(root, judgement, &asked.item, asked.window());
        let mut keys = rendered(items);
        keys["place"] = json!(place);
        Ok(Json(keys))
    })
    .await
}

pub(super) async fn threads(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |_, judgement, asked| {
        Ok(Json(json!(shown::threads(judgement, &asked.q, asked.window()))))
    })
    .await
}

pub(super) async fn thread(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |root, judgement, asked| {
        let (lanes, nodes) = shown::thread(root, judgement, &asked.item, asked.window())?;
        let mut keys = rendered(nodes);
        keys["lanes"] = json!(lanes);
        Ok(Json(keys))
    })
    .await
}

pub(super) async fn keystones(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |_, judgement, asked| {
        Ok(Json(json!(shown::keystones(judgement, &asked.q, asked.in_force, asked.window())?)))
    })
    .await
}

pub(super) async fn keystone(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |root, judgement, asked| {
        shown::keystone(root, judgement, &asked.item).map(Json)
    })
    .await
}

pub(super) async fn signals(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |root, judgement, asked| {
        Ok(Json(json!(shown::signals(root, judgement, asked.window()))))
    })
    .await
}

pub(super) async fn document(State(page): State<Page>, parameters: Parameters) -> Reply {
    look(page, parameters, |root, _, asked| {
        let text = documents::text(root, &asked.item)?;
        Ok(Json(json!({"path": text.path, "html": markdown::html(&text)})))
    })
    .await
}

/// Whatever a file holds, a browser that is led to it runs none of it.
pub(super) async fn file(State(page): State<Page>, parameters: Parameters) -> Reply<Response> {
    look(page, parameters, |root, _, asked| {
        let is_svg = asked.item.to_ascii_lowercase().ends_with(".svg");
        let headers = [
            (
                header::CONTENT_TYPE,
                if is_svg { "image/svg+xml" } else { "application/octet-stream" },
            ),
            (header::CONTENT_DISPOSITION, "attachment"),
            (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        ];
        Ok((headers, documents::bytes(root, &asked.item)?).into_response())
    })
    .await
}
