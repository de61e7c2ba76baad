//! The page's files, which are part of the binary.

use std::collections::HashMap;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::reply::Reply;
use crate::http::refusal;

pub(super) const SIGN_IN: &str = include_str!("assets/sign-in.html");
/// `{{assets}}` in it stands for the address of the others.
pub(super) const INDEX: &str = include_str!("assets/index.html");

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "actions.js",
    "api.js",
    "attachment.js",
    "attempts.js",
    "diff.js",
    "digest.js",
    "dom.js",
    "file.js",
    "form.js",
    "frame.js",
    "icon.svg",
    "inbox.css",
    "inbox.js",
    "item.js",
    "keys.js",
    "keystone.js",
    "keystones.js",
    "lanes.js",
    "listing.js",
    "live.js",
    "main.js",
    "markdown.js",
    "marks.js",
    "memory.js",
    "outcome.js",
    "page.css",
    "passkey.js",
    "plot.js",
    "queue.js",
    "revoke.js",
    "route.js",
    "session.js",
    "sign-in.js",
    "signals.js",
    "signers.js",
    "text.js",
    "thread.js",
    "threads.js",
    "types.js",
    "weave.css",
    "widgets.js",
    "write.js",
];

pub(super) async fn serve(Path(parts): Path<HashMap<String, String>>) -> Reply<Response> {
    let unknown =
        || refusal(StatusCode::NOT_FOUND, "the page has no such file", "load the page again");
    let (kind, text) = parts.get("name").and_then(|it| find(it)).ok_or_else(unknown)?;
    Ok(([(header::CONTENT_TYPE, kind)], text).into_response())
}

/// A file's media type and text.
fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let kind = match name.rsplit('.').next()? {
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    FILES.iter().find(|(own, _)| *own == name).map(|&(_, text)| (kind, text))
}
