//! `digest`. It remembers rows and not only a time, since a sync can bring in rows from long ago.

use chrono::TimeDelta;
use foldhash::HashSet;
use loom_format::artifact::time;
use loom_format::{KeystoneId, Result, Row, Time};
use loom_judge::Judgement;
use loom_views::digest::{self, Line};
use serde::{Deserialize, Serialize};

use crate::store::home::{DIGESTED, Home};
use crate::{Loom, Root, identity};

/// How far back the first digest goes.
const FIRST: TimeDelta = TimeDelta::weeks(1);

/// One digest, with the rows that no earlier one knew.
#[derive(Serialize, Deserialize)]
struct Given {
    at: String,
    rows: Vec<KeystoneId>,
}

pub struct Digest {
    pub since: Time,
    /// No later than the oldest row in it.
    pub reaches_back_to: Time,
    pub lines: Vec<Line>,
    /// `None` if it is not the Captain's, or is for a time that was named.
    given: Option<Given>,
}

pub fn digest(root: &Root, since: Option<Time>) -> Result<Digest> {
    Ok(of(root, &Loom::read(root.clone()).judge()?, since))
}

pub fn of(root: &Root, judgement: &Judgement<'_>, since: Option<Time>) -> Digest {
    let now = root.now();
    let (ledger, earlier) = (&judgement.ledger, Home::of(&root.folder).lines::<Given>(DIGESTED));
    let last = earlier.last().and_then(|it| it.at.parse().ok());
    let known = HashSet::from_iter(earlier.iter().flat_map(|it| &it.rows));
    let start = since.or(last).unwrap_or(now - FIRST);
    let time = |row: &Row| {
        row.effective_at
            .as_ref()
            .and_then(|it| it.parse().ok())
            .or_else(|| row.time(root.config.zone))
    };
    // A row that awaits the Captain is news once it takes effect.
    let rows = ledger.all().filter(|&at| !ledger.is_contested(at));
    let unknown = Vec::from_iter(rows.clone().filter(|&at| !known.contains(&ledger[at].id)));
    let shown = match since.is_none() && last.is_some() {
        true => unknown.clone(),
        false => rows.filter(|&at| time(&ledger[at]) >= Some(start)).collect(),
    };
    let reaches_back_to = shown.iter().filter_map(|&at| time(&ledger[at])).fold(start, Time::min);
    let given = Given {
        at: time::format(now),
        rows: unknown.iter().map(|&at| ledger[at].id.clone()).collect(),
    };
    let given = Some(given).filter(|_| since.is_none() && !identity::is_agent());
    Digest { since: start, reaches_back_to, lines: digest::lines(judgement, shown, now), given }
}

impl Digest {
    /// Call this once the Captain has it.
    pub fn confirm(&self, root: &Root) {
        Home::of(&root.folder).append(DIGESTED, self.given.as_slice());
    }
}
