//! The receipts as events, each given once.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use loom_format::artifact::time::Stated;
use loom_format::artifact::when::When;
use loom_format::receipt::Intent;
use loom_format::text::label;
use loom_format::{Digest, Receipt, Result, Time, reach};
use loom_views::drift_events::{Story, TYPES};
use loom_views::replay::event;
use serde_json::Value;

use crate::receipts::read;
use crate::refuse;
use crate::store::{Cursor, Met, Root};

const FOLLOW_EVERY: Duration = Duration::from_millis(100);

/// The keys of the receipt whose hash starts so, and of all that came before it.
fn keys_up_to(root: &Root, start: &str) -> Result<HashSet<Digest>> {
    let receipts = read(root, |_| true)?;
    let by_hash: HashMap<&Digest, &Receipt> = receipts.iter().map(|it| (it.hash(), it)).collect();
    let find = |start: &str| {
        let is_it = |it: &&Receipt| it.hash().starts_with(start) || it.receipt_id == start;
        let [one] = Vec::from_iter(receipts.iter().filter(is_it))[..] else {
            let help = "give a date, a time, or the `hash` of the last event that you saw";
            return refuse(format!("`{start}` is neither a time nor one event's hash"), help);
        };
        Ok(one.hash())
    };
    let last = start.split(',').map(find).collect::<Result<Vec<&Digest>>>()?;
    let earlier =
        reach(last, |hash| by_hash.get(hash).into_iter().flat_map(|it| &it.vault.parents));
    Ok(earlier.into_iter().filter_map(|hash| Some(by_hash.get(hash)?.loom.key.clone())).collect())
}

/// The type of event that a person means.
pub fn kind_named(text: &str) -> std::result::Result<String, String> {
    let known = Vec::from_iter(Intent::ALL.map(label).into_iter().chain(TYPES.map(String::from)));
    let found = known.iter().find(|kind| kind.eq_ignore_ascii_case(text));
    found.cloned().ok_or_else(|| format!("use one of: {}", known.join(", ")))
}

/// A reader of the receipts that gives each happening once.
#[derive(Default)]
pub struct Feed {
    from: Option<Time>,
    before: HashSet<Digest>,
    kinds: Vec<String>,
    cursor: Cursor,
    story: Story,
    seen: HashSet<Digest>,
}

impl Feed {
    /// `since` is a time, or an event's hash.
    pub fn new(root: &Root, since: Option<&str>, kinds: &[String]) -> Result<Self> {
        let from = since
            .and_then(When::parse)
            .map(|when| when.seen_from(crate::now(), root.config.zone).start(root.config.zone));
        let before = since.filter(|_| from.is_none()).map(|hash| keys_up_to(root, hash));
        let before = before.transpose()?.unwrap_or_default();
        Ok(Self { from, before, kinds: kinds.to_vec(), ..Self::default() })
    }

    /// What has happened since the last call.
    pub fn advance(&mut self, root: &Root) -> Result<Vec<Value>> {
        let Self { from, before, kinds, cursor, story, seen } = self;
        let is_new = |receipt: &Receipt| {
            let time = || Stated::parse(&receipt.timestamp).map(|it| it.start(root.config.zone));
            !before.contains(&receipt.loom.key) && from.is_none_or(|from| time() >= Some(from))
        };
        let is_asked =
            |event: &Value| kinds.is_empty() || kinds.iter().any(|it| event["type"] == *it);
        let mut batch = Vec::new();
        // Two clones may each have a receipt for one thing, and git may rewrite the file.
        cursor.advance(root, |met| {
            if let Met::Line(_, line) = met
                && let Some(receipt) = Receipt::parse(line)
                && seen.insert(receipt.loom.key.clone())
            {
                let of_guard = story.tell(&receipt);
                if is_new(&receipt) {
                    batch.extend([event(&receipt)].into_iter().chain(of_guard).filter(is_asked));
                }
            }
        })?;
        Ok(batch)
    }
}

/// Gives `emit` each happening once, a batch at a time.
pub fn events(
    root: &Root,
    since: Option<&str>,
    kinds: &[String],
    follows: bool,
    mut emit: impl FnMut(Vec<Value>) -> Result<()>,
) -> Result<()> {
    let mut feed = Feed::new(root, since, kinds)?;
    loop {
        emit(feed.advance(root)?)?;
        if !follows {
            return Ok(());
        }
        std::thread::sleep(FOLLOW_EVERY);
    }
}
