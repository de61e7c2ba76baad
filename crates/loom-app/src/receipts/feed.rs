//! The receipts as events, each given once.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::read;
use crate::store::{Cursor, Met, Root};
use loom_format::artifact::time::{Stated, Time};
use loom_format::error::{Error, Result};
use loom_format::keystone::receipt::{Kind, Receipt};
use loom_format::reach::reach;
use loom_judge::drift::events::{Story, TYPES};

const FOLLOW_EVERY: Duration = Duration::from_millis(100);

pub fn event(receipt: &Receipt) -> Value {
    let (value, own) = (&receipt.value, &receipt.value["loom"]);
    json!({
        "type": receipt.kind(),
        "id": own["keystone"],
        "timestamp": receipt.timestamp(),
        "hash": receipt.hash,
        "agreement": own["agreement"],
        "verdict": value["verdict"]["status"],
        "rules": value["verdict"]["floors_triggered"],
        "reason": own["reason"],
        "files": value["request"]["files_accessed"],
        "path": value["execution"]["files_created"][0],
        "adopted": own["adopted"],
    })
}

/// The deeds of the receipt whose hash starts so, and of all that came before it.
fn deeds_up_to(root: &Root, start: &str) -> Result<HashSet<String>> {
    let receipts = read(root, |_| true)?;
    let by_hash: HashMap<&str, &Receipt> = receipts.iter().map(|it| (&*it.hash, it)).collect();
    let find = |start: &str| match receipts
        .iter()
        .filter(|it| it.hash.starts_with(start) || it.value["receipt_id"] == start)
        .collect::<Vec<_>>()[..]
    {
        [one] => Ok(&*one.hash),
        _ => Err(Error::refused(
            format!("`{start}` is neither a time nor one event's hash"),
            "give a date, a time, or the `hash` of the last event that you saw",
        )),
    };
    let last = start.split(',').map(find).collect::<Result<Vec<&str>>>()?;
    let earlier = reach(last, |hash| {
        by_hash.get(hash).into_iter().flat_map(|it| &it.parents).map(String::as_str)
    });
    Ok(earlier
        .into_iter()
        .filter_map(|hash| Some(by_hash.get(hash)?.fact("key")?.to_owned()))
        .collect())
}

/// The type of event that a person means.
pub fn kind_named(text: &str) -> std::result::Result<&'static str, String> {
    let known = [&Kind::ALL.map(Kind::as_str)[..], &TYPES].concat();
    let found = known.iter().find(|kind| kind.eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| format!("use one of: {}", known.join(", ")))
}

/// A reader of the receipts that gives each happening once.
pub struct Feed {
    from: Option<Time>,
    before: HashSet<String>,
    kinds: Vec<String>,
    cursor: Cursor,
    story: Story,
    seen: HashSet<String>,
}

impl Feed {
    /// `since` is a time, or an event's hash.
    pub fn new(root: &Root, since: Option<&str>, kinds: &[&str]) -> Result<Self> {
        let from = since.and_then(Stated::parse).map(|when| when.start(root.config.zone));
        let before = since.filter(|_| from.is_none()).map(|hash| deeds_up_to(root, hash));
        Ok(Self {
            from,
            before: before.transpose()?.unwrap_or_default(),
            kinds: kinds.iter().map(ToString::to_string).collect(),
            cursor: Cursor::default(),
            story: Story::default(),
            seen: HashSet::default(),
        })
    }

    /// What has happened since the last call.
    pub fn advance(&mut self, root: &Root) -> Result<Vec<Value>> {
        let Self { from, before, kinds, cursor, story, seen } = self;
        let is_new = |receipt: &Receipt| {
            let time = || Stated::parse(receipt.timestamp()).map(|it| it.start(root.config.zone));
            !receipt.fact("key").is_some_and(|deed| before.contains(deed))
                && from.is_none_or(|from| time() >= Some(from))
        };
        let is_asked =
            |event: &Value| kinds.is_empty() || kinds.iter().any(|it| event["type"] == *it);
        let mut batch = Vec::new();
        // Two clones may each have a receipt for one deed, and git may rewrite the file.
        cursor.advance(root, |met| {
            if let Met::Line(number, line) = met
                && let Some(receipt) = Receipt::parse(number, line)
                && seen.insert(receipt.fact("key").unwrap_or(&receipt.hash).to_owned())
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
    kinds: &[&str],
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
