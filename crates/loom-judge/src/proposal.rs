//! How a proposal stands, when it stalls, and the row that the Captain may give it with no joint.

use loom_format::artifact::is_same_sentence;
use loom_format::artifact::permit::Permit;
use loom_format::artifact::scope::Scope;
use loom_format::keystone::Provenance;
use loom_format::text::{loose, nfc};
use loom_format::{Code, Mode, Role, Row, RowId, Terms, Time, sorted};

use crate::files::FileId;
use crate::judgement::Judgement;
use crate::round::{self, Round};
use crate::stages::{frames, signatures};

#[derive(Clone, Debug)]
pub enum Course {
    Open(Round),
    Withdrawn,
    /// It has this joint, which has no row yet.
    Stamped(FileId),
    Agreed(RowId),
    Voided,
    /// A rival in its thread became this keystone.
    Lost(RowId),
    /// Its author has since taken another side.
    Abandoned,
}

/// Whether an agent first put a sentence forward in this file.
pub fn is_one(judgement: &Judgement, id: FileId) -> bool {
    let file = &judgement[id];
    file.agreement().is_some()
        && matches!(file.role, Role::Message | Role::Ack | Role::Objection)
        && file.task.is_none()
        && file.author().is_some_and(|it| !it.is_reserved())
        && (file.role != Role::Ack || round::proposal(judgement, id) == Some(id))
}

pub fn course(judgement: &Judgement, proposal: FileId) -> Course {
    let (file, ledger) = (&judgement[proposal], &judgement.ledger);
    let says_it = |&at: &RowId| {
        is_same_sentence(&ledger[at].terms.agreement, file.agreement().unwrap_or_default())
    };
    if let Some(place) = ledger.of_joint(&file.name).chain(ledger.consented_by(&file.name)).next() {
        return Course::Agreed(place);
    } else if judgement.is_withdrawn(proposal) {
        return Course::Withdrawn;
    } else if ledger.voids_of(&file.name).next().is_some() {
        return Course::Voided;
    } else if let Some(place) = winner(judgement, proposal) {
        return if says_it(&place) { Course::Agreed(place) } else { Course::Lost(place) };
    } else if file.author().is_some_and(|it| round::has_moved_on(judgement, proposal, it)) {
        return Course::Abandoned;
    }
    let round = round::of(judgement, proposal);
    match round.stamped {
        Some(joint) => {
            judgement.rows_of(joint).next().map_or(Course::Stamped(joint), Course::Agreed)
        }
        None => Course::Open(round),
    }
}

/// The keystone that has settled a proposal's matter among all of its parties. Two that each state
/// another topic are no rivals.
fn winner(judgement: &Judgement, proposal: FileId) -> Option<RowId> {
    let (file, retired) = (&judgement[proposal], &judgement.config.retired);
    judgement.keystones_since(proposal).find(|&at| {
        let row = &judgement.ledger[at];
        let states_topic =
            judgement.source_of(row).is_none_or(|it| judgement[it].header.topic.is_some());
        let is_apart = |topic: &String| states_topic && loose(topic) != loose(&row.terms.topic);
        let (agreed, parties) = (row.terms.codes(), round::recipients(judgement, proposal));
        let is_in = |it: Code| it.is_reserved() || retired.left_out(it, &agreed).is_none();
        !file.header.topic.as_ref().is_some_and(is_apart)
            && parties.into_iter().chain(file.author()).all(is_in)
    })
}

/// The proposals among these files that are still open.
pub fn open_among(
    judgement: &Judgement,
    files: impl IntoIterator<Item = FileId>,
) -> Vec<(FileId, Round)> {
    let open = |id: FileId| match course(judgement, id) {
        Course::Open(round) if !judgement.has_error(id) => Some((id, round)),
        _ => None,
    };
    files.into_iter().filter(|&id| is_one(judgement, id)).filter_map(open).collect()
}

/// The holds that stand against an open proposal.
pub fn holds(judgement: &Judgement, proposal: FileId) -> Vec<FileId> {
    let mut holds = judgement.holds_on_file(proposal);
    holds.retain(|&id| judgement[id].is_hold() && !judgement.is_withdrawn(id));
    holds
}

/// Whether nobody is left who could agree to an open proposal.
pub fn lacks_partner(judgement: &Judgement, proposal: FileId, round: &Round) -> bool {
    round.parties.len() < 2 && !round::is_open_to_all(judgement, proposal)
}

/// The changes to locked files for which a proposal asks. It must be for the Captain alone.
pub fn permits<'a>(judgement: &'a Judgement, proposal: FileId) -> &'a [Permit] {
    let header = &judgement[proposal].header;
    if header.to[..] == [Code::CAPTAIN] && !header.to_all { &header.permits } else { &[] }
}

/// When an open proposal goes to the Captain. `None` if it is there at once.
pub fn due(judgement: &Judgement, proposal: FileId, round: &Round) -> Option<Time> {
    let file = &judgement[proposal];
    let can_go_on =
        holds(judgement, proposal).is_empty() && !lacks_partner(judgement, proposal, round);
    let due = file.header.due.unwrap_or_default();
    can_go_on.then(|| due.counted_from(judgement.time(file), judgement.config.zone))
}

/// The row of an open proposal, for the Captain to seal or void. Its id covers who has not consented.
pub fn draft(judgement: &Judgement, proposal: FileId, round: &Round) -> Row {
    let (file, ledger) = (&judgement[proposal], &judgement.ledger);
    let sentence = file.agreement().unwrap_or_default();
    let mut words = judgement.with_proposals(&round.consents, sentence);
    words.retain(|&id| judgement[id].author().is_some_and(|it| !round.missing.contains(&it)));
    let words = judgement.files.sorted(words);
    let mut superseded = round::named_or_on_topic(judgement, proposal, &round.parties);
    superseded.retain(|id| ledger.get(id).is_some_and(|at| ledger.is_in_force(at)));
    let frame =
        frames::inheriting(judgement, frames::frame(judgement, proposal, &words), &superseded);
    let absent = round.missing.iter().map(Code::to_string).collect();
    let modes = words.iter().chain([&proposal]).filter_map(|&id| judgement[id].header.mode);
    let of_lock = frames::touches_lock(judgement, frame.bounds.lock == Some(true), &superseded)
        .then_some(Mode::DirectionChange);
    let parties = if round.parties.is_empty() { file.codes() } else { &round.parties };
    let terms = Terms {
        name: file.name.clone(),
        parties: parties.iter().map(|code| format!("{code}-000")).collect(),
        agreement: sentence.to_owned(),
        mode: modes.chain(of_lock).max().unwrap_or(Mode::CourseMaintenance),
        topic: file.topic(),
        superseded,
        scope: Scope {
            absent,
            permits: permits(judgement, proposal).to_vec(),
            ..Scope::of(&frame)
        }
        .if_any(),
    };
    let mut consents = signatures::of(judgement, &words);
    // The answer carries the row in its frontmatter, which has room for only so many.
    let mut room = 16_000_usize;
    consents.retain(|it| {
        room = room.saturating_sub(it.statement().len() + it.signature.len());
        room > 0
    });
    let provenance = Provenance {
        stamped_at: judgement.time(file),
        source_ref: nfc(&file.path).into(),
        source_sha256: terms.digest(),
        consent_refs: sorted(words.iter().map(|&id| judgement[id].name.clone())),
        consents,
        follows: Vec::new(),
    };
    Row::new(terms, provenance, &frame)
}

/// The row under which the Captain can void a joint that has none, because it is stuck.
pub fn draft_of_stuck(judgement: &Judgement, joint: FileId) -> Option<Row> {
    let file = &judgement[joint];
    let terms = Terms {
        name: file.name.clone(),
        parties: file.parties(),
        agreement: file.agreement().unwrap_or(&file.name).to_owned(),
        mode: file.header.mode.unwrap_or(Mode::CourseMaintenance),
        topic: file.topic(),
        superseded: sorted(file.header.supersedes.iter().filter_map(|it| it.id())),
        scope: None,
    };
    let provenance = Provenance {
        stamped_at: judgement.time(file),
        source_ref: nfc(&file.path).into(),
        source_sha256: file.sha256.clone()?,
        ..Provenance::default()
    };
    Some(Row::new(terms, provenance, &Default::default()))
}
