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
use loom_app::captain::passkeys;
use loom_app::page::keystones::Search;
use loom_app::page::{self as shown, Listed, Window, WithText, documents};
use loom_app::query::ledger_warning;
use loom_format::Result;
use loom_judge::Judgement;
use loom_views::inbox;
use loom_views::overview::Only;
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
    only: Option<Only>,
    topic: String,
    /// How far back a digest goes.
    days: Option<u16>,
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

/// The list with each item's texts as its `html`, and the Captain's own apart.
fn rendered<T: Serialize>(listed: Listed<WithText<T>>) -> Value {
    let item = |it: &WithText<T>| {
        let mut keys = json!(it.item);
        for (key, is_captains) in [("html", false), ("captain_html", true)] {
            let parts =
                it.texts.iter().filter(|it| it.is_captains == is_captains).map(markdown::html);
            keys[key] = Vec::from_iter(parts.filter(|it| !it.is_empty())).join("<hr>").into();
        }
        keys
    };
    json!({"total": listed.total, "items": listed.items.iter().map(item).collect::<Vec<_>>()})
}

pub(super) async fn summary(State(page): State<Page>, parameters: Parameters) -> Reply {
    let site = page.site.clone();
    let mut summary = look(page.clone(), parameters, move |root, judgement, _| {
        let read_only = page.read_only(root).map(|it| format!("{}; {}", it.message, it.help));
        let passkey_origins = page.passkey_origins(root);
        let signing = match (&read_only, &page.key) {
            (Some(_), _) => "read-only",
            (None, Some(_)) if root.config.trust.is_enrolled() => "key",
            (None, None) if !passkey_origins.is_empty() => "passkey",
            (None, _) => "trust",
        };
        Ok(json!({
                   "root": root.folder.to_string_lossy(),
        "name": shown::name(root),
                   "pending": inbox::items(judgement, root.now()).len(),
                   "signing": signing,
                   "origins": &*page.origins,
                   "passkey_origins": passkey_origins,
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
    let (place, items) = shown::inbox::list(root, judgement, &asked.item, asked.window())?;
    let mut keys = rendered(items);
    keys["place"] = json!(place);
    Ok(keys)
}

pub(super) fn digest(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let since =
        root.now() - std::time::Duration::from_secs(86_400 * u64::from(asked.days.unwrap_or(7)));
    Ok(json!({"lines": loom_app::digest::of(root, judgement, Some(since)).lines}))
}

pub(super) fn keys(root: &Root, judgement: &Judgement<'_>, _: Asked) -> Result<Value> {
    let (trust, (rulings, hash)) =
        (&root.config.trust, passkeys::to_confirm(root, &judgement.ledger));
    let keys = trust
        .signers
        .iter()
        .map(|it| json!({"fingerprint": it.fingerprint(), "origins": it.origins}));
    let agents = root
        .config
        .roster
        .keys()
        .copied()
        .map(|it| json!({"agent": it, "has_key": trust.has_key(it)}));
    let proposed =
        root.config.amendment.as_ref().map(|it| json!({"id": it.id, "change": it.sentence()}));
    Ok(
        json!({"keys": Vec::from_iter(keys), "agents": Vec::from_iter(agents), "proposed": proposed, "to_confirm": rulings, "confirmed": hash}),
    )
}

pub(super) fn threads(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    Ok(json!(shown::threads::list(root, judgement, &asked.q, asked.only, asked.window())))
}

pub(super) fn thread(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let (lanes, nodes) = shown::threads::one(root, judgement, &asked.item, asked.window())?;
    let mut keys = rendered(nodes);
    keys["lanes"] = json!(lanes);
    Ok(keys)
}

pub(super) fn keystones(_: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let search =
        Search { text: &asked.q, topic: &asked.topic, in_force: asked.in_force, only: asked.only };
    Ok(json!(shown::keystones::list(judgement, &search, asked.window())?))
}

pub(super) fn keystone(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    shown::keystones::one(root, judgement, &asked.item)
}

pub(super) fn signals(root: &Root, judgement: &Judgement<'_>, asked: Asked) -> Result<Value> {
    Ok(json!(shown::signals(root, judgement, asked.window())))
}

pub(super) fn document(root: &Root, _: &Judgement<'_>, asked: Asked) -> Result<Value> {
    let text = documents::text(root, &asked.item)?;
    Ok(
        json!({"path": text.path, "html": markdown::html(&text), "version": documents::version(root, &text.path)}),
    )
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
