//! The story of a row or a draft: the files that it rests on, and why it awaits the Captain.

use loom_format::artifact::time;
use loom_format::receipt::ReceiptFile;
use loom_format::text::{clip, nfc};
use loom_format::{Artifact, Part, Role, Row, path};

use crate::files::FileId;
use crate::judgement::Judgement;
use crate::outcome::{Reason, State};
use crate::stages::answers::Answers;
use crate::stages::stops;
use crate::tasks::{Stage, is_undelivered, stage};

/// Why a task, a draft or a row awaits the Captain. Empty if it does not.
pub fn reasons(judgement: &Judgement, row: &Row) -> Vec<Reason> {
    let ledger = &judgement.ledger;
    let holds = || judgement.holds_on(row).into_iter().map(|id| stops::reason(&judgement[id]));
    if let Some(id) = judgement.task_with(&row.id) {
        let task =
            judgement[id].task.as_ref().filter(|_| stage(judgement, id) == Some(Stage::Held));
        let Some((skill, to)) = task.and_then(|it| Some((it.skill, it.to?))) else {
            return Vec::new();
        };
        let own = Reason::Task { skill, to, was_sealed: !is_undelivered(judgement, id) };
        return [own].into_iter().chain(holds()).collect();
    }
    match (ledger.get(&row.id), judgement.outcome_of(&row.id).map(|it| &it.state)) {
        (None, Some(State::Pending(reasons))) => reasons.clone(),
        (Some(place), _) if judgement.is_under_review(place) => match holds().next() {
            _ if ledger.is_contested(place) => vec![Reason::Contested],
            None => vec![Reason::RatifiedAfterNotice],
            Some(_) => holds().chain([Reason::StaysInForce]).collect(),
        },
        _ => Vec::new(),
    }
}

/// The files that a seal would approve: a task, or what survives of the proposals, the consents and
/// the joint, in that order.
pub fn grounds(judgement: &Judgement, row: &Row) -> Vec<FileId> {
    if let Some(task) = judgement.task_with(&row.id) {
        return vec![task];
    }
    let joint = judgement.source_of(row);
    let folder = joint.map_or(path::folder(&row.source_ref), |id| judgement[id].folder());
    let words = judgement.words_of_row(row, folder);
    let mut grounds = judgement.with_proposals(&words, &row.terms.agreement);
    grounds.retain(|&id| Some(id) != joint);
    grounds.sort_by_key(|&id| judgement[id].role == Role::Ack);
    grounds.extend(joint);
    grounds
}

/// The validators' seals that cite any of these files, or the notice of one.
pub fn endorsements(judgement: &Judgement, cited: &[FileId]) -> Vec<FileId> {
    let endorses = |&id: &FileId| {
        judgement[id].is_verdict(Role::Seal)
            && !judgement.has_error(id)
            && !judgement.is_withdrawn(id)
    };
    judgement.files.sorted(cited.iter().flat_map(|&id| judgement.children(id)).filter(endorses))
}

/// The grounds and the verdicts on them, in the order of the story.
pub fn receipt_files(judgement: &Judgement, row: &Row) -> Vec<ReceiptFile> {
    let (grounds, Answers { seals, voids }) = (grounds(judgement, row), judgement.answers_on(row));
    let listed = |ids: &[&[FileId]]| {
        Vec::from_iter(ids.concat().into_iter().map(|id| receipt_file(judgement, id)))
    };
    if judgement.task_with(&row.id).is_some() {
        let mut files = listed(&[&grounds, &judgement.holds_on(row), &seals, &voids]);
        files[0].role = Part::Task;
        return files;
    }
    let mut stops: Vec<FileId> = grounds.iter().flat_map(|&id| judgement.children(id)).collect();
    stops.retain(|&id| judgement[id].role.is_stop() && !judgement[id].is_answer());
    if let Some(joint) = judgement.source_of(row) {
        let in_folder = judgement.stops.in_folder(judgement, judgement[joint].folder());
        stops.extend(in_folder.on(judgement, joint, &row.terms.agreement, &judgement.walk(joint)));
    }
    let held = judgement.ledger.get(&row.id).and_then(|place| judgement.stops.by_row.get(&place));
    stops.extend(held.into_iter().flatten());
    stops.retain(|id| !grounds.contains(id));
    let (holds, objections): (Vec<FileId>, Vec<FileId>) =
        judgement.files.sorted(stops).into_iter().partition(|&id| judgement[id].is_hold());
    // An objection that a consent has answered came before that consent.
    let is_consent = |&id: &FileId| matches!(judgement[id].role, Role::Ack | Role::Joint);
    let (proposals, consents) =
        grounds.split_at(grounds.iter().position(is_consent).unwrap_or(grounds.len()));
    let endorsements = endorsements(judgement, &grounds);
    listed(&[proposals, &objections, consents, &holds, &endorsements, &seals, &voids])
}

fn receipt_file(judgement: &Judgement, id: FileId) -> ReceiptFile {
    let file = &judgement[id];
    ReceiptFile {
        path: nfc(&file.path).into(),
        role: match part(file) {
            Part::Seal if file.header.overrules => Part::Overrule,
            // Whatever else a row rests on is some party's last word.
            Part::Message | Part::Notice | Part::Note | Part::Signal | Part::Attachment => {
                Part::Consent
            }
            part => part,
        },
        from: file.codes().iter().map(ToString::to_string).collect(),
        stamped_at: time::format(judgement.time(file)),
        words: file.header.words.as_ref().map(|words| clip(words, 1000).into_owned()),
        frame: file.header.frame.as_ref().map(|frame| serde_json::json!(frame)),
        withdrawn: file.role.is_stop() && judgement.is_withdrawn(id),
        ..ReceiptFile::default()
    }
}

/// The part that a file plays in its thread.
pub fn part(file: &Artifact) -> Part {
    match file.role {
        Role::Joint => Part::Joint,
        Role::Seal if file.is_answer() => Part::Seal,
        Role::Void if file.is_answer() => Part::Void,
        Role::Seal => Part::Endorsement,
        Role::Void if file.is_veto() => Part::Veto,
        Role::Void | Role::Hold => Part::Hold,
        Role::Objection => Part::Objection,
        Role::Ack => Part::Consent,
        Role::Message if file.agreement().is_some() => Part::Proposal,
        Role::Message | Role::Adopted | Role::Inert => Part::Message,
        Role::Notice => Part::Notice,
        Role::Note => Part::Note,
        Role::Signal => Part::Signal,
        Role::Attachment => Part::Attachment,
    }
}
