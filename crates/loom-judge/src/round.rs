//! A proposal and the answers to it: who has agreed, and whose word is still missing.

use foldhash::HashSet;
use loom_format::artifact::is_same_sentence;
use loom_format::artifact::scope::Scope;
use loom_format::artifact::signed::Consent;
use loom_format::text::loose;
use loom_format::{Code, KeystoneId, Mode, Role, Row, path, reach, sorted};

use crate::files::{FileId, Target};
use crate::judgement::Judgement;
use crate::outcome::State;
use crate::stages::frames;
use crate::tasks;

#[derive(Clone, Debug, Default)]
pub struct Round {
    /// The proposal's author and recipients, sorted.
    pub parties: Vec<Code>,
    /// The parties whose consent a joint would lack.
    pub missing: Vec<Code>,
    /// The consents that a joint would cite.
    pub consents: Vec<FileId>,
    /// The objections that stand against it.
    pub objections: Vec<FileId>,
    /// The parties' last words that are no consent: objections, rival proposals and ACKs of those.
    pub dissents: Vec<FileId>,
    /// Whether a joint has been stamped for it, and not withdrawn.
    pub has_joint: bool,
    /// The first such joint that has no error.
    pub stamped: Option<FileId>,
}

/// Whom a file is for, with each successor in the place of a retired agent.
pub fn recipients(judgement: &Judgement, id: FileId) -> Vec<Code> {
    let mut codes = judgement.config.retired.stand_ins(addressees(judgement, id));
    codes.retain(|&code| Some(code) != judgement[id].author());
    codes
}

/// Whether a file is for nobody in particular.
pub fn is_open_to_all(judgement: &Judgement, id: FileId) -> bool {
    addressees(judgement, id).is_empty()
}

/// A file's `to`, else its folder's other parties, else those that it answers.
fn addressees(judgement: &Judgement, id: FileId) -> Vec<Code> {
    if tasks::is_undelivered(judgement, id) {
        return Vec::new();
    }
    let file = &judgement[id];
    let mut codes = file.header.to.to_vec();
    if file.header.to_all {
        codes.extend(judgement.config.roster.keys());
    }
    if codes.is_empty() {
        codes = folder_parties(judgement, file.folder()).unwrap_or_else(|| {
            judgement.parents(id).iter().flat_map(|&it| judgement[it].codes()).copied().collect()
        });
    }
    codes.retain(|&code| Some(code) != file.author() && code != Code::AXM);
    codes
}

/// The parties of the nearest folder in coord that is named for some.
fn folder_parties(judgement: &Judgement, folder: &str) -> Option<Vec<Code>> {
    let coord = &judgement.config.paths.coord;
    let below = folder.strip_prefix(coord).filter(|_| path::is_within(folder, coord))?;
    below.rsplit('/').find_map(Code::of_folder)
}

/// The file that first put forward the one sentence for which this file stands.
pub fn proposal(judgement: &Judgement, id: FileId) -> Option<FileId> {
    judgement.origin(id)
}

/// Whether a file puts a sentence forward for agreement, and has not been withdrawn.
pub fn proposes(judgement: &Judgement, id: FileId) -> bool {
    let file = &judgement[id];
    file.agreement().is_some()
        && !matches!(file.role, Role::Joint | Role::Notice | Role::Seal | Role::Void)
        && !judgement.is_withdrawn(id)
}

pub fn of(judgement: &Judgement, proposal: FileId) -> Round {
    let sentence = judgement[proposal].agreement().unwrap_or_default();
    let states_it =
        |id: FileId| judgement[id].agreement().is_some_and(|it| is_same_sentence(it, sentence));
    let mut joints = Vec::new();
    let members = reach([proposal], |id| {
        let mut later = judgement.children(id);
        joints.extend(later.iter().filter(|&&it| judgement.ends_walk(it) && states_it(it)));
        later.retain(|&it| !judgement.changes_topic(id, it));
        // An objection to a joint of this round belongs to the round.
        later.retain(|&it| {
            !judgement.ends_walk(it) || (states_it(it) && !judgement.is_ratified(it))
        });
        later
    });
    let joints = judgement.files.sorted(joints);
    let parties = round_parties(judgement, proposal, &members, sentence);

    // Talk that takes no side changes nobody's word, unless a consent comes to cite it.
    let stating = members.iter().copied().filter(|&id| judgement[id].agreement().is_some());
    let acks_of =
        |id| judgement.children(id).into_iter().filter(|&it| judgement[it].role == Role::Ack);
    let standing: HashSet<FileId> = reach(stating, acks_of).into_iter().collect();
    // Nor does a consent that anyone could have written.
    let is_hearsay = |id: FileId| {
        !judgement.is_vouched_for(id)
            && judgement.stands_for([id]).iter().all(|it| is_same_sentence(it, sentence))
    };
    let takes_side = |id: FileId| {
        judgement[id].role == Role::Objection || (standing.contains(&id) && !is_hearsay(id))
    };
    let members: HashSet<FileId> = members.into_iter().collect();
    let words = |&party: &Code| judgement.last_words(party, &members, takes_side);
    let is_consent = |id: FileId| id == proposal || judgement.is_consent(id, sentence);
    let (mut consents, dissents): (Vec<FileId>, Vec<FileId>) =
        parties.iter().flat_map(words).partition(|&id| is_consent(id));

    let walk = judgement.walk_from(&consents);
    let stops = judgement.stops.standing(judgement);
    let mut objections = Vec::from_iter(walk.files.iter().flat_map(|&id| stops.citing(id)));
    objections.extend(&dissents);
    objections.retain(|&id| {
        let is_open = |party: Code| {
            parties.contains(&party) && !judgement.has_consented_since(id, party, sentence)
        };
        id != proposal
            && judgement[id].role == Role::Objection
            && judgement[id].author().is_some_and(is_open)
    });
    let objections = judgement.files.sorted(objections);
    let is_missing = |&party: &Code| {
        let last = judgement.last_words(party, &walk.members, |_| true);
        let is_own = |id: &FileId| judgement[*id].author() == Some(party);
        !consents.iter().any(is_own)
            || dissents.iter().chain(&objections).any(is_own)
            || !last.iter().all(|&word| judgement.is_consent(word, sentence))
    };
    let missing = parties.iter().copied().filter(is_missing).collect();
    let cited: HashSet<FileId> = consents.iter().flat_map(|&id| judgement.parents(id)).collect();
    consents.retain(|id| !cited.contains(id));
    let stamped = joints.iter().copied().find(|&it| judgement.state(it) != Some(&State::Invalid));
    Round {
        parties,
        missing,
        consents,
        objections,
        dissents,
        has_joint: !joints.is_empty(),
        stamped,
    }
}

/// In an open room with no `to`, whoever consents is a party.
fn round_parties(
    judgement: &Judgement,
    proposal: FileId,
    members: &[FileId],
    sentence: &str,
) -> Vec<Code> {
    let mut parties = recipients(judgement, proposal);
    if is_open_to_all(judgement, proposal) {
        let consents = members.iter().filter(|&&id| judgement.is_consent(id, sentence));
        parties.extend(consents.filter_map(|&id| judgement[id].author()));
    }
    parties.extend(judgement[proposal].author());
    parties.retain(|code| !code.is_reserved());
    judgement.config.retired.stand_ins(parties)
}

/// Whether a party's last word on a proposal is plainly not its consent.
pub fn has_moved_on(judgement: &Judgement, proposal: FileId, party: Code) -> bool {
    let sentence = judgement[proposal].agreement().unwrap_or_default();
    judgement.some_last_sides(party, proposal).iter().any(|&id| !judgement.is_consent(id, sentence))
}

/// The keystones in force on a topic, however it is spelled, that an agreement of these parties would
/// replace: their own, those of the agents whose places they have taken, and the Captain's rule.
pub fn in_force_on(judgement: &Judgement, parties: &[Code], topic: &str) -> Vec<KeystoneId> {
    let (ledger, retired) = (&judgement.ledger, &judgement.config.retired);
    let lines = [parties, &[Code::CAPTAIN]].map(|codes| (codes.to_vec(), topic.to_owned()));
    let mut places = Vec::from_iter(lines.iter().flat_map(|line| ledger.on_like_line(line)));
    if !retired.0.is_empty() {
        let topic = loose(topic);
        places.extend(ledger.all().filter(|&at| {
            let terms = &ledger[at].terms;
            retired.stand_ins(terms.codes()) == parties && loose(&terms.topic) == topic
        }));
    }
    sorted(places.into_iter().filter(|&at| ledger.is_in_force(at)).map(|at| ledger[at].id.clone()))
}

fn ids_at(judgement: &Judgement, target: Target) -> Vec<KeystoneId> {
    match target {
        Target::File(joint) => judgement.ids_of_joint(&judgement[joint].name),
        Target::Keystone(place) => vec![judgement.ledger[place].id.clone()],
        Target::Consent(_) | Target::Other => Vec::new(),
    }
}

/// What a proposal names under `supersedes`, and what is in force on its topic.
pub(crate) fn named_or_on_topic(
    judgement: &Judgement,
    proposal: FileId,
    parties: &[Code],
) -> Vec<KeystoneId> {
    let file = &judgement[proposal];
    let declared =
        file.header.supersedes.iter().filter_map(|it| judgement.resolve(file.folder(), it).ok());
    let declared = declared.flat_map(|it| ids_at(judgement, judgement.subject(it)));
    sorted(declared.chain(in_force_on(judgement, parties, &file.topic())))
}

/// What a signature on this file consents to, as things stand. `None` if it consents to nothing.
pub fn consent(judgement: &Judgement, id: FileId) -> Option<Consent> {
    let proposal = proposal(judgement, id).filter(|_| !judgement[id].role.is_stop())?;
    let (own, file) = (&judgement[id], &judgement[proposal]);
    let parties = match file.role {
        Role::Joint => file.codes().to_vec(),
        _ if is_open_to_all(judgement, proposal) => Vec::new(),
        _ => round_parties(judgement, proposal, &[], ""),
    };
    let words = if own.role == Role::Joint { judgement.parents(id).to_vec() } else { vec![id] };
    let (ledger, topic) = (&judgement.ledger, file.topic());
    let followed =
        judgement.walk_from(&[proposal]).ends.into_iter().flat_map(|it| ids_at(judgement, it));
    let followed = Vec::from_iter(
        followed
            .filter(|id| judgement.row_or_draft(id).is_some_and(|row| row.terms.topic == topic)),
    );
    let mut replaced = named_or_on_topic(judgement, proposal, &parties);
    let may_replace = sorted(replaced.iter().chain(&followed).cloned());
    if replaced.is_empty() {
        let is_own = |row: &Row| parties.is_empty() || row.terms.codes() == parties;
        replaced.extend(
            followed.into_iter().filter(|id| judgement.row_or_draft(id).is_some_and(is_own)),
        );
    }
    replaced.retain(|id| ledger.get(id).is_none_or(|at| ledger.is_in_force(at)));
    let frame =
        frames::inheriting(judgement, frames::frame(judgement, proposal, &words), &replaced);
    Some(Consent {
        agreement: file.agreement()?.to_owned(),
        mode: own.header.mode.max(file.header.mode).unwrap_or(Mode::CourseMaintenance),
        may_replace,
        parties: parties.iter().map(Code::to_string).collect(),
        scope: Scope {
            permits: crate::proposal::permits(judgement, proposal).to_vec(),
            ..Scope::of(&frame)
        },
        topic,
    })
}
