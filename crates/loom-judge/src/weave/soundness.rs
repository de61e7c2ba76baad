//! Whether a file has an error, and what silences one: a withdrawal, or a row that rests on it.

use foldhash::HashMap;

use super::links::{Break, Few};
use super::{FileId, Target, Weave};
use loom_format::artifact::{Artifact, Code, Reference, Role, path};
use loom_format::rule::{Rule, Violation};
use loom_format::text::{clip, nearest};

/// A suggestion costs a look at every name, so a judgement makes only so many.
const MOST_SUGGESTIONS: usize = 200;

/// A fault that takes other files to see. It is put into words only when it is reported.
pub(super) enum LinkFault<'a> {
    Broken(&'a Reference, Break),
    Cycle,
    CannotWithdraw(&'a Reference, &'static str),
}

impl<'a> Weave<'a> {
    pub(super) fn link_violations(&self, id: FileId) -> Vec<LinkFault<'a>> {
        let file: &'a Artifact = &self.files[id];
        let mut violations = Vec::new();
        // Nobody could withdraw the guard's hold, so it is no fault once its joint is gone.
        if matches!(file.role, Role::Notice | Role::Adopted)
            || file.is_guards_hold()
            || self.is_recorded(id)
        {
            return violations;
        }
        for reference in &file.header.cites {
            if let Err(cause) = self.resolve(file.folder(), reference)
                && !(file.is_answer() && self.is_on_record(file, reference))
            {
                violations.push(LinkFault::Broken(reference, cause));
            }
        }
        for reference in &file.header.withdraws {
            match self.resolve(file.folder(), reference) {
                Ok(target) => {
                    let refusal = self.refusal_to_withdraw(id, target);
                    violations
                        .extend(refusal.map(|cause| LinkFault::CannotWithdraw(reference, cause)));
                }
                Err(_) if file.header.cites.iter().any(|cited| cited.text == reference.text) => {}
                Err(cause) => violations.push(LinkFault::Broken(reference, cause)),
            }
        }
        if self.is_on_cycle(id) {
            violations.push(LinkFault::Cycle);
        }
        if !violations.is_empty() && self.is_settled(id) {
            violations.retain(|violation| matches!(violation, LinkFault::CannotWithdraw(..)));
        }
        violations
    }

    /// The faults of a file's own form that still count.
    pub(super) fn form_violations(&self, id: FileId) -> impl Iterator<Item = &Violation> {
        let violations = self.files[id].violations.iter();
        violations.filter(move |violation| {
            violation.rule != Rule::BackReferenceMissing || !self.is_settled(id)
        })
    }

    /// Whether a file is unread, or has an error of form or reference that `counts`.
    pub(super) fn has_error_where(&self, id: FileId, counts: impl Fn(Rule) -> bool) -> bool {
        let levels = &self.config().levels;
        let rule_of = |violation: &LinkFault<'_>| match violation {
            LinkFault::CannotWithdraw(..) => Rule::Authority,
            _ => Rule::BackReferenceUnresolved,
        };
        self.files[id].is_unread
            || self
                .form_violations(id)
                .any(|violation| counts(violation.rule) && levels.is_error(violation))
            || self.link_violations(id).iter().any(|violation| counts(rule_of(violation)))
    }

    pub fn has_error(&self, id: FileId) -> bool {
        self.has_error_where(id, |_| true)
    }

    fn refusal_to_withdraw(&self, by: FileId, target: Target) -> Option<&'static str> {
        const RATIFIED: &str = "it is a keystone; supersede it with a new joint";
        let author = self.files[by].author().filter(|&code| code != Code::AXM);
        let id = match self.subject(target) {
            Target::File(id) => id,
            Target::Keystone(_) => return Some(RATIFIED),
            Target::Consent(_) => return None,
            Target::Other => return Some("it is not a file of coord or the inbox"),
        };
        let file = &self.files[id];
        if id == by {
            Some("a file cannot withdraw itself")
        } else if !author.is_some_and(|it| file.author() == Some(it) || file.codes().contains(&it))
        {
            Some("it is someone else's; answer it with an OBJECT")
        } else if self.is_recorded(id) {
            Some(RATIFIED)
        } else if file.is_answer() && file.role == Role::Void && file.violations.is_empty() {
            Some("a void is a record; a seal that cites it can replace it")
        } else {
            None
        }
    }

    /// Whether a sound file withdraws this one.
    pub fn is_withdrawn(&self, id: FileId) -> bool {
        let withdraws = |&by: &FileId| {
            let file = &self.files[by];
            let resolved = file.header.withdraws.iter().map(|it| self.resolve(file.folder(), it));
            resolved.flatten().any(|target| self.subject(target) == Target::File(id))
                && !self.has_error(by)
        };
        if self.files[id].role == Role::Joint {
            self.mentioning(id).iter().any(withdraws)
        } else {
            self.files.mentioning(&self.files[id].name).iter().any(withdraws)
        }
    }

    /// Whether a row on disk names this file as its joint or as a consent.
    pub fn is_in_row(&self, id: FileId) -> bool {
        let file = &self.files[id];
        let is_this_one = |place| {
            let home = match self.joint_of(place) {
                Some(joint) => self.files[joint].folder(),
                None => path::folder(&self.ledger[place].source_ref),
            };
            let reference = Reference::to(&file.name);
            !matches!(self.resolve(home, &reference), Ok(Target::File(other)) if other != id)
        };
        let mut rows = self.ledger.consented_by(&file.name);
        self.is_recorded(id) || rows.any(|place| place < self.first_new_row && is_this_one(place))
    }

    /// Whether a row on disk rests on this file: it is the joint, a consent, or their ancestor.
    pub fn is_settled(&self, id: FileId) -> bool {
        let known = |id: FileId| self.memo.settled.borrow().get(&id).copied();
        let mut came_from = HashMap::from_iter([(id, id)]);
        let mut pending = vec![id];
        while let Some(mut at) = pending.pop() {
            if known(at) == Some(false) {
                continue;
            }
            if known(at) == Some(true) || self.is_in_row(at) {
                let mut settled = self.memo.settled.borrow_mut();
                while settled.insert(at, true).is_none() || at != id {
                    at = came_from[&at];
                }
                return true;
            }
            for child in self.children(at) {
                came_from.entry(child).or_insert_with(|| {
                    pending.push(child);
                    at
                });
            }
        }
        self.memo.settled.borrow_mut().extend(came_from.into_keys().map(|seen| (seen, false)));
        false
    }

    /// Tarjan's algorithm without recursion, from this file back to the joints that have rows.
    pub(super) fn is_on_cycle(&self, id: FileId) -> bool {
        let file = &self.files[id];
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

    pub(super) fn describe(&self, id: FileId, violation: LinkFault<'_>) -> Violation {
        match violation {
            LinkFault::Cycle => Rule::BackReferenceCycle.at(
                self.files[id].header.cites_line,
                "this file's back-references lead back to itself",
                "cite only what it answers; the first file of a thread has `back_reference: null`",
            ),
            LinkFault::CannotWithdraw(reference, cause) => {
                let message = format!("`{}` cannot be withdrawn here", clip(&reference.text, 200));
                Rule::Authority.at(reference.line, message, cause)
            }
            LinkFault::Broken(reference, cause) => {
                let (rule, what, help) = match cause {
                    Break::Outside => (
                        Rule::BackReferenceOutside,
                        "is outside the root, or in the Captain's lane",
                        "cite a file in the root, or mention this one in the body".to_owned(),
                    ),
                    Break::Ambiguous(files) => {
                        let paths: Vec<&str> =
                            files.iter().map(|&it| &*self.files[it].path).collect();
                        let help = format!("write one of: {}", clip(&paths.join(", "), 600));
                        (Rule::BackReferenceAmbiguous, "could mean several files", help)
                    }
                    Break::Unresolved => (
                        Rule::BackReferenceUnresolved,
                        "names no file and no keystone",
                        match self.suggestion(reference.name(), Some(id)) {
                            Some(near) => format!("did you mean {near}?"),
                            None => "correct the name, or add the file".to_owned(),
                        },
                    ),
                };
                rule.at(reference.line, format!("`{}` {what}", clip(&reference.text, 200)), help)
            }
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
        let names = self
            .files
            .unordered()
            .filter(|&id| Some(id) != except)
            .map(|id| path::name(self.files.path(id)));
        let ids = self.ledger.all().map(|place| &*self.ledger[place].id);
        let mut ranked: Vec<_> =
            names.chain(ids).map(|it| (usize::MAX - overlap(it), it)).collect();
        if ranked.len() > 16 {
            ranked.select_nth_unstable(16);
        }
        nearest(&clip(name, 255), ranked.into_iter().take(16).map(|(_, name)| name))
    }
}
