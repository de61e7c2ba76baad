//! The Captain's seals and voids: what each one is about, and what it decides.

use foldhash::HashMap;

use super::judge::State;
use super::{Action, FileId, Target, Weave};
use loom_format::artifact::{Artifact, Reference, Role, notice_id};
use loom_format::keystone::RowId;
use loom_format::rule::{Rule, Violation};

/// What an answer is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Subject {
    Id(String),
    /// A joint by its file name, which binds only while it has had a single id.
    Joint(String),
}

#[derive(Default)]
pub(super) struct Answers {
    /// The sound answers on each subject.
    by_subject: HashMap<Subject, Vec<FileId>>,
    /// A void, or a part of the inbox, that cannot be read. It may void any joint.
    pub(super) unread: Option<FileId>,
    /// The ids that voids name, by the date and time in them.
    voided_by_digits: HashMap<String, Vec<(FileId, String)>>,
}

impl Answers {
    pub(super) fn standing_voids(&self) -> impl Iterator<Item = (FileId, String)> + '_ {
        self.voided_by_digits.values().flatten().cloned()
    }
}

/// The answers that bind one keystone, each in order of path.
#[derive(Default)]
pub struct Verdict {
    pub seals: Vec<FileId>,
    pub voids: Vec<FileId>,
}

fn digits(id: &str) -> &str {
    id.rsplit_once('-').map_or(id, |(digits, _)| digits)
}

impl Weave<'_> {
    pub(super) fn read_answers(&self, all: impl Iterator<Item = FileId>) -> Answers {
        let mut answers = Answers::default();
        let may_void = self.files.in_role(Role::Void).chain(self.files.in_role(Role::Inert));
        let unread = may_void.filter(|&id| self.files[id].is_unread && self.files[id].is_in_inbox);
        answers.unread = unread.min_by_key(|&id| &self.files[id].path);
        for id in all.filter(|&id| self.counts_as_answer(id)) {
            let is_seal = self.files[id].role == Role::Seal;
            for subject in self.subjects(id) {
                if let Subject::Id(keystone) = &subject
                    && !is_seal
                {
                    let voided =
                        answers.voided_by_digits.entry(digits(keystone).into()).or_default();
                    voided.push((id, keystone.clone()));
                }
                answers.by_subject.entry(subject).or_default().push(id);
            }
        }
        answers
    }

    /// An id that is not known yet is no error here: this judgement may derive it. A void counts
    /// for what it does name, whatever else it cites.
    fn counts_as_answer(&self, id: FileId) -> bool {
        let file = &self.files[id];
        let resolves = |reference: &Reference| {
            reference.id().is_some()
                || self.resolve(file.folder(), reference).is_ok()
                || self.is_on_record(file, reference)
        };
        file.is_answer()
            && !file.is_unread
            && !file.violations.iter().any(|violation| self.config().levels.is_error(violation))
            && (file.role == Role::Void || file.header.cites.iter().all(resolves))
            && !self.is_withdrawn(id)
    }

    /// Whether an answer's reference is known though its file is gone: a notice remembers the
    /// joint, or a void spells out what it voided, or the answer names its task.
    pub(super) fn is_on_record(&self, answer: &Artifact, reference: &Reference) -> bool {
        match reference.id() {
            Some(_) if answer.answered_task().is_some() => true,
            Some(_) => answer.role == Role::Void && answer.agreement().is_some(),
            None => !self.noticed_ids(&joint_name(reference)).is_empty(),
        }
    }

    fn subjects(&self, answer: FileId) -> Vec<Subject> {
        let mut subjects = self.cited_subjects(answer);
        // A note is an agent's to edit, so it speaks only for an answer that names nothing itself.
        let is_direct = !subjects.is_empty();
        for cited in self.parents(answer) {
            let file = &self.files[cited];
            match file.role {
                Role::Note if !is_direct => {
                    subjects.extend(
                        Some(self.cited_subjects(cited))
                            .filter(|it| it.len() == 1)
                            .into_iter()
                            .flatten(),
                    );
                }
                Role::Void if file.is_answer() && self.files[answer].role == Role::Seal => {
                    subjects.extend(self.subjects(cited));
                }
                _ => {}
            }
        }
        subjects.sort();
        subjects.dedup();
        subjects
    }

    /// The ids that a note or an answer is about.
    pub fn ids_cited_by(&self, id: FileId) -> Vec<String> {
        let ids = self.subjects(id).into_iter().flat_map(|subject| match subject {
            Subject::Id(id) => vec![id],
            Subject::Joint(name) => self.ids_of_joint(&name),
        });
        ids.collect()
    }

    fn cited_subjects(&self, id: FileId) -> Vec<Subject> {
        let file = &self.files[id];
        let subject = |reference: &Reference| {
            let stored = || self.ledger.get(&reference.text).map(|_| reference.text.clone());
            if let Some(id) = reference.id().or_else(stored) {
                return Some(Subject::Id(self.stored_id(id)));
            }
            let name = match self.resolve(file.folder(), reference) {
                Ok(Target::File(id)) if self.files[id].role == Role::Joint => {
                    self.files[id].name.clone()
                }
                Ok(Target::Keystone(place)) => self.ledger[place].terms.name.clone(),
                Err(_) if self.is_on_record(file, reference) => joint_name(reference),
                _ => return None,
            };
            Some(Subject::Joint(name))
        };
        let mut subjects: Vec<Subject> = file.header.cites.iter().filter_map(subject).collect();
        subjects.sort();
        subjects.dedup();
        subjects
    }

    /// The answers to the keystone with this id, from the joint with this name, signed or not.
    pub(super) fn claims(&self, id: &str, joint: &str) -> Verdict {
        let is_spent = |seal: &FileId| !self.agenda.seals.contains(seal);
        let spent = || self.read_answers(self.files.in_role(Role::Seal).filter(is_spent));
        let is_settled =
            self.ledger.get(id).is_some_and(|at| self.is_written(at) && self.ledger[at].is_sealed);
        let spent = is_settled.then(|| self.memo.spent_seals.get_or_init(spent));
        let on = |subject: Subject| -> Vec<FileId> {
            let lists = spent
                .into_iter()
                .chain([&self.answers])
                .filter_map(|it| it.by_subject.get(&subject));
            lists.flatten().copied().collect()
        };
        let mut answers = on(Subject::Joint(joint.to_owned()));
        if !answers.is_empty() && self.ids_of_joint(joint).iter().any(|other| other != id) {
            answers.clear();
        }
        answers.extend(on(Subject::Id(id.to_owned())));
        self.files.sort(&mut answers);
        let (seals, voids): (Vec<_>, Vec<_>) =
            answers.into_iter().partition(|&it| self.files[it].role == Role::Seal);
        Verdict { seals, voids }
    }

    /// A voided id that nothing accounts for, with the same date and time as this one. The joint
    /// may have been edited, and its notice deleted, to get round the void.
    pub(super) fn stray_void(&self, id: &str) -> Option<&str> {
        let voided = self.answers.voided_by_digits.get(digits(id))?.iter();
        let unexplained = voided.filter(|(void, id)| {
            self.files[*void].agreement().is_none() && self.by_id(id).is_none()
        });
        unexplained.map(|(_, id)| id.as_str()).min()
    }

    /// The Captain's own words in these answers.
    pub fn words_of(&self, answers: &[FileId]) -> Option<String> {
        let mut words: Vec<&str> =
            answers.iter().filter_map(|&id| self.files[id].header.words.as_deref()).collect();
        words.dedup();
        (!words.is_empty()).then(|| words.join("\n"))
    }

    /// Whether a row is before the Captain: it is held; or it has no seal, and would displace one
    /// or has a notice, as when one clone held the joint and another ratified it.
    pub fn is_under_review(&self, place: RowId) -> bool {
        let row = &self.ledger[place];
        let is_noticed =
            || self.ledger.is_contested(place) || self.files.notices(&row.id).next().is_some();
        ((!row.is_sealed && is_noticed()) || !self.holds_on_row(place).is_empty())
            && self.ledger.revocation(place).is_none()
    }

    /// Every row for which [`Self::is_under_review`] holds, in order of id.
    pub(super) fn under_review(&self) -> Vec<RowId> {
        let noticed =
            self.agenda.notices.iter().copied().filter_map(|id| notice_id(&self.files[id].name));
        let rows = noticed
            .filter_map(|id| self.ledger.get(&id))
            .chain(self.ledger.contested())
            .chain(self.held.keys().copied());
        let mut rows: Vec<RowId> = rows.filter(|&place| self.is_under_review(place)).collect();
        rows.sort_by_key(|&place| &self.ledger[place].id);
        rows.dedup();
        rows
    }

    /// Applies the answers that bear on rows already in the ledger.
    pub(super) fn answer_rows(&mut self) {
        let mut places: Vec<RowId> = Vec::new();
        for (subject, answers) in &self.answers.by_subject {
            let has_void = answers.iter().any(|&id| self.files[id].role == Role::Void);
            let rows: Vec<RowId> = match subject {
                Subject::Id(id) => self.ledger.keystone(id).into_iter().collect(),
                Subject::Joint(name) => self.ledger.of_joint(name).collect(),
            };
            places.extend(rows.into_iter().filter(|&at| has_void || !self.ledger[at].is_sealed));
        }
        places.retain(|&place| self.ledger.revocation(place).is_none());
        places.sort_by_key(|&place| &self.ledger[place].id);
        places.dedup();
        for place in places {
            let row = &self.ledger[place];
            let (verdict, holds) = (self.verdict(row), self.holds_on_row(place));
            let seals = self.overruling(&verdict.seals, &holds);
            if !verdict.voids.is_empty() {
                self.append(row.revocation(&self.ruling(&verdict.voids, &[])), Action::Revoked);
            } else if !seals.is_empty()
                && !row.is_sealed
                && self.answers.unread.is_none()
                && self.is_under_review(place)
            {
                self.append(row.sealed(&self.ruling(&seals, &holds)), Action::Sealed);
            }
        }
    }

    /// The fault of a Captain's answer that decides nothing.
    pub(super) fn answer_violation(&self, answer: FileId) -> Option<Violation> {
        let file = &self.files[answer];
        if !file.is_answer() || file.is_unread || file.is_broken {
            return None;
        }
        if let Some(violation) = self.signature_violation(answer) {
            return Some(violation);
        }
        let mut cause = "it cites no notice, no keystone and no joint".to_owned();
        for subject in self.subjects(answer) {
            cause = self.why_idle(answer, &subject)?;
        }
        let verb = if file.role == Role::Seal { "seal" } else { "void" };
        let help = format!(
            "cite an open notice or its id, or delete this file and run `loom {verb} ID`; \
             `loom inbox` lists them"
        );
        Some(Rule::Authority.at(
            file.header.cites_line,
            format!("this {verb} decides nothing: {cause}"),
            help,
        ))
    }

    /// Why an answer has no bearing on one of its subjects. `None` if it has.
    fn why_idle(&self, answer: FileId, subject: &Subject) -> Option<String> {
        let id = match subject {
            Subject::Id(id) => id.clone(),
            Subject::Joint(name) => match &self.ids_of_joint(name)[..] {
                [] => return Some(format!("{name} has an error, or has not reached the Captain")),
                [only] => only.clone(),
                _ => return Some(format!("{name} has had more than one notice")),
            },
        };
        if let Some(name) = self.files[answer].answered_task()
            && self.by_id(&id).is_none()
        {
            return self.why_task_seal_is_stale(answer, name);
        }
        let is_void = self.files[answer].role == Role::Void;
        let holds =
            self.row_or_draft(&id).filter(|row| !row.is_sealed).map(|row| self.holds_on(row));
        let is_open =
            || self.row_or_draft(&id).is_some_and(|row| self.why_with_captain(row).is_some());
        if !is_void
            && self.overruling(&[answer], &holds.unwrap_or_default()).is_empty()
            && is_open()
        {
            return Some(format!(
                "an auditor's VOID stands against {id}, and only `--overrule` gets past it"
            ));
        }
        if let Some(place) = self.ledger.get(&id) {
            let is_revoked = self.ledger.revocation(place).is_some();
            let cites_void =
                self.parents(answer).iter().any(|&it| self.files[it].role == Role::Void);
            return if is_void {
                None
            } else if is_revoked && cites_void {
                Some(format!("{id} is revoked, and that is final"))
            } else {
                let stands =
                    self.ledger[place].is_sealed || is_revoked || self.is_under_review(place);
                (!stands).then(|| format!("{id} was ratified by its parties, and awaits no seal"))
            };
        }
        if self.derived.contains_key(&id) || self.task_with(&id).is_some() {
            return None;
        }
        let has_notice = self.files.notices(&id).next().is_some();
        if is_void && (has_notice || self.files[answer].agreement().is_some()) {
            return None;
        }
        match self.by_id(&id) {
            Some(Target::File(joint)) if matches!(self.state(joint), Some(State::Waiting(_))) => {
                None
            }
            _ if has_notice => {
                Some(format!("the joint of {id} has changed, has an error, or is gone"))
            }
            _ => Some(format!("no keystone or notice has the id {id}")),
        }
    }
}

fn joint_name(reference: &Reference) -> String {
    format!("{}.md", reference.name().strip_suffix(".md").unwrap_or(reference.name()))
}
