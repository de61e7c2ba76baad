//! The story of a row or a draft: the files that it rests on, and why it awaits the Captain.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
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
        (Some(place), _) if judgement.is_under_review(place) => {
            match (ledger.contest(place), holds().next()) {
                (Some(contest), _) => holds().chain([Reason::Contested(contest)]).collect(),
                (None, None) => vec![Reason::RatifiedAfterNotice],
                (None, Some(_)) => holds().chain([Reason::StaysInForce]).collect(),
            }
        }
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
    // A row that the Captain sealed with no joint has its proposal for a source.
    let is_joint = joint.is_some_and(|id| judgement[id].role != Role::Message);
    let place = if is_joint { grounds.len() } else { 0 };
    grounds.splice(place..place, joint);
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
    let joint = judgement.source_of(row);
    let walk = judgement.walk_from(&grounds);
    let speaks =
        |&id: &FileId| judgement[id].agreement().is_some() || judgement[id].role == Role::Objection;
    let earlier = walk.files.iter().copied().filter(speaks);
    let mut stops: Vec<FileId> = grounds.iter().flat_map(|&id| judgement.children(id)).collect();
    if let Some(joint) = joint {
        stops.extend(judgement.stops.standing(judgement).on(
            judgement,
            joint,
            &row.terms.agreement,
            &judgement.walk(joint),
        ));
    }
    stops.retain(|&id| judgement[id].role.is_stop() && !judgement[id].is_answer());
    let held = judgement.ledger.get(&row.id).and_then(|place| judgement.stops.by_row.get(&place));
    stops.extend(held.into_iter().flatten());
    let thread = judgement.files.sorted(earlier.chain(stops).chain(grounds.iter().copied()));
    let depths = depths(judgement, &thread, joint);
    let told = |id: FileId| {
        let is_answered = |party| {
            walk.members.contains(&id)
                || judgement.has_consented_since(id, party, &row.terms.agreement)
        };
        let is_standing = judgement[id].role == Role::Objection
            && !judgement.is_withdrawn(id)
            && !judgement[id].author().is_some_and(is_answered);
        let sentence = judgement[id].agreement().or_else(|| match judgement[id].role.is_stop() {
            true => judgement.stands_for(judgement.parents(id)).pop(),
            false => Some(&row.terms.agreement),
        });
        ReceiptFile {
            agreement: sentence.map(str::to_owned),
            depth: depths.get(&id).copied(),
            standing: is_standing,
            ..receipt_file(judgement, id)
        }
    };
    let mut files = Vec::from_iter(thread.into_iter().map(told));
    let attached = |id| ReceiptFile { role: Part::Attachment, ..receipt_file(judgement, id) };
    files.extend(attachments(judgement, &grounds).into_iter().map(attached));
    let seals = Vec::from_iter(seals.into_iter().filter(|it| !grounds.contains(it)));
    files.extend(listed(&[&endorsements(judgement, &grounds), &seals, &voids]));
    in_order(&mut files);
    files
}

/// Puts the files of a story in the order of their back-references. What stood against the joint
/// comes after it, and the Captain's answers come last, in the order in which they were given.
pub fn in_order(files: &mut [ReceiptFile]) {
    files.sort_by_key(|file| match (file.role, file.depth) {
        (Part::Attachment, _) => (1, 0, file.role),
        (Part::Objection, _) if file.standing => (2, file.depth.unwrap_or_default(), file.role),
        (Part::Task | Part::Proposal | Part::Objection | Part::Consent, depth) => {
            (0, depth.unwrap_or_default(), file.role)
        }
        (Part::Joint, _) => (1, 0, file.role),
        (role, _) => (3, 0, role.min(Part::Seal)),
    });
}

/// The length of the longest chain of back-references from each file, up to earlier joints.
fn depths(
    judgement: &Judgement,
    files: &[FileId],
    joint: Option<FileId>,
) -> HashMap<FileId, usize> {
    let parents = |id| {
        judgement
            .parents(id)
            .into_iter()
            .filter(|&it| Some(it) == joint || !judgement.ends_walk(it))
    };
    let (mut depths, mut pending) =
        (HashMap::default(), Vec::from_iter(files.iter().map(|&id| (id, false))));
    while let Some((id, is_expanded)) = pending.pop() {
        if is_expanded {
            depths.insert(id, parents(id).map(|it| depths[&it] + 1).max().unwrap_or_default());
        } else if let Entry::Vacant(unseen) = depths.entry(id) {
            unseen.insert(0);
            pending.push((id, true));
            pending.extend(parents(id).map(|it| (it, false)));
        }
    }
    depths
}

/// The surviving files that these list under `attachments`, or that they cite and are no messages.
pub fn attachments(judgement: &Judgement, ids: &[FileId]) -> Vec<FileId> {
    let own = foldhash::HashSet::from_iter(ids);
    let listed = ids.iter().map(|&id| &judgement[id]).flat_map(|file| {
        file.header
            .attachments
            .iter()
            .filter_map(|name| judgement.files.at(&path::join(file.folder(), name)?))
    });
    let cited =
        ids.iter().flat_map(|&id| judgement.parents(id)).filter(|&it| judgement.is_data(it));
    judgement.files.sorted(listed.chain(cited).filter(|it| !own.contains(it)))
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
        agreement: file.agreement().map(str::to_owned),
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
        Role::Message | Role::Claim | Role::Adopted | Role::Inert => Part::Message,
        Role::Notice => Part::Notice,
        Role::Note => Part::Note,
        Role::Signal => Part::Signal,
        Role::Attachment => Part::Attachment,
    }
}
