//! The files that tell the story of a row or a draft, for its receipts and its replay.

use super::{FileId, Weave};
use loom_format::artifact::{Code, Role, path, time};
use loom_format::keystone::Row;
use loom_format::keystone::receipt::ReceiptFile;
use loom_format::reach::reach;
use loom_format::text::{clip, nfc};

impl Weave<'_> {
    /// What survives of the proposals, the consents and the joint, in that order.
    pub(super) fn grounds(&self, row: &Row) -> Vec<FileId> {
        let joint = self.source_of(row);
        let folder = joint.map_or(path::folder(&row.source_ref), |id| self.files[id].folder());
        let mut grounds =
            self.with_proposals(&self.words_of_row(row, folder), &row.terms.agreement);
        grounds.retain(|&id| Some(id) != joint);
        grounds.sort_by_key(|&id| self.files[id].role == Role::Ack);
        grounds.extend(joint);
        grounds
    }

    /// The files that a seal would approve: a task, or the grounds of a row or a draft.
    pub fn papers(&self, row: &Row) -> Vec<FileId> {
        self.task_with(&row.id).map_or_else(|| self.grounds(row), |task| vec![task])
    }

    /// What the agents and the Captain have said to each other about these files, oldest first.
    pub fn remarks(&self, papers: &[FileId]) -> Vec<FileId> {
        let is_remark = |&id: &FileId| {
            let file = &self.files[id];
            file.role == Role::Note
                || file.role == Role::Message && file.author() == Some(Code::CAPTAIN)
        };
        let leads_on = |id: &FileId| is_remark(id) || self.files[*id].role == Role::Notice;
        let mut found =
            reach(papers.iter().copied(), |id| self.children(id).into_iter().filter(leads_on));
        found.retain(|id| is_remark(id) && !self.is_withdrawn(*id));
        found.sort_by_key(|&id| self.files[id].time(self.config().zone));
        found
    }

    /// The paths of the surviving files that these list under `attachments`.
    pub(super) fn attachments(&self, ids: &[FileId]) -> Vec<String> {
        let files = ids.iter().map(|&id| &self.files[id]);
        let listed = files.flat_map(|file| {
            file.header.attachments.iter().filter_map(|name| path::join(file.folder(), name))
        });
        listed.filter(|path| self.files.at(path).is_some()).collect()
    }

    /// The surviving files on which a row or a draft rests, and the verdicts on it, in the order of
    /// the story.
    pub fn exhibits(&self, row: &Row) -> Vec<ReceiptFile> {
        if let Some(task) = self.task_with(&row.id) {
            return self.task_exhibits(task, row);
        }
        let (joint, grounds) = (self.source_of(row), self.grounds(row));
        let mut brakes: Vec<FileId> = grounds.iter().flat_map(|&id| self.children(id)).collect();
        brakes.retain(|&id| self.files[id].role.is_stop() && !self.files[id].is_answer());
        if let Some(joint) = joint {
            brakes.extend(self.brakes_on(joint, &row.terms.agreement, &self.walk(joint)));
        }
        brakes.extend(
            self.ledger.get(&row.id).and_then(|place| self.held.get(&place)).into_iter().flatten(),
        );
        brakes.retain(|id| !grounds.contains(id));
        self.files.sort(&mut brakes);
        let (endorsements, verdict) = (self.endorsements(&grounds), self.verdict(row));
        // An objection that a consent has answered came before that consent.
        let (objections, holds): (Vec<FileId>, Vec<FileId>) =
            brakes.into_iter().partition(|&id| !self.is_hold(id));
        let first_consent =
            grounds.iter().position(|&id| matches!(self.files[id].role, Role::Ack | Role::Joint));
        let (proposals, consents) = grounds.split_at(first_consent.unwrap_or(grounds.len()));
        let all = [
            proposals,
            &objections,
            consents,
            &holds,
            &endorsements,
            &verdict.seals,
            &verdict.voids,
        ]
        .concat();
        all.into_iter().map(|id| self.exhibit(id)).collect()
    }

    pub(super) fn exhibit(&self, id: FileId) -> ReceiptFile {
        let file = &self.files[id];
        let role = match self.part_of(id) {
            "seal" if file.header.overrules => "overrule",
            // Whatever else a row rests on is some party's last word.
            "message" | "notice" | "note" | "signal" | "attachment" => "consent",
            part => part,
        };
        ReceiptFile {
            path: nfc(&file.path).into_owned(),
            role: role.to_owned(),
            from: file.codes().iter().map(ToString::to_string).collect(),
            stamped_at: time::format(file.time(self.config().zone)),
            words: file.header.words.as_ref().map(|words| clip(words, 1000).into_owned()),
            frame: file.header.frame.as_ref().map(|frame| serde_json::json!(frame)),
            withdrawn: file.role.is_stop() && self.is_withdrawn(id),
            sha256: None,
            marks_sha256: None,
        }
    }
}
