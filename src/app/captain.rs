//! The Captain's seal and void. Each is a stamped file, like one dropped by hand, and then a pass.

use super::lookup::{self, Named};
use super::pass::lock_for_writing;
use super::{Loom, Scope, now};
use crate::artifact::stamp::short_slug;
use crate::artifact::{Moment, Role, notice_id, time};
use crate::error::{Error, Result};
use crate::keystone::{Row, Terms};
use crate::store::Root;
use crate::text::{quoted, sha256};
use crate::weave::{Action, State, Target, Weave};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Seal,
    Void,
}

/// What an answer did.
pub(crate) struct Decision {
    pub(crate) action: Action,
    pub(crate) id: String,
    /// The answer's own file.
    pub(crate) path: String,
    pub(crate) agreement: String,
    /// What is now in force on the same parties and topic, or in the place of a revoked keystone.
    pub(crate) now_in_force: Vec<Row>,
}

/// Something that can be answered, and the files that the answer should cite beside its id.
struct Item {
    id: String,
    terms: Terms,
    also_cites: Vec<String>,
}

/// Answers all the items, or none if any one cannot be answered.
pub(crate) fn answer(
    root: Root,
    answer: Answer,
    items: &[String],
    words: &str,
) -> Result<Vec<Decision>> {
    let lock = lock_for_writing(&root)?;
    let mut loom = Loom::read(root.clone());
    // Whatever is due is done first, so that the answer meets the root as it stands.
    loom.pass(&lock, &Scope::default(), &mut Vec::new())?;
    let mut items = loom.judge(|weave| {
        items.iter().map(|text| item(&root, weave, answer, text)).collect::<Result<Vec<Item>>>()
    })??;
    let mut seen = foldhash::HashSet::default();
    items.retain(|item| seen.insert(item.id.clone()));

    let paths =
        items.iter().map(|item| write(&root, answer, item, words)).collect::<Result<Vec<_>>>()?;
    loom.tree.refresh(&root, &paths);
    loom.pass(&lock, &Scope::default(), &mut Vec::new()).map_err(|error| {
        let help = format!(
            "{}; the answer is in the inbox, and the next `loom weave` applies it",
            error.help
        );
        Error { help, ..error }
    })?;
    loom.judge(|weave| {
        items
            .into_iter()
            .zip(paths)
            .map(|(item, path)| decision(weave, answer, item, path))
            .collect()
    })?
}

fn item(root: &Root, weave: &Weave<'_>, answer: Answer, text: &str) -> Result<Item> {
    let (id, also_cites) = match lookup::find(root, weave, text)? {
        Named::Id(id) => (id, Vec::new()),
        Named::File(found) => {
            let file = &weave.files[found];
            let (ids, also_cites) = match file.role {
                Role::Notice => (notice_id(&file.name).into_iter().collect(), Vec::new()),
                Role::Joint => (weave.ids_of_joint(&file.name), Vec::new()),
                Role::Note => (weave.ids_cited_by(found), vec![file.name.clone()]),
                Role::Void if file.is_answer() => {
                    (weave.ids_cited_by(found), vec![file.name.clone()])
                }
                _ => (Vec::new(), Vec::new()),
            };
            match &ids[..] {
                [id] => (id.clone(), also_cites),
                [] if file.role == Role::Joint => {
                    return Err(stuck(weave, &file.name, Target::File(found)));
                }
                [] => {
                    return Err(Error::refused(
                        format!("{} is about no joint", file.name),
                        SEE_INBOX,
                    ));
                }
                _ => {
                    let message = format!(
                        "{} has stood for several agreements: {}",
                        file.name,
                        ids.join(", ")
                    );
                    return Err(Error::refused(
                        message,
                        "answer by id; `loom inbox` shows the open one",
                    ));
                }
            }
        }
    };
    let row = answerable(weave, answer, &id, &also_cites)?;
    Ok(Item { id: row.id.clone(), terms: row.terms.clone(), also_cites })
}

const SEE_INBOX: &str = "`loom inbox` lists what awaits an answer";

fn stuck(weave: &Weave<'_>, what: &str, target: Target) -> Error {
    let findings =
        if let Target::File(joint) = target { weave.findings_of(joint) } else { Vec::new() };
    match findings.into_iter().min_by_key(|finding| finding.severity) {
        Some(finding) => Error::refused(
            format!("{what} cannot be answered yet: {}", finding.message),
            finding.help,
        ),
        None => Error::refused(
            format!("the joint of {what} has changed, is withdrawn, or is gone"),
            SEE_INBOX,
        ),
    }
}

/// The row or draft with this id, if the answer would decide it.
fn answerable<'a>(
    weave: &'a Weave<'_>,
    answer: Answer,
    id: &str,
    cited: &[String],
) -> Result<&'a Row> {
    let ledger = weave.ledger();
    let refuse = |what: &str, help: &str| Err(Error::refused(format!("{id} {what}"), help));
    if let Some(place) = ledger.keystone(id) {
        return match answer {
            _ if ledger.revocation(place).is_some() => {
                refuse("is revoked", "its parties can stamp a new joint")
            }
            Answer::Seal if ledger[place].is_sealed => refuse("is sealed already", SEE_INBOX),
            Answer::Seal if !weave.is_under_review(place) => {
                refuse("was ratified by its parties, and awaits no seal", SEE_INBOX)
            }
            _ => Ok(&ledger[place]),
        };
    }
    let target = weave.by_id(id).unwrap_or(Target::Other);
    let Target::File(joint) = target else { return Err(stuck(weave, id, target)) };
    let Some(draft) = weave.draft(joint).filter(|draft| draft.id == id) else {
        return Err(stuck(weave, id, target));
    };
    match (weave.state(joint), answer) {
        (Some(State::Voided), Answer::Void) => refuse("is voided already", SEE_INBOX),
        (Some(State::Voided), Answer::Seal) => {
            let voids = weave.verdict(id, &draft.terms.name).voids;
            match voids
                .iter()
                .map(|&void| &weave.files[void].name)
                .find(|name| !cited.contains(name))
            {
                Some(void) => {
                    refuse("is voided", &format!("to replace the void, run `loom seal {void}`"))
                }
                None => Ok(draft),
            }
        }
        (Some(State::Waiting(_)), Answer::Seal) => Err(stuck(weave, id, target)),
        _ => Ok(draft),
    }
}

fn write(root: &Root, answer: Answer, item: &Item, words: &str) -> Result<String> {
    let time = root.config.zone.at(now());
    let list =
        |texts: Vec<&String>| texts.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", ");
    let text = format!(
        "---\nback_reference: [{}]\nstamped_at: {}\nparties: [{}]\nagreement: {}\n---\n{}\n",
        list([&item.id].into_iter().chain(&item.also_cites).collect()),
        time::format(time),
        list(item.terms.parties.iter().collect()),
        quoted(&item.terms.agreement),
        words.trim(),
    );
    let kind = if answer == Answer::Seal { "SEAL" } else { "VOID" };
    let (moment, stamp) = (Moment::of(time.naive_local()), item.terms.stamp());
    let (inbox, slug, hex) =
        (&root.config.paths.inbox, short_slug(&stamp.slug), &item.terms.digest()[..10]);
    // Two clones may answer in the same minute; files that differ must not share a name.
    let tag = &sha256(text.as_bytes())[..6];
    root.create_revised(
        |rev| format!("{inbox}/CAPTAIN-{kind}-{rev}-{moment}-{slug}-{hex}-{tag}.md"),
        text.as_bytes(),
    )
}

fn decision(weave: &Weave<'_>, answer: Answer, item: Item, path: String) -> Result<Decision> {
    let ledger = weave.ledger();
    let place = ledger.get(&item.id);
    let action = match (answer, place) {
        (Answer::Void, None) => Action::Voided,
        (Answer::Void, Some(place)) if ledger.revocation(place).is_some() => Action::Revoked,
        (Answer::Seal, Some(place)) if ledger[place].is_sealed => Action::Sealed,
        _ => {
            let message = format!("{path} is written, but {} is not decided", item.id);
            return Err(Error::refused(message, "`loom validate` says why"));
        }
    };
    let line = item.terms.line();
    let earlier = item.terms.superseded.iter().filter_map(|id| ledger.get(id));
    let mut standing: Vec<_> =
        ledger.on_line(&line).chain(ledger.displaced_with(earlier)).collect();
    standing.retain(|&place| ledger.is_in_force(place));
    ledger.sort_by_age(&mut standing, weave.config().zone);
    standing.dedup();
    let now_in_force = standing.into_iter().map(|place| ledger[place].clone()).collect();
    Ok(Decision { action, id: item.id, path, agreement: item.terms.agreement, now_in_force })
}
