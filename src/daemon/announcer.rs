//! `--on-inbox`: a command of the operator's, run once for each new item.

use std::collections::BTreeSet;
use std::time::Instant;

use loom_app::{Loom, Root};
use loom_format::path;
use loom_views::inbox::{self, Item, Kind};
use loom_views::stalled;

use super::runner::Runner;

/// What has been announced, so that a restart repeats nothing and misses nothing.
const MEMORY: &str = ".loom/announced.json";

pub(super) struct Announcer {
    runner: Runner,
    announced: Option<BTreeSet<String>>,
    /// When the next proposal stalls, which no event tells.
    pub(super) next_stall: Option<Instant>,
}

fn key(item: &Item) -> String {
    // A stalled proposal's id changes with each consent.
    item.id
        .as_deref()
        .filter(|_| item.kind != Kind::Stalled)
        .unwrap_or(path::name(&item.path))
        .to_owned()
}

impl Announcer {
    pub(super) fn start(root: &Root, command: String) -> Self {
        let announced =
            root.read(MEMORY, u64::MAX).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { runner: Runner::start(root, "--on-inbox", command), announced, next_stall: None }
    }

    /// With no memory of an earlier run, what is in the inbox before the first pass is not new.
    pub(super) fn take_stock(&mut self, loom: &mut Loom) {
        if self.announced.is_none() {
            let now = loom.root.now();
            let mut old = loom.judge().map(|it| inbox::items(&it, now)).unwrap_or_default();
            old.retain(|item| loom.tree.files.at(&item.path).is_some());
            self.announced = Some(old.iter().map(key).collect());
            self.remember(&loom.root);
        }
    }

    pub(super) fn announce(&mut self, loom: &mut Loom) {
        let now = loom.root.now();
        self.next_stall = None;
        let Ok((mut items, next)) =
            loom.judge().map(|it| (inbox::items(&it, now), stalled::at(&it, now).1))
        else {
            return;
        };
        self.next_stall = next.and_then(|it| Instant::now().checked_add((it - now).to_std().ok()?));
        // A decision is announced once its notice is there to be read.
        let before = self.announced.take().unwrap_or_default();
        let is_there = |item: &Item| {
            !loom.root.is_woven(&item.path) || loom.tree.files.at(&item.path).is_some()
        };
        items.retain(|it| it.kind != Kind::Decision || before.contains(&key(it)) || is_there(it));
        for item in items.iter().filter(|item| !before.contains(&key(item))) {
            let mut event = serde_json::json!(item);
            event["type"] = "inbox".into();
            self.runner.run(&event, None);
        }
        self.announced = Some(items.iter().map(key).collect());
        if self.announced.as_ref() != Some(&before) {
            self.remember(&loom.root);
        }
    }

    /// It is disposable, so a failure to keep it is no error.
    fn remember(&self, root: &Root) {
        root.keep(MEMORY, serde_json::json!(self.announced).to_string().as_bytes());
    }
}
