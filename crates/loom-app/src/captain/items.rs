//! What can be answered, and why something cannot.

use loom_format::keystone::Answer;
use loom_format::{Error, Finding, Result, Role, Row, notice_id};
use loom_judge::proposal::{self, Course};
use loom_judge::tasks::Stage;
use loom_judge::{FileId, Judgement, State, Target, findings, tasks};

use loom_views::mail;

use crate::lookup::{self, Named};
use crate::{Root, documents, refuse};

/// A row or draft that can be answered, and the files that the answer should cite beside its id.
pub(super) struct Item {
    pub(super) row: Row,
    pub(super) also_cites: Vec<String>,
    /// The holds on a task, a proposal or a sealed row, which only a seal that names them releases.
    pub(super) releases: Vec<String>,
    /// An auditor's VOID that stands against it.
    pub(super) veto: Option<String>,
    pub(super) is_task: bool,
    /// No joint gives its row, so the answer carries that.
    pub(super) is_carried: bool,
}

pub(super) fn find(
    root: &Root,
    judgement: &Judgement<'_>,
    answer: Answer,
    text: &str,
) -> Result<Item> {
    // A void is in the record though its file is gone.
    let recorded = judgement
        .ledger
        .stops_under(text)
        .find(|it| it.file == text)
        .and_then(|it| it.keystone.clone());
    let named = recorded
        .clone()
        .map_or_else(|| lookup::find(root, judgement, text), |id| Ok(Named::Id(id)))?;
    if let Some(row) = without_joint(judgement, answer, &named)? {
        if answer == Answer::Seal {
            documents::require(root, &row)?;
        }
        return Ok(Item {
            is_carried: true,
            ..item(judgement, &row, vec![row.terms.name.clone()])
        });
    }
    let (id, also_cites) = match named {
        Named::Id(id) if recorded.is_some() => (id, vec![text.to_owned()]),
        Named::Id(id) => (id, Vec::new()),
        Named::File(found) => {
            let (file, name) = (&judgement[found], &judgement[found].name);
            let is_decidable = file.role == Role::Joint || file.task.is_some();
            let (ids, also_cites) = match file.role {
                Role::Notice => (notice_id(name).into_iter().collect(), Vec::new()),
                _ if proposal::is_one(judgement, found) => {
                    let ids = match proposal::course(judgement, found) {
                        Course::Agreed(place) => vec![judgement.ledger[place].id.clone()],
                        Course::Stamped(joint) => judgement.ids_of_joint(&judgement[joint].name),
                        _ => return refuse(
                            mail::closure(judgement, found).unwrap_or_else(|| {
                                format!(
                                    "{name} is withdrawn, replaced by its author, or has an error"
                                )
                            }),
                            SEE_INBOX,
                        ),
                    };
                    (ids, Vec::new())
                }
                _ if is_decidable => (judgement.ids_of_joint(name), Vec::new()),
                Role::Seal if file.is_answer() => (judgement.ids_cited_by(found), Vec::new()),
                role if role == Role::Note || (role == Role::Void && file.is_answer()) => {
                    (judgement.ids_cited_by(found), vec![name.clone()])
                }
                _ => (Vec::new(), Vec::new()),
            };
            match &ids[..] {
                [id] => (id.clone(), also_cites),
                [] if is_decidable => return Err(stuck(judgement, name, Some(found))),
                [] => return refuse(format!("{name} is about no joint"), SEE_INBOX),
                _ => {
                    let message =
                        format!("{name} has stood for several agreements: {}", ids.join(", "));
                    return refuse(message, "answer by id; `loom inbox` shows the open one");
                }
            }
        }
    };
    let row = answerable(judgement, answer, &id, &also_cites)?;
    if answer == Answer::Seal {
        documents::require(root, row)?;
    }
    Ok(item(judgement, row, also_cites))
}

/// The row of an open proposal; or, for a void, of a joint that is too stuck to have one.
fn without_joint(judgement: &Judgement<'_>, answer: Answer, named: &Named) -> Result<Option<Row>> {
    let file = match named {
        Named::File(id) => judgement.subject(Target::File(*id)).file(),
        Named::Id(id) => judgement.by_id(id).and_then(Target::file),
    };
    let Some(file) = file else { return Ok(None) };
    if let Some((_, round)) = proposal::open_among(judgement, [file]).pop() {
        return Ok(Some(proposal::draft(judgement, file, &round)));
    }
    match judgement
        .state(file)
        .filter(|_| answer == Answer::Void && judgement.draft(file).is_none())
    {
        Some(State::Invalid | State::Waiting(_)) => Ok(proposal::draft_of_stuck(judgement, file)),
        Some(State::Voided) => {
            refuse(format!("{} is voided already", judgement[file].name), SEE_INBOX)
        }
        _ => Ok(None),
    }
}

fn item(judgement: &Judgement<'_>, row: &Row, also_cites: Vec<String>) -> Item {
    let (holds, name) = (judgement.holds_on(row), |id: &FileId| judgement[*id].name.clone());
    let is_task = judgement.task_with(&row.id).is_some();
    let releases = holds
        .iter()
        .filter(|_| row.is_sealed || is_task || judgement.row_or_draft(&row.id).is_none())
        .map(name)
        .collect();
    let veto = holds.iter().find(|&&id| judgement[id].is_veto()).map(name);
    Item { row: row.clone(), also_cites, releases, veto, is_task, is_carried: false }
}

const SEE_INBOX: &str = "`loom inbox` lists what awaits an answer";

fn stuck(judgement: &Judgement<'_>, what: &str, joint: Option<FileId>) -> Error {
    let findings = joint.into_iter().flat_map(|joint| findings::of(judgement, joint));
    let Some(Finding { message, help, .. }) = findings.min_by_key(|it| it.severity) else {
        let message = format!("the joint of {what} has changed, is withdrawn, or is gone");
        return Error::refused(message, SEE_INBOX);
    };
    Error::refused(format!("{what} cannot be answered yet: {message}"), help)
}

/// The row or draft with this id, if the answer would decide it.
fn answerable<'a>(
    judgement: &'a Judgement<'_>,
    answer: Answer,
    id: &str,
    cited: &[String],
) -> Result<&'a Row> {
    let ledger = &judgement.ledger;
    let refuse = |what: &str, help: &str| refuse(format!("{id} {what}"), help);
    if let Some(place) = ledger.keystone(id) {
        return match answer {
            _ if ledger.revocation(place).is_some() => {
                refuse("is revoked", "its parties can stamp a new joint")
            }
            Answer::Seal if ledger[place].is_sealed && !judgement.is_under_review(place) => {
                refuse("is sealed already", SEE_INBOX)
            }
            Answer::Seal if !judgement.is_under_review(place) => {
                refuse("was ratified by its parties, and awaits no seal", SEE_INBOX)
            }
            _ => Ok(&ledger[place]),
        };
    }
    if judgement.drafted(id).is_none()
        && ledger.voids_on(id).next().is_some()
        && judgement.by_id(id).is_none()
    {
        return refuse(
            "is voided already",
            "its parties can propose it anew, or you can lay it down with `loom decide`",
        );
    }
    let target = judgement.by_id(id).and_then(Target::file);
    let Some(joint) = target else { return Err(stuck(judgement, id, target)) };
    let Some(draft) = judgement.draft(joint).filter(|draft| draft.id == id) else {
        return Err(stuck(judgement, id, target));
    };
    match (tasks::stage(judgement, joint), answer) {
        (None | Some(Stage::Held), _)
        | (Some(Stage::Released(_) | Stage::Invalid), Answer::Void) => {}
        (Some(Stage::Invalid), _) => return Err(stuck(judgement, id, target)),
        (Some(stage), _) => {
            return refuse(&format!("is a task that {}", stage.in_words()), SEE_INBOX);
        }
    }
    match (judgement.state(joint), answer) {
        (Some(State::Voided), Answer::Void) => refuse("is voided already", SEE_INBOX),
        (Some(State::Voided), Answer::Seal) => {
            let mut names = judgement.voids_on(draft).into_iter().map(|it| it.0);
            let Some(void) = names.find(|name| !cited.contains(name)) else { return Ok(draft) };
            refuse("is voided", &format!("to replace the void, run `loom seal {void}`"))
        }
        (Some(State::Waiting(_)), Answer::Seal) => Err(stuck(judgement, id, target)),
        _ => Ok(draft),
    }
}
