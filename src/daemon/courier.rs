//! `--on-message`: a command of the operator's, run once for each new piece of an agent's mail.

use std::collections::BTreeSet;
use std::time::Instant;

use loom_app::agent::brief;
use loom_app::harness::connection;
use loom_app::{Loom, Root};
use loom_views::tidings;

use super::runner::Runner;

/// What has been announced, so that a restart repeats nothing and misses nothing.
const MEMORY: &str = ".loom/delivered.json";

pub(super) struct Courier {
    runner: Runner,
    announced: BTreeSet<String>,
    /// When the next claim lapses, which no event tells.
    pub(super) next_lapse: Option<Instant>,
}

impl Courier {
    pub(super) fn start(root: &Root, command: String) -> Self {
        let announced =
            root.read(MEMORY, u64::MAX).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self {
            runner: Runner::start(root, "--on-message", command),
            announced: announced.unwrap_or_default(),
            next_lapse: None,
        }
    }

    /// The mail stays unread.
    pub(super) fn announce(&mut self, loom: &mut Loom) {
        let Ok(mail) = brief::unread_by_agent(loom) else { return };
        let (root, mut now) = (&loom.root, BTreeSet::new());
        let lapse =
            mail.iter().filter_map(|it| loom_app::code::claims::next_lapse(loom, it.0)).min();
        self.next_lapse =
            lapse.and_then(|it| Instant::now().checked_add((it - root.now()).to_std().ok()?));
        let links = std::cell::LazyCell::new(|| connection::links(root, []));
        for (agent, news) in
            mail.iter().flat_map(|(agent, all)| all.iter().map(move |it| (agent, it)))
        {
            let key = format!("{agent} {:x}", tidings::key(news));
            if !self.announced.contains(&key) {
                let link =
                    links.iter().find(|it| it.agent == agent.as_str()).cloned().unwrap_or_default();
                let event = serde_json::json!({
                    "type": "message", "agent": agent, "kind": news.kind, "path": news.path, "from": news.from, "id": news.id,
                    "harness": link.harness, "worktree": link.worktree, "session": link.session,
                });
                self.runner.run(&event, Some(*agent));
            }
            now.insert(key);
        }
        if now != self.announced {
            root.keep(MEMORY, serde_json::json!(now).to_string().as_bytes());
            self.announced = now;
        }
    }
}
