//! What one session of an agent has been told. If that is lost, things are only told again.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::time::{Duration, SystemTime};

use loom_format::text::sha256;
use loom_format::{Code, KeystoneId};
use loom_views::news::Mark;
use serde::{Deserialize, Serialize};

use crate::Root;
use crate::store::CACHE;

const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    pub(super) session: String,
    /// The keystones that it has been shown before an edit.
    pub(super) governing: BTreeSet<KeystoneId>,
    pub(super) told: BTreeSet<Mark>,
    /// What it has been kept from stopping for.
    pub(super) held_for: BTreeSet<Mark>,
    pub(super) woken_for: BTreeSet<Mark>,
    /// What its harness could not pass on before an edit.
    pub(super) postponed: String,
    pub(super) needs_brief: bool,
    pub(super) compactions: usize,
    /// The process that waits for its mail. Any other gives up.
    pub(super) waiter: Option<u32>,
}

fn folder(agent: Code) -> String {
    format!("{CACHE}/sessions/{agent}")
}

fn path(agent: Code, key: &str) -> String {
    format!("{}/{}.json", folder(agent), &sha256(key.as_bytes())[..16])
}

impl Memory {
    pub(super) fn read(root: &Root, agent: Code, key: &str) -> Option<Self> {
        serde_json::from_slice(&root.read(&path(agent, key), u64::MAX).ok()?).ok()
    }

    /// A harness runs hooks side by side, so they take turns. The flag says whether the memory can be kept.
    pub(super) fn edit<T>(
        root: &Root,
        agent: Code,
        key: &str,
        edit: impl FnOnce(&mut Self, bool) -> T,
    ) -> T {
        let path = path(agent, key);
        let open = || {
            (root.has_file(&path) || (root.make_cache() && root.create(&path, b"").is_ok()))
                .then_some(())?;
            let file = File::options()
                .read(true)
                .write(true)
                .custom_flags(libc::O_NOFOLLOW)
                .open(root.at(&path))
                .ok()?;
            file.lock().ok().map(|()| file)
        };
        let (mut file, mut bytes) = (open(), Vec::new());
        file.iter_mut().for_each(|it| _ = it.read_to_end(&mut bytes));
        let mut memory: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        let outcome = edit(&mut memory, file.is_some());
        let text = serde_json::json!(memory).to_string();
        _ = file.map(|mut it| {
            it.rewind()
                .and_then(|()| it.write_all(text.as_bytes()))
                .and_then(|()| it.set_len(text.len() as u64))
        });
        outcome
    }
}

fn sessions(root: &Root, agent: Code) -> impl Iterator<Item = (SystemTime, std::path::PathBuf)> {
    let entries = fs::read_dir(root.at(&folder(agent))).into_iter().flatten().flatten();
    entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path())))
}

/// When a hook last ran for an agent, and in which session.
pub(super) fn latest(root: &Root, agent: Code) -> Option<(SystemTime, String)> {
    let (time, path) = sessions(root, agent).max()?;
    Some((time, serde_json::from_slice::<Memory>(&fs::read(path).ok()?).ok()?.session))
}

pub(super) fn forget_old(root: &Root, agent: Code) {
    let old = sessions(root, agent).filter(|it| it.0.elapsed().is_ok_and(|age| age > KEPT_FOR));
    old.filter_map(|it| root.relative(&it.1))
        .filter(|it| root.has_file(it))
        .for_each(|it| _ = root.remove(&it));
}
