//! A proposal and the answers to it: who has agreed, and whose word is still missing.

use foldhash::HashSet;
use loom_format::artifact::is_same_sentence;
use loom_format::artifact::scope::Scope;
use loom_format::artifact::signed::Consent;
use loom_format::{Code, KeystoneId, Mode, Role, path, reach, sorted};

use crate::files::{FileId, Target};
use crate::graph::Few;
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
    /// Whether a joint has been stamped for it, and not withdrawn.
    pub has_joint: bool,
    /// The first such joint that has no error.
    pub stamped: Option<FileId>,
}

/// Whom a file is for: its `to`, else its folder's other parties, else those that it answers.
pub fn recipients(judgement: &Judgement, id: FileId) -> Vec<Code> {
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
    sorted(codes)
}

/// The parties of the nearest folder in coord that is named for some.
fn folder_parties(judgement: &Judgement, folder: &str) -> Option<Vec<Code>> {
    let coord = &judgement.config.paths.coord;
    let below = folder.strip_prefix(coord).filter(|_| path::is_within(folder, coord))?;
    below.rsplit('/').find_map(Code::of_folder)
}

/// The file that first put forward the one sentence for which this file stands.
pub fn proposal(judgement: &Judgement, id: FileId) -> Option<FileId> {
    let sentences = judgement.stands_for([id]);
    let (sentence, others) = sentences.split_first()?;
    if others.iter().any(|other| !is_same_sentence(other, sentence)) {
        return None;
    }
    let states_it =
        |id: FileId| judgement[id].agreement().is_some_and(|it| is_same_sentence(it, sentence));
    let is_bare_ack =
        |id: FileId| judgement[id].role == Role::Ack && judgement[id].agreement().is_none();
    let echoes = reach([id], |at| {
        let is_ack = judgement[at].role == Role::Ack;
        let cited = judgement.parents(at).into_iter();
        cited.filter(move |&it| is_ack && (states_it(it) || is_bare_ack(it)))
    });
    echoes.into_iter().rfind(|&it| states_it(it))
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
    Round { parties, missing, consents, objections, has_joint: !joints.is_empty(), stamped }
}

/// In an open room with no `to`, whoever consents is a party.
fn round_parties(
    judgement: &Judgement,
    proposal: FileId,
    members: &[FileId],
    sentence: &str,
) -> Vec<Code> {
    let mut parties = recipients(judgement, proposal);
    if parties.is_empty() {
        let consents = members.iter().filter(|&&id| judgement.is_consent(id, sentence));
        parties.extend(consents.filter_map(|&id| judgement[id].author()));
    }
    parties.extend(judgement[proposal].author());
    parties.retain(|code| !code.is_reserved());
    sorted(parties)
}

/// Whether a party's last word on a proposal is plainly not its consent.
pub fn has_moved_on(judgement: &Judgement, proposal: FileId, party: Code) -> bool {
    let sentence = judgement[proposal].agreement().unwrap_or_default();
    judgement.some_last_sides(party, proposal).iter().any(|&id| !judgement.is_consent(id, sentence))
}

/// The round of a proposal that its thread has left behind: every party is missing, and there is no
/// joint. It lists no consents, and one objection for each party that has any. A long thread has
/// many such proposals, and this looks at little of it for each. `None` wherever that is not enough
/// to tell, and [`of`] is needed.
pub fn left_behind(judgement: &Judgement, proposal: FileId) -> Option<Round> {
    let (file, sentence) = (&judgement[proposal], judgement[proposal].agreement()?);
    let is_missing = |&party: &Code| {
        let is_silent = file.author() != Some(party) && !judgement.speaks_later(party, proposal);
        is_silent || has_moved_on(judgement, proposal, party)
    };
    if recipients(judgement, proposal).is_empty() || judgement.may_lead_to_joint(proposal, sentence)
    {
        return None;
    }
    let parties = Some(round_parties(judgement, proposal, &[], sentence));
    let parties = parties.filter(|all| all.iter().all(is_missing))?;
    let sides =
        Vec::from_iter(parties.iter().flat_map(|&it| judgement.some_last_sides(it, proposal)));
    let has_consent = sides.iter().any(|&id| judgement.is_consent(id, sentence));
    let (stops, mut objections) = (judgement.stops.standing(judgement), Vec::new());
    for &party in &parties {
        if !stops.objectors.contains(&party) && !judgement.objects_later(party, proposal) {
            continue;
        }
        let stands = |&id: &FileId| {
            (judgement[id].role, judgement[id].author()) == (Role::Objection, Some(party))
                && id != proposal
                && !judgement.has_consented_since(id, party, sentence)
        };
        // The walk of any consent takes in the proposal and all before it.
        let mut found = sides.iter().copied().find(stands);
        reach(has_consent.then_some(proposal), |id| {
            found = found.or_else(|| stops.citing(id).find(stands));
            let earlier = if found.is_none() { judgement.parents(id) } else { Few::new() };
            earlier.into_iter().filter(|&it| !judgement.ends_walk(it))
        });
        objections.push(found?);
    }
    Some(Round { missing: parties.clone(), parties, objections, ..Round::default() })
}

/// The keystones in force between these parties on a topic, however it is spelled.
pub fn in_force_on(judgement: &Judgement, parties: &[Code], topic: &str) -> Vec<KeystoneId> {
    let ledger = &judgement.ledger;
    let places = ledger.on_like_line(&(parties.to_vec(), topic.to_owned()));
    sorted(places.filter(|&place| ledger.is_in_force(place)).map(|place| ledger[place].id.clone()))
}

/// What a signature on this file consents to, as things stand. `None` if it consents to nothing.
pub fn consent(judgement: &Judgement, id: FileId) -> Option<Consent> {
    let proposal = proposal(judgement, id).filter(|_| !judgement[id].role.is_stop())?;
    let (own, file) = (&judgement[id], &judgement[proposal]);
    let parties = match file.role {
        Role::Joint => file.codes().to_vec(),
        _ if recipients(judgement, proposal).is_empty() => Vec::new(),
        _ => round_parties(judgement, proposal, &[], ""),
    };
    let words = if own.role == Role::Joint { judgement.parents(id).to_vec() } else { vec![id] };
    let (ledger, topic) = (&judgement.ledger, file.topic());
    let ids_at = |target: Target| match target {
        Target::File(joint) => judgement.ids_of_joint(&judgement[joint].name),
        Target::Keystone(place) => vec![ledger[place].id.clone()],
        Target::Consent(_) | Target::Other => Vec::new(),
    };
    let declared =
        file.header.supersedes.iter().filter_map(|it| judgement.resolve(file.folder(), it).ok());
    let followed = judgement.walk_from(&[proposal]).ends.into_iter().flat_map(ids_at);
    let followed = followed
        .filter(|id| judgement.row_or_draft(id).is_some_and(|row| row.terms.topic == topic));
    Some(Consent {
        agreement: file.agreement()?.to_owned(),
        mode: own.header.mode.max(file.header.mode).unwrap_or(Mode::CourseMaintenance),
        may_replace: sorted(
            declared
                .flat_map(|it| ids_at(judgement.subject(it)))
                .chain(followed)
                .chain(in_force_on(judgement, &parties, &topic)),
        ),
        parties: parties.iter().map(Code::to_string).collect(),
        scope: Scope::of(&frames::frame(judgement, proposal, &words)),
        topic,
    })
}
