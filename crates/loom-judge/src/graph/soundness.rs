//! Whether a file has an error, and what silences one: a withdrawal, or a row that rests on it.

use foldhash::HashMap;
use loom_format::artifact::signed::SignedWord;
use loom_format::artifact::stamp::split_extension;
use loom_format::text::{clip, nearest};
use loom_format::trust::bare;
use loom_format::{Artifact, Code, Digest, Reference, Role, Rule, Violation, path};

use super::links::{Break, Few, Graph};
use super::memo::Sought;
use crate::files::{FileId, Target};

/// A suggestion costs a look at every name, so a judgement makes only so many.
const MOST_SUGGESTIONS: usize = 200;

/// A violation that takes other files to see. It is put into words only when it is reported.
pub(crate) enum BadLink<'a> {
    Broken(&'a Reference, Break),
    Cycle,
    CannotWithdraw(&'a Reference, &'static str),
}

impl<'a> Graph<'a> {
    pub(crate) fn bad_links(&self, id: FileId) -> Vec<BadLink<'a>> {
        let file: &'a Artifact = &self.files[id];
        let mut violations = Vec::new();
        // Nobody could withdraw the guard's hold, so it is no fault once its joint is gone.
        if matches!(file.role, Role::Notice | Role::Adopted)
            || file.is_guards_hold()
            || self.is_enclosure(id)
            || self.is_recorded(id)
        {
            return violations;
        }
        for reference in &file.header.cites {
            if let Err(cause) = self.resolve(file.folder(), reference)
                && !(file.is_answer() && self.is_on_record(file, reference))
            {
                violations.push(BadLink::Broken(reference, cause));
            }
        }
        for reference in &file.header.withdraws {
            match self.resolve(file.folder(), reference) {
                Ok(target) => {
                    let refusal = self.refusal_to_withdraw(id, target);
                    violations
                        .extend(refusal.map(|cause| BadLink::CannotWithdraw(reference, cause)));
                }
                Err(_) if file.header.cites.iter().any(|cited| cited.text == reference.text) => {}
                Err(cause) => violations.push(BadLink::Broken(reference, cause)),
            }
        }
        if self.is_on_cycle(id) {
            violations.push(BadLink::Cycle);
        }
        if !violations.is_empty() && self.is_settled(id) {
            violations.retain(|violation| matches!(violation, BadLink::CannotWithdraw(..)));
        }
        violations
    }

    /// Whether a file with no keys has the stamp of a stop that has some, and so is its attachment.
    pub fn is_enclosure(&self, id: FileId) -> bool {
        let (file, stem) = (&self[id], |id: FileId| split_extension(&self[id].name).0);
        let is_its_message =
            |&it: &FileId| stem(it) == stem(id) && self[it].header.cites_line.is_some();
        file.may_stop()
            && !file.is_unread
            && file.header.cites_line.is_none()
            && self.files.like(&file.name).iter().any(is_its_message)
    }

    /// A file's signature, if it is its speaker's and the file has not been edited since.
    pub fn signed_word(&self, id: FileId) -> Option<SignedWord> {
        let word =
            self[id].signed_word().map(|it| SignedWord { signature: bare(&it.signature), ..it });
        word.filter(|word| self.config.trust.is_signed(word))
    }

    /// Whether a file is its speaker's word: it is signed, or the speaker has no key.
    pub fn is_vouched_for(&self, id: FileId) -> bool {
        !self[id].speaker().is_some_and(|it| self.config.trust.has_key(it))
            || self.signed_word(id).is_some()
    }

    /// How a charter lists a withdrawal.
    pub fn withdrawal_hash(&self, id: FileId) -> Digest {
        let names = Vec::from_iter(self[id].header.withdraws.iter().map(|it| &*it.text));
        Digest::of(&format!("{}\n{}", self[id].name, names.join("\n")))
    }

    /// Anyone may stop a joint in another's name, but not lift that other's stop.
    pub fn may_lift(&self, withdrawal: FileId) -> bool {
        let trust = &self.config.trust;
        let is_own = match self[withdrawal].author() {
            Some(Code::CAPTAIN) => trust.takes_withdrawals(),
            _ => self.is_vouched_for(withdrawal),
        };
        is_own || trust.accepts(|| self.withdrawal_hash(withdrawal))
    }

    /// The violations of a file's own form that still count.
    pub(crate) fn form_violations(&self, id: FileId) -> impl Iterator<Item = &Violation> {
        let is_forgiven = move |violation: &Violation| match violation.rule {
            _ if self.is_enclosure(id) => true,
            Rule::BackReferenceMissing => self.is_settled(id),
            Rule::Unreadable => self[id].is_garbled && self.is_settled(id),
            _ => false,
        };
        self[id].violations.iter().filter(move |it| !is_forgiven(it))
    }

    /// Whether a file is unread, or has an error of form or reference that `counts`.
    pub(crate) fn has_error_where(&self, id: FileId, counts: impl Fn(Rule) -> bool) -> bool {
        let levels = &self.config.levels;
        let rule_of = |violation: &BadLink<'_>| match violation {
            BadLink::CannotWithdraw(..) => Rule::Authority,
            _ => Rule::BackReferenceUnresolved,
        };
        self[id].is_unread
            || self.form_violations(id).any(|it| counts(it.rule) && levels.is_error(it))
            || self.bad_links(id).iter().any(|violation| counts(rule_of(violation)))
    }

    pub fn has_error(&self, id: FileId) -> bool {
        self.has_error_where(id, |_| true)
    }

    fn refusal_to_withdraw(&self, by: FileId, target: Target) -> Option<&'static str> {
        const RATIFIED: &str = "it is a keystone; supersede it with a new joint";
        let author = self[by].author().filter(|&code| code != Code::AXM);
        let id = match self.subject(target) {
            Target::File(id) => id,
            Target::Keystone(_) => return Some(RATIFIED),
            Target::Consent(_) => return None,
            Target::Other => return Some("it is not a file of coord or the inbox"),
        };
        let file = &self[id];
        if id == by {
            Some("a file cannot withdraw itself")
        } else if !author.is_some_and(|it| {
            file.author()
                .iter()
                .chain(file.codes())
                .any(|&own| self.config.retired.acts_for(it, own))
        }) {
            Some("it is someone else's; answer it with an OBJECT")
        } else if self.is_recorded(id) {
            Some(RATIFIED)
        } else if file.is_answer() && file.role == Role::Void && file.violations.is_empty() {
            Some("a void is a record; a seal that cites it can replace it")
        } else if file.role.is_stop() && !self.may_lift(by) {
            Some(match author {
                Some(Code::CAPTAIN) => "only a seal lifts the Captain's stop",
                _ => "its author has a key, so only a signed withdrawal lifts it; see `loom sign`",
            })
        } else {
            None
        }
    }

    /// Whether a sound file withdraws this one. A garbled one does too, so that no consent revives.
    pub fn is_withdrawn(&self, id: FileId) -> bool {
        let withdraws = |&by: &FileId| {
            let file = &self[by];
            let resolved = file.header.withdraws.iter().map(|it| self.resolve(file.folder(), it));
            resolved.flatten().any(|target| self.subject(target) == Target::File(id))
                && !self.has_error_where(by, |rule| rule != Rule::Unreadable)
        };
        if self[id].role == Role::Joint {
            self.mentioning(id).iter().any(withdraws)
        } else {
            self.files.mentioning(&self[id].name).iter().any(withdraws)
        }
    }

    /// Whether a row on disk names this file as its joint or as a consent.
    pub fn is_in_row(&self, id: FileId) -> bool {
        let file = &self[id];
        let is_this_one = |place| {
            let home = match self.joint_of(place) {
                Some(joint) => self[joint].folder(),
                None => path::folder(&self.ledger[place].source_ref),
            };
            let reference = Reference::to(&file.name);
            !matches!(self.resolve(home, &reference), Ok(Target::File(other)) if other != id)
        };
        let mut rows = self.ledger.consented_by(&file.name);
        self.is_recorded(id)
            || rows.any(|place| self.ledger.is_written(place) && is_this_one(place))
    }

    /// Whether a row on disk rests on this file: it is the joint, a consent, or their ancestor.
    pub fn is_settled(&self, id: FileId) -> bool {
        let (next, is_it) = (|at| self.children(at), |at| self.is_in_row(at));
        self.memo.settled.find(&Sought::InRow, id, next, is_it).is_some()
    }

    /// The keystones on disk whose walks take in this file.
    pub fn keystones_after(&self, id: FileId) -> Vec<loom_format::RowId> {
        let onward = |at| {
            if self[at].role == Role::Joint && self.is_ratified(at) {
                Vec::new()
            } else {
                self.children(at)
            }
        };
        let below = loom_format::reach(self.is_settled(id).then_some(id), onward);
        let rows = below
            .into_iter()
            .flat_map(|it| self.rows_of(it).chain(self.ledger.consented_by(&self[it].name)));
        loom_format::sorted(rows.filter(|&it| self.ledger.is_written(it)))
    }

    /// Tarjan's algorithm without recursion, from this file back to the joints that have rows.
    pub(crate) fn is_on_cycle(&self, id: FileId) -> bool {
        let file = &self[id];
        if file.role != Role::Joint && self.files.mentioning(&file.name).is_empty() {
            return false;
        }
        let mut done = self.memo.on_cycle.borrow_mut();
        let mut order: HashMap<FileId, usize> = HashMap::default();
        let mut component: Vec<FileId> = Vec::new();
        // Each frame: a file, its parents still to visit, and the earliest file that it reaches.
        let mut frames: Vec<(FileId, Few<FileId>, usize)> = Vec::new();
        let mut next = Some(id).filter(|id| !done.contains_key(id));
        loop {
            if let Some(file) = next.take() {
                let parents = if self.is_recorded(file) { Few::new() } else { self.parents(file) };
                frames.push((file, parents, usize::MAX));
                order.insert(file, component.len());
                component.push(file);
            }
            let Some((file, parents, earliest)) = frames.last_mut() else { return done[&id] };
            match parents.pop() {
                Some(parent) if done.contains_key(&parent) => {}
                Some(parent) => match order.get(&parent) {
                    Some(&place) => *earliest = place.min(*earliest),
                    None => next = Some(parent),
                },
                None => {
                    let (place, earliest) = (order[file], *earliest);
                    frames.pop();
                    if earliest >= place {
                        done.extend(component.drain(place..).map(|it| (it, earliest == place)));
                    } else if let Some((_, _, of_child)) = frames.last_mut() {
                        *of_child = earliest.min(*of_child);
                    }
                }
            }
        }
    }

    /// A violation if a different joint of this name lies elsewhere. A row knows a joint by its name.
    pub(crate) fn namesake(&self, joint: FileId) -> Option<Violation> {
        let file = &self[joint];
        let others = self.files.named(&file.name).map(|id| &self[id]);
        let different = others.filter(|other| !other.is_unread && other.sha256 != file.sha256);
        let path = different.map(|other| &other.path).min().filter(|_| !file.is_unread)?;
        let message = format!("a different joint has the same name: {path}");
        Some(Rule::Joint.at(None, message, "raise the REV in one of the two names"))
    }

    /// Whether an answer's reference is known though its file is gone: a notice remembers the
    /// joint, or a void spells out what it voided, or the answer names its task or carries its row.
    pub(crate) fn is_on_record(&self, answer: &Artifact, reference: &Reference) -> bool {
        match reference.id() {
            Some(_) if answer.answered_task().is_some() || answer.header.draft.is_some() => true,
            Some(_) => answer.role == Role::Void && answer.agreement().is_some(),
            None if self.ledger.stops_under(&joint_name(reference)).next().is_some() => true,
            None => !self.noticed_ids(&joint_name(reference)).is_empty(),
        }
    }

    /// The file name or id nearest to one that names nothing.
    pub fn suggestion(&self, name: &str, except: Option<FileId>) -> Option<&str> {
        if self.memo.suggestions_made.replace(self.memo.suggestions_made.get() + 1)
            >= MOST_SUGGESTIONS
        {
            return None;
        }
        // A slip leaves the start and the end of a name alone, so only the likeliest are measured.
        let stem = name.strip_suffix(".md").unwrap_or(name).as_bytes();
        let overlap = |other: &str| {
            let other = other.strip_suffix(".md").unwrap_or(other).as_bytes();
            let is_same = |(one, other): &(&u8, &u8)| one.eq_ignore_ascii_case(other);
            stem.iter().zip(other).take_while(is_same).count()
                + stem.iter().rev().zip(other.iter().rev()).take_while(is_same).count()
        };
        let others = self.files.unordered().filter(|&id| Some(id) != except);
        let names = others.map(|id| path::name(self.files.path(id)));
        let ids = self.ledger.all().map(|place| &*self.ledger[place].id);
        let mut ranked: Vec<_> =
            names.chain(ids).map(|it| (usize::MAX - overlap(it), it)).collect();
        if ranked.len() > 16 {
            ranked.select_nth_unstable(16);
        }
        nearest(&clip(name, 255), ranked.into_iter().take(16).map(|(_, name)| name))
    }
}

/// The file name of the joint that a reference means.
pub(crate) fn joint_name(reference: &Reference) -> String {
    format!("{}.md", reference.name().strip_suffix(".md").unwrap_or(reference.name()))
}
