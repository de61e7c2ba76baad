//! The stops that go into the record, so that they outlast their files and hold after a merge.

use loom_format::keystone::Stop;
use loom_format::keystone::stop::Kind;
use loom_format::{Code, KeystoneId, Role, RowId, Rule};

use crate::files::{FileId, Target};
use crate::judgement::Judgement;
use crate::round;

/// The consents that their parties have taken back, and the stops that have been lifted.
pub(crate) fn of_parties(judgement: &Judgement) -> Vec<Stop> {
    let mut stops = Vec::new();
    for id in judgement
        .files
        .sorted(judgement.agenda.iter().copied().filter(|&id| judgement.files.may_stop(id)))
    {
        let (file, Some(party)) = (&judgement[id], judgement[id].author()) else { continue };
        let retraction =
            |name: String| Stop { consent: Some(name), ..Stop::of(Kind::Retraction, &file.name) };
        if file.role.is_stop() && is_lifted(judgement, id, party) {
            let is_recorded = judgement.ledger.stops_under(&file.name).next().is_some();
            stops.extend(is_recorded.then(|| Stop::of(Kind::Lift, &file.name)));
        } else if file.role == Role::Objection && !party.is_reserved() && !judgement.is_settled(id)
        {
            stops.extend(objected_consents(judgement, id, party).into_iter().map(retraction));
        }
        if file.is_withdrawal && !judgement.has_error_where(id, |rule| rule != Rule::Unreadable) {
            stops.extend(withdrawn_consents(judgement, id).into_iter().map(retraction));
        }
    }
    stops
}

fn is_lifted(judgement: &Judgement, stop: FileId, party: Code) -> bool {
    let retracted =
        judgement.ledger.stops_under(&judgement[stop].name).filter_map(|it| it.consent.as_deref());
    let mut sentences =
        retracted.flat_map(|name| judgement.stands_for(judgement.files.named(name)));
    judgement.is_withdrawn(stop)
        || sentences.any(|it| judgement.has_consented_since(stop, party, it))
}

/// Whether a stop may unseat a row. One that descends from the joint only disputes it.
fn is_unaware(judgement: &Judgement, stop: FileId, place: RowId) -> bool {
    let joint = judgement.joint_of(place).map_or(Target::Keystone(place), Target::File);
    !judgement.ledger[place].is_old && !judgement.walk_from(&[stop]).ends.contains(&joint)
}

fn withdrawn_consents(judgement: &Judgement, withdrawal: FileId) -> Vec<String> {
    let file = &judgement[withdrawal];
    let name_of =
        |reference| match judgement.subject(judgement.resolve(file.folder(), reference).ok()?) {
            Target::File(id)
                if !judgement[id].role.is_stop() && !judgement.stands_for([id]).is_empty() =>
            {
                Some(judgement[id].name.clone())
            }
            Target::Consent(place) => {
                let is_it = |name: &&String| {
                    name.starts_with(reference.name())
                        && name.split('-').next() == file.name.split('-').next()
                };
                judgement.ledger[place].consent_refs.iter().find(is_it).cloned()
            }
            _ => None,
        };
    let is_news = |name: &String| {
        judgement.ledger.consented_by(name).all(|it| is_unaware(judgement, withdrawal, it))
    };
    file.header.withdraws.iter().filter_map(name_of).filter(is_news).collect()
}

fn objected_consents(judgement: &Judgement, objection: FileId, party: Code) -> Vec<String> {
    let (ledger, mut names) = (&judgement.ledger, Vec::new());
    let stands = |sentence: &str| !judgement.has_consented_since(objection, party, sentence);
    for cited in judgement.parents(objection).into_iter().filter(|&it| !judgement.is_ratified(it)) {
        for place in judgement.keystones_after(cited) {
            let row = &ledger[place];
            if row.terms.codes().contains(&party)
                && is_unaware(judgement, objection, place)
                && stands(&row.terms.agreement)
            {
                names.extend(
                    row.consent_refs
                        .iter()
                        .filter(|it| it.starts_with(&format!("{party}-")) || **it == row.terms.name)
                        .cloned(),
                );
            }
        }
        // Another clone may stamp a joint on a consent that is here already.
        let Some(proposal) =
            round::proposal(judgement, cited).filter(|&it| !judgement.is_settled(it))
        else {
            continue;
        };
        let sentence = judgement[proposal].agreement().unwrap_or_default();
        let mut own = [judgement.children(proposal), vec![proposal, cited]].concat();
        own.retain(|&it| {
            judgement[it].author() == Some(party)
                && judgement.is_consent(it, sentence)
                && stands(sentence)
        });
        names.extend(own.into_iter().map(|it| judgement[it].name.clone()));
    }
    names
}

/// The sentences that the Captain has stopped with anything but a void that is in the record.
pub(crate) fn of_captain(judgement: &Judgement) -> Vec<Stop> {
    let ledger = &judgement.ledger;
    let is_decided = |id: &KeystoneId| {
        ledger.voids_on(id).next().is_some()
            || ledger
                .get(id)
                .is_some_and(|it| ledger.revocation(it).is_some() || ledger[it].is_sealed)
            || judgement.task_with(id).is_some()
    };
    let is_open = |&id: &FileId| {
        let file = &judgement[id];
        file.role.is_stop()
            && file.author() == Some(Code::CAPTAIN)
            && file.answered_task().is_none()
            && !judgement.is_withdrawn(id)
            && !(file.is_answer() && judgement.ids_cited_by(id).iter().any(is_decided))
    };
    let mut stops = Vec::new();
    let captains = judgement
        .agenda
        .iter()
        .copied()
        .filter(|&id| judgement.files.name(id).starts_with("CAPTAIN-"));
    for id in judgement.files.sorted(captains.filter(is_open)) {
        let own = judgement[id].agreement().filter(|_| judgement.targets(id).is_empty());
        let named = judgement.targets(id).into_iter().filter_map(|it| held(judgement, it));
        for (sentence, supersedes) in named.chain(own.map(|it| (it.to_owned(), Vec::new()))) {
            stops.push(Stop {
                agreement: Some(sentence),
                supersedes,
                ..Stop::of(Kind::Hold, &judgement[id].name)
            });
        }
    }
    stops
}

/// The sentence that something stands for, and the keystones that it would supersede.
fn held(judgement: &Judgement, target: Target) -> Option<(String, Vec<KeystoneId>)> {
    let row = match target {
        Target::File(id) if judgement[id].task.is_some() => return None,
        Target::File(id) => {
            judgement.rows_of(id).next().map(|it| &judgement.ledger[it]).or(judgement.draft(id))
        }
        Target::Keystone(place) | Target::Consent(place) => Some(&judgement.ledger[place]),
        Target::Other => None,
    };
    row.map(|it| (it.terms.agreement.clone(), it.terms.superseded.clone())).or_else(|| {
        let proposal = &judgement[round::proposal(judgement, target.file()?)?];
        Some((
            proposal.agreement()?.to_owned(),
            proposal.header.supersedes.iter().filter_map(|it| it.id()).collect(),
        ))
    })
}
