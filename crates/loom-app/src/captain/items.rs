//! What can be answered, and why something cannot.

use loom_format::keystone::Answer;
use loom_format::{Error, Result, Role, Row, notice_id};
use loom_judge::tasks::Stage;
use loom_judge::{FileId, Judgement, State, Target, findings, tasks};

use crate::lookup::{self, Named};
use crate::store::Root;

/// A row or draft that can be answered, and the files that the answer should cite beside its id.
pub(super) struct Item {
    pub(super) row: Row,
    pub(super) also_cites: Vec<String>,
    /// The holds on a task or a sealed row, which only a seal that names them releases.
    pub(super) releases: Vec<String>,
    /// An auditor's VOID that stands against it.
    pub(super) veto: Option<String>,
    pub(super) is_task: bool,
}

pub(super) fn find(
    root: &Root,
    judgement: &Judgement<'_>,
    answer: Answer,
    text: &str,
) -> Result<Item> {
    let (id, also_cites) = match lookup::find(root, judgement, text)? {
        Named::Id(id) => (id, Vec::new()),
        Named::File(found) => {
            let file = &judgement[found];
            let (ids, also_cites) = match file.role {
                Role::Notice => (notice_id(&file.name).into_iter().collect(), Vec::new()),
                _ if file.task.is_some() => (judgement.ids_of_joint(&file.name), Vec::new()),
                Role::Joint => (judgement.ids_of_joint(&file.name), Vec::new()),
                Role::Note => (judgement.ids_cited_by(found), vec![file.name.clone()]),
                Role::Void if file.is_answer() => {
                    (judgement.ids_cited_by(found), vec![file.name.clone()])
                }
                _ => (Vec::new(), Vec::new()),
            };
            match &ids[..] {
                [id] => (id.clone(), also_cites),
                [] if file.role == Role::Joint || file.task.is_some() => {
                    return Err(stuck(judgement, &file.name, Target::File(found)));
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
    let row = answerable(judgement, answer, &id, &also_cites)?;
    let (holds, name) = (judgement.holds_on(row), |id: &FileId| judgement[*id].name.clone());
    let is_task = judgement.task_with(&row.id).is_some();
    let releases = holds.iter().filter(|_| row.is_sealed || is_task).map(name).collect();
    let veto = holds.iter().find(|&&id| judgement[id].is_veto()).map(name);
    Ok(Item { row: row.clone(), also_cites, releases, veto, is_task })
}

const SEE_INBOX: &str = "`loom inbox` lists what awaits an answer";

fn stuck(judgement: &Judgement<'_>, what: &str, target: Target) -> Error {
    let findings =
        if let Target::File(joint) = target { findings::of(judgement, joint) } else { Vec::new() };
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
    judgement: &'a Judgement<'_>,
    answer: Answer,
    id: &str,
    cited: &[String],
) -> Result<&'a Row> {
    let ledger = &judgement.ledger;
    let refuse = |what: &str, help: &str| Err(Error::refused(format!("{id} {what}"), help));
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
    let target = judgement.by_id(id).unwrap_or(Target::Other);
    let Target::File(joint) = target else { return Err(stuck(judgement, id, target)) };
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
            let voids = judgement.answers_on(draft).voids;
            match voids.iter().map(|&void| &judgement[void].name).find(|name| !cited.contains(name))
            {
                Some(void) => {
                    refuse("is voided", &format!("to replace the void, run `loom seal {void}`"))
                }
                None => Ok(draft),
            }
        }
        (Some(State::Waiting(_)), Answer::Seal) => Err(stuck(judgement, id, target)),
        _ => Ok(draft),
    }
}
