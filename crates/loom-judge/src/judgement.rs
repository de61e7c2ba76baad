//! The result of judging a root.

use loom_format::measure::Drift;
use loom_format::{KeystoneId, Role, Row, RowId, Verdict, notice_id, reach};

use crate::files::FileId;
use crate::graph::Graph;
use crate::outcome::State;
use crate::stages::answers::{
    AnswerIndex, Answers, Subject, is_doubtful, recorded_voids, said, subjects, verify,
};
use crate::stages::stops::{self, Stops};

/// The state of each undecided joint, and the rows that are due. It is also the graph of the root's
/// files, whose `ledger` has those rows. What is settled is looked at only when it is asked about.
pub struct Judgement<'a> {
    pub(crate) graph: Graph<'a>,
    pub(crate) answers: AnswerIndex,
    pub(crate) stops: Stops,
    /// Each after those that it builds on.
    pub(crate) due_rows: Vec<(RowId, Row)>,
}

impl<'a> std::ops::Deref for Judgement<'a> {
    type Target = Graph<'a>;

    fn deref(&self) -> &Graph<'a> {
        &self.graph
    }
}

impl Judgement<'_> {
    /// The Captain's answers that bind a row or a draft.
    pub fn answers_on(&self, row: &Row) -> Answers {
        self.answers.on(self, row)
    }

    /// The file name and the reason of each void that stands against it, whether or not that file survives.
    pub fn voids_on(&self, row: &Row) -> Vec<(String, Option<String>)> {
        let Answers { seals, voids } = self.answers_on(row);
        let recorded = recorded_voids(self, row, &seals)
            .into_iter()
            .map(|it| (it.file.clone(), it.reason.clone()));
        let mut all = loom_format::sorted(
            voids
                .iter()
                .map(|&it| (self[it].name.clone(), self[it].header.words.clone()))
                .chain(recorded),
        );
        all.dedup_by(|one, other| one.0 == other.0);
        all
    }

    pub fn reason_of_voids(&self, row: &Row) -> Option<String> {
        let mut reasons = Vec::from_iter(self.voids_on(row).into_iter().filter_map(|it| it.1));
        reasons.dedup();
        (!reasons.is_empty()).then(|| reasons.join("\n"))
    }

    /// The hashes of the answers in files that count now and would not under another trust, and of the
    /// joints that would lose their ids of format 1.
    pub fn lapsing_answers(&self, next: &loom_format::trust::Trust) -> Vec<loom_format::Digest> {
        let answers = self.files.in_role(Role::Seal).chain(self.on_agenda(Role::Void));
        let old =
            self.judged().into_iter().filter_map(|joint| self.draft(joint)).filter(|it| it.is_old);
        let mut hashes =
            Vec::from_iter(old.map(|it| crate::stages::route::draft_hash(&it.id, &it.scope)));
        hashes.retain(|hash| !next.accepts(|| hash.clone()));
        for id in answers.filter(|&id| self[id].is_answer()) {
            for row in self.ids_cited_by(id).iter().filter_map(|it| self.row_or_draft(it)) {
                let (kind, ruling) = said(self, id, row);
                let statement = row.statement(kind, &ruling);
                hashes.extend(
                    (verify(self, id, row).is_ok() && statement.proof(next).is_err())
                        .then(|| statement.hash()),
                );
            }
        }
        hashes
    }

    /// Whether an id has been voided, though its joint may no longer give a draft to check against.
    pub fn has_void(&self, id: &KeystoneId, joint: &str) -> bool {
        let may_count = |&void: &FileId| {
            self[void].header.signature.is_some() || !self.config.trust.is_enrolled()
        };
        match self.row_or_draft(id) {
            Some(row) => !self.voids_on(row).is_empty(),
            None if self.ledger.voids_on(id).next().is_some() => true,
            None => self.answers.claimed(self, id, joint).voids.iter().any(may_count),
        }
    }

    /// The Captain's reason, if this joint is voided or its keystone revoked.
    pub fn void_reason(&self, joint: FileId) -> Option<String> {
        let reason = if self.state(joint) == Some(&State::Voided) {
            let recorded =
                || self.ledger.voids_of(&self[joint].name).find_map(|it| it.reason.clone());
            self.draft(joint).map_or_else(recorded, |draft| self.reason_of_voids(draft))
        } else {
            self.rows_of(joint).find_map(|place| self.ledger.revocation(place))?.reason.clone()
        };
        Some(reason.unwrap_or_default())
    }

    /// The ids that a note or an answer is about.
    pub fn ids_cited_by(&self, id: FileId) -> Vec<KeystoneId> {
        let ids = subjects(self, id).into_iter().flat_map(|subject| match subject {
            Subject::Id(id) => vec![id],
            Subject::Joint(name) => self.ids_of_joint(&name),
        });
        ids.collect()
    }

    /// The holds that stand against a row, or against the draft of a joint, a proposal or a task.
    pub fn holds_on(&self, row: &Row) -> Vec<FileId> {
        let mut holds = match (self.ledger.get(&row.id), self.outcome_of(&row.id)) {
            (Some(place), _) => return self.stops.on_row(self, &self.answers, place),
            (None, Some(outcome)) => outcome.stops.clone(),
            (None, None) => {
                let source = self.task_with(&row.id).or_else(|| self.source_of(row));
                source.map(|it| self.holds_on_file(it)).unwrap_or_default()
            }
        };
        holds.retain(|&id| {
            (self[id].is_hold() || is_doubtful(self, &self.answers, id, row))
                && !self.is_withdrawn(id)
        });
        holds
    }

    /// At least the holds that cite a file, or an ACK of it.
    pub(crate) fn holds_on_file(&self, id: FileId) -> Vec<FileId> {
        let is_passed =
            |it: FileId| it == id || (self[it].role == Role::Ack && self[id].task.is_none());
        let mut found =
            reach([id], |it| if is_passed(it) { self.children(it) } else { Vec::new() });
        found.retain(|&it| it != id && self[it].role.is_stop());
        self.files.sorted(found)
    }

    /// The strictest verdict among those holds.
    pub fn held_as(&self, row: &Row) -> Option<Verdict> {
        self.holds_on(row).into_iter().filter_map(|id| stops::verdict(&self[id])).max()
    }

    /// Whether a row is before the Captain.
    pub fn is_under_review(&self, place: RowId) -> bool {
        self.stops.is_under_review(self, &self.answers, place)
    }

    /// Every such row, in order of id.
    pub fn under_review(&self) -> Vec<RowId> {
        let noticed = self.on_agenda(Role::Notice).filter_map(|id| notice_id(&self[id].name));
        let noticed = noticed.filter_map(|id| self.ledger.get(&id));
        let rows = noticed.chain(self.ledger.contested()).chain(self.stops.by_row.keys().copied());
        self.ledger.sorted_by_id(rows.filter(|&place| self.is_under_review(place)))
    }

    /// The objections to a file or to what it rests on, from which it does not itself descend.
    pub fn objections_to(&self, id: FileId) -> Vec<FileId> {
        let (walk, stops) = (self.walk_from(&[id]), self.stops.standing(self));
        let found = walk.files.iter().flat_map(|&it| stops.citing(it));
        let stands = |it: &FileId| self[*it].role == Role::Objection && !walk.members.contains(it);
        self.files.sorted(found.filter(stands))
    }

    /// What the drift guard made of the joints that had no row, each with the row that it measured.
    pub(crate) fn drifts(&self) -> impl Iterator<Item = (FileId, &Row, &Drift)> {
        let measured =
            |id: FileId| self.outcomes[&id].drift.as_deref().map(|it| (id, &it.0, &it.1));
        self.judged().into_iter().filter_map(measured)
    }

    /// What the guard's hold on a row or a draft says, or will say once it is written.
    pub fn drift_account(&self, row: &Row) -> Option<String> {
        let measure = self.outcome_of(&row.id).and_then(|it| it.drift.as_ref()?.1.measure());
        measure.map(|it| it.account()).or_else(|| {
            let mut holds = self.holds_on(row).into_iter().map(|id| &self[id]);
            holds.find(|hold| stops::is_drift_hold(hold, row))?.header.words.clone()
        })
    }
}
