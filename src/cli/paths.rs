//! Paths as the reader can open them. The record lies in git's folder, so a path from its root means
//! something only where a link makes it so.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use loom_app::store::record::{self, Record};
use serde_json::Value;

/// The keys of `--json` that hold paths from the root.
const KEYS: [&str; 8] =
    ["path", "joint", "attachments", "source_ref", "parents", "notes", "item", "report"];

static RECORD: OnceLock<PathBuf> = OnceLock::new();

/// Tells this module which root the command works on.
pub(super) fn work_on(root: &Path) {
    if Record::at(root).is_some() {
        _ = RECORD.set(root.to_owned());
    }
}

pub(super) fn are_mapped() -> bool {
    RECORD.get().is_some()
}

pub(super) fn shown(path: &str) -> Cow<'_, str> {
    RECORD.get().map_or(path.into(), |root| record::shown(root, path))
}

pub(super) fn show_in(value: &mut Value, is_path: bool) {
    match value {
        Value::String(text) if is_path => *text = shown(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|it| show_in(it, is_path)),
        Value::Object(keys) => {
            keys.iter_mut().for_each(|(key, it)| show_in(it, KEYS.contains(&&**key)))
        }
        _ => {}
    }
}
