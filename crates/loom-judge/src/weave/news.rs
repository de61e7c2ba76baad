//! What has come of a file: replies, verdicts and errors.

use serde::Serialize;

use super::judge::State;
use super::{FileId, Weave};
use loom_format::artifact::{Code, Role};
use loom_format::keystone::RowId;
use loom_format::reach::reach;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct News {
    /// `reply`, `objection`, `hold`, `ratified`, `seal`, `void`, `error` or `report`; or for
    /// something that is owed, the state of its tip.
    pub kind: &'static str,
    pub path: String,
    pub from: Vec<Code>,
    pub id: Option<String>,
    /// `None` means the text of the file at `path`.
    pub text: Option<String>,
}

impl Weave<'_> {
    pub fn news_of_file(&self, id: FileId) -> News {
        let file = &self.files[id];
        let kind = match file.role {
            Role::Objection => "objection",
            Role::Hold | Role::Void => "hold",
            _ => "reply",
        };
        News {
            kind,
            path: file.path.clone(),
            from: file.author().into_iter().collect(),
            id: None,
            text: self.task_orders(id),
        }
    }

    /// How a row was decided. `None` while it awaits the Captain.
    pub fn news_of_row(&self, place: RowId) -> Option<News> {
        let row = &self.ledger[place];
        let (kind, words) = match self.ledger.revocation(place) {
            Some(revocation) => {
                ("void", revocation.reason.as_ref().map(|it| format!("\nReason: {it}")))
            }
            None if self.ledger.is_contested(place) || row.revokes.is_some() => return None,
            None if row.is_sealed => {
                ("seal", row.conditions.as_ref().map(|it| format!("\nConditions: {it}")))
            }
            None => ("ratified", None),
        };
        Some(News {
            kind,
            path: self
                .joint_of(place)
                .map_or(&row.source_ref, |joint| &self.files[joint].path)
                .clone(),
            from: if kind == "ratified" { row.terms.codes() } else { vec![Code::CAPTAIN] },
            id: Some(row.id.clone()),
            text: Some(row.terms.agreement.clone() + &words.unwrap_or_default()),
        })
    }

    /// How a joint or a task was decided, if it has been.
    pub fn news_of_joint(&self, joint: FileId) -> Option<News> {
        let file = &self.files[joint];
        if file.task.is_some() {
            return self.news_of_task(joint);
        }
        if self.state(joint) != Some(&State::Voided) {
            return self.ledger.of_joint(&file.name).find_map(|place| self.news_of_row(place));
        }
        let (draft, reason) = (self.draft(joint)?, self.void_reason(joint)?);
        let text = Some(format!("{}\nReason: {reason}", draft.terms.agreement));
        Some(News {
            kind: "void",
            path: file.path.clone(),
            from: vec![Code::CAPTAIN],
            id: Some(draft.id.clone()),
            text,
        })
    }

    /// A file's errors.
    pub fn news_of_errors(&self, id: FileId) -> Option<News> {
        let errors = self.findings_of(id).into_iter().filter(|finding| finding.is_error());
        let lines: Vec<String> = errors
            .map(|it| format!("{}: {}\nhelp: {}", it.rule.name(), it.message, it.help))
            .collect();
        let path = self.files[id].path.clone();
        (!lines.is_empty()).then(|| News {
            kind: "error",
            path,
            from: vec![Code::AXM],
            id: None,
            text: Some(lines.join("\n")),
        })
    }

    /// All that answers a file of this agent's: others' replies to it, or to the agent's own
    /// follow-ups and joints, and what became of the joints that rest on it.
    pub fn answers_to(&self, asked: FileId, agent: Option<Code>) -> Vec<News> {
        let is_own = |id: FileId| {
            let file = &self.files[id];
            id == asked || file.role == Role::Notice || (agent.is_some() && file.author() == agent)
        };
        let onward = |id: FileId| {
            if id != asked && self.is_ratified(id) { Vec::new() } else { self.children(id) }
        };
        let passes = |id: FileId| is_own(id) || self.files[id].role == Role::Joint;
        let mut news = Vec::from_iter(self.news_of_errors(asked));
        news.extend(self.news_of_task(asked));
        for id in reach([asked], |id| if passes(id) { onward(id) } else { Vec::new() }) {
            let file = &self.files[id];
            // The Captain's verdict is told from the joint, so that a forged one is not.
            let is_verdict = matches!(file.role, Role::Seal | Role::Void)
                && file.author() == Some(Code::CAPTAIN);
            let is_idle_seal = file.role == Role::Seal && self.has_error(id);
            if !passes(id) && !is_verdict && !is_idle_seal && !self.is_withdrawn(id) {
                news.push(self.news_of_file(id));
            }
        }
        for id in self.setbacks(asked).into_iter().filter(|&id| !is_own(id)) {
            let setback = self.news_of_file(id);
            news.extend((!news.contains(&setback)).then_some(setback));
        }
        let about =
            self.parents(asked).into_iter().filter(|_| self.files[asked].role == Role::Note);
        let ends = |id: FileId| self.files[id].role == Role::Joint;
        let mut joints = reach([asked], |id| if ends(id) { Vec::new() } else { self.children(id) });
        // A note about a joint is answered by a verdict on that joint.
        joints.extend(
            about.filter(|&id| self.state(id) == Some(&State::Voided) || self.is_sealed(id)),
        );
        for joint in joints.into_iter().filter(|&id| ends(id)) {
            let errors = || self.news_of_errors(joint).filter(|_| joint != asked);
            news.extend(self.news_of_joint(joint).or_else(errors));
        }
        news
    }

    /// What tells the author of an answer that nothing may come of it, though it cites only the
    /// proposal: that proposal's withdrawal, or for a consent, an objection to it.
    fn setbacks(&self, answer: FileId) -> Vec<FileId> {
        let proposals = self.parents(answer).into_iter().filter_map(|id| self.proposal(id));
        let of_proposal = |proposal: FileId| {
            if self.is_withdrawn(proposal) {
                let mut withdrawals = self.children(proposal);
                withdrawals.retain(|&id| self.is_bare_withdrawal(id));
                withdrawals
            } else if self.files[answer].role == Role::Ack {
                self.round(proposal).objections
            } else {
                Vec::new()
            }
        };
        proposals.flat_map(of_proposal).collect()
    }

    fn is_sealed(&self, joint: FileId) -> bool {
        self.ledger.of_joint(&self.files[joint].name).any(|place| self.ledger[place].is_sealed)
    }
}
