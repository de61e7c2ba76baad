//! Paths as the reader can open them. The record lies in git's folder, so a path from its root means
//! something only where a link makes it so.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use loom_app::store::record::Record;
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

/// The path itself if it leads to the same place from here, else the whole path.
pub(super) fn shown(path: &str) -> Cow<'_, str> {
    let Some(root) = RECORD.get().filter(|_| !path.is_empty() && !path.starts_with('/')) else {
        return path.into();
    };
    let leads_there = |part: &Path| part.canonicalize().is_ok_and(|it| it == root.join(part));
    let is_in_root = path.contains('/') || root.join(path).exists();
    if !is_in_root || Path::new(path).ancestors().any(leads_there) || leads_there(Path::new(".")) {
        return path.into();
    }
    root.join(path).to_string_lossy().into_owned().into()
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
