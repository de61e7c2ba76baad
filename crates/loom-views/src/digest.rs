//! What has happened since the Captain last looked, and what is not moving.

use loom_format::{Code, KeystoneId, RootPath, RowId, Time};
use loom_judge::Judgement;
use loom_judge::code::claims;
use serde::Serialize;

use crate::disputes;
use crate::inbox::{self, Kind, Replaced};
use crate::open::{self, TipState};

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Heading {
    /// By agents alone.
    Replaced,
    New,
    Revoked,
    Stalled,
    Disputed,
    /// Anything else in the inbox.
    Pending,
    /// Files that an agent holds, or whose work is blocked.
    Claimed,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub kind: Heading,
    pub id: Option<KeystoneId>,
    pub path: RootPath,
    pub agents: Vec<Code>,
    pub agreement: Option<String>,
    pub replaces: Vec<Replaced>,
    /// Why it was replaced, revoked or disputed, or is in the inbox.
    pub reason: Option<String>,
    pub sealed: bool,
}

fn of_row(judgement: &Judgement, place: RowId) -> Option<Line> {
    let (ledger, row) = (&judgement.ledger, &judgement.ledger[place]);
    let replaces = inbox::replaced(judgement, row);
    let kind = match &row.revokes {
        Some(_) => Heading::Revoked,
        None if !ledger.has_effect(place) => return None,
        None if row.is_sealed || replaces.is_empty() => Heading::New,
        None => Heading::Replaced,
    };
    let old = row.terms.superseded.iter().filter_map(|id| ledger.row(id));
    let said = Vec::from_iter(
        row.carried
            .revises
            .clone()
            .into_iter()
            .chain(old.flat_map(|it| row.scope.loosening(&it.scope))),
    );
    Some(Line {
        kind,
        id: Some(row.keystone_id().clone()),
        path: row.source_ref.clone(),
        agents: row.terms.codes(),
        agreement: Some(row.terms.agreement.clone()),
        replaces,
        reason: row.reason.clone().or_else(|| Some(said.join(" ")).filter(|it| !it.is_empty())),
        sealed: row.is_sealed,
    })
}

/// These rows, newest first, and all that is open at `now`.
pub fn lines(judgement: &Judgement, mut rows: Vec<RowId>, now: Time) -> Vec<Line> {
    judgement.ledger.sort_by_age(&mut rows, judgement.config.zone);
    let mut lines = Vec::from_iter(rows.into_iter().rev().filter_map(|at| of_row(judgement, at)));
    lines.extend(inbox::items(judgement, now).into_iter().map(|item| Line {
        kind: if item.kind == Kind::Stalled { Heading::Stalled } else { Heading::Pending },
        id: item.id,
        path: item.path,
        agents: item.waiting,
        agreement: item.agreement.or(item.text),
        replaces: item.replaces,
        reason: Some(item.reason),
        sealed: false,
    }));
    let mut disputed = Vec::from_iter(disputes::by_keystone(judgement));
    disputed.sort_by_key(|it| &judgement.ledger[it.0].id);
    for (row, objection) in disputed
        .iter()
        .flat_map(|(at, all)| all.iter().map(|it| (&judgement.ledger[*at], it.clone())))
    {
        lines.push(Line {
            kind: Heading::Disputed,
            id: Some(row.id.clone()),
            path: objection.path,
            agents: Vec::from_iter(objection.from),
            agreement: Some(row.terms.agreement.clone()),
            replaces: Vec::new(),
            reason: objection.words,
            sealed: row.is_sealed,
        });
    }
    let told =
        foldhash::HashSet::from_iter(disputed.iter().flat_map(|it| &it.1).map(|it| &it.path));
    let tips = open::tips(judgement, judgement.files.all()).into_iter();
    lines.extend(
        tips.filter(|tip| tip.state == TipState::Disputed && !told.contains(&tip.path)).filter_map(
            |tip| {
                let id = judgement.files.at(&tip.path)?;
                let against = judgement.stands_for(judgement.parents(id)).pop().map(str::to_owned);
                Some(Line {
                    kind: Heading::Disputed,
                    id: None,
                    path: tip.path,
                    agents: judgement[id].codes().to_vec(),
                    agreement: tip.agreement.or(against),
                    replaces: Vec::new(),
                    reason: tip.reason,
                    sealed: false,
                })
            },
        ),
    );
    let claims = claims::all(judgement.files, judgement.config, now).into_iter();
    lines.extend(claims.filter(|it| it.state <= claims::State::Blocked).map(|claim| Line {
        kind: Heading::Claimed,
        id: None,
        agreement: Some(
            Vec::from_iter([claim.paths.join(", ")].into_iter().chain(claim.goal)).join(": "),
        ),
        path: claim.path,
        agents: vec![claim.agent],
        replaces: Vec::new(),
        reason: claim.reason.map(|it| format!("it is blocked: {it}")),
        sealed: false,
    }));
    lines.sort_by_key(|it| it.kind);
    lines
}
