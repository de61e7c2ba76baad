//! One joint's way: refused, kept waiting, sent to the Captain, or ratified.

use super::descent::Ancestor;
use super::judge::{Need, Outcome, State, Wait};
use super::walk::{Hole, Walk};
use super::{FileId, Weave};
use loom_format::artifact::frame::{Frame, Intensity};
use loom_format::artifact::{Mode, is_same_sentence};
use loom_format::keystone::{Provenance, Row, RowId, Terms};
use loom_format::rule::{Rule, Violation};
use loom_format::text::nfc;

/// What a joint builds on.
#[derive(Default)]
struct Lineage {
    followed: Vec<Ancestor>,
    superseded: Vec<Ancestor>,
}

fn keystones(ancestors: &[Ancestor]) -> Vec<RowId> {
    let row = |it: &Ancestor| if let Ancestor::Keystone(place) = *it { Some(place) } else { None };
    ancestors.iter().filter_map(row).collect()
}

impl Weave<'_> {
    /// While `awaits_ids`, an unknown id may still be derived from another joint.
    pub(super) fn decide(&self, joint: FileId, awaits_ids: bool) -> Result<Outcome, Need> {
        let file = &self.files[joint];
        if self.is_withdrawn(joint) {
            return Ok(Outcome::bare(State::Withdrawn));
        }
        let walk = self.walk(joint);
        if awaits_ids {
            let cited = walk.holes.iter().filter_map(|hole| hole.reference.as_ref());
            let mut ids = cited.chain(&file.header.supersedes).filter_map(|it| it.id());
            if let Some(id) = ids.find(|id| self.by_id(id).is_none()) {
                return Err(Need::Id(id));
            }
        }
        let mut outcome = Outcome::bare(State::Invalid);
        outcome.violations.extend(self.namesake(joint));
        let mut lineage = Lineage::default();
        if !self.is_on_cycle(joint) {
            lineage = self.lineage(joint, &walk, &mut outcome)?;
            outcome.stops.clone_from(&walk.stops);
        }
        outcome.changes_direction = file.header.mode == Some(Mode::DirectionChange);
        let is_refused = |violation: &Violation| {
            violation.rule == Rule::Frontmatter && violation.line == file.agreement_line()
        };
        let is_readable = !file.is_broken && !file.violations.iter().any(is_refused);
        let Some(sentence) = file.agreement().filter(|_| is_readable) else {
            return Ok(outcome);
        };
        let herald = self.herald(&walk, sentence);
        outcome.changes_direction |= herald.is_some();

        let brakes = self.brakes_on(joint, sentence, &walk);
        let consent = self.consent(joint, sentence, &walk, &brakes);
        outcome.violations.extend(consent.violations);
        outcome.brakes.clone_from(&brakes);
        let frame = self.frame(joint, &consent.last_words);
        outcome.violations.extend(self.frame_violations(joint, &frame));
        outcome.violations.extend(self.spent(
            joint,
            &consent.last_words,
            &keystones(&lineage.superseded),
        ));
        if self.has_error(joint)
            || outcome.violations.iter().any(|it| self.config().levels.is_error(it))
        {
            return Ok(outcome);
        }

        let draft =
            self.draft_row(joint, outcome.changes_direction, &lineage, &consent.last_words, frame);
        if let Some(violation) = self.tool_beyond_hold(&draft, &brakes) {
            outcome.violations.push(violation);
            return Ok(outcome);
        }
        let verdict = self.verdict(&draft);
        let seals = self.overruling(&verdict.seals, &brakes);
        outcome.state = if !verdict.voids.is_empty() && outcome.missing.is_none() {
            State::Voided
        } else if let Some((wait, violation)) =
            self.wait(joint, outcome.missing.as_deref(), &lineage)
        {
            outcome.violations.push(violation);
            State::Waiting(wait)
        } else {
            match self.reasons(joint, &draft, herald, &brakes, &lineage) {
                reasons if reasons.is_empty() => State::SelfRatified,
                reasons if seals.is_empty() => State::Pending(reasons),
                _ => State::Sealed(self.ruling(&seals, &brakes)),
            }
        };
        outcome.draft = outcome.missing.is_none().then_some(draft);
        Ok(outcome)
    }

    /// A fault if a different joint of this name lies elsewhere. A row knows a joint by its name.
    pub(super) fn namesake(&self, joint: FileId) -> Option<Violation> {
        let file = &self.files[joint];
        let others = self.files.named(&file.name).map(|id| &self.files[id]);
        let different = others.filter(|other| !other.is_unread && other.sha256 != file.sha256);
        let path = different.map(|other| &other.path).min().filter(|_| !file.is_unread)?;
        let message = format!("a different joint has the same name: {path}");
        Some(Rule::Joint.at(None, message, "raise the REV in one of the two names"))
    }

    fn lineage(&self, joint: FileId, walk: &Walk, outcome: &mut Outcome) -> Result<Lineage, Need> {
        let followed = self.followed(&walk.stops)?;
        let inherited = self.ancestors_at(&walk.stops).into_iter().filter_map(|it| match it {
            Ancestor::Undecided(id) => self.outcomes.get(&id)?.missing.clone(),
            Ancestor::Keystone(_) => None,
        });
        outcome.missing = walk.holes.iter().map(|hole| self.awaited(hole)).chain(inherited).min();

        let declared = &self.files[joint].header.supersedes;
        let mut superseded = Vec::new();
        for reference in declared {
            match self.declared(joint, reference)? {
                Ok(found) => superseded.extend(found),
                Err(violation) => {
                    outcome.violations.push(violation);
                    if reference.is_stamped()
                        && self.resolve(self.files[joint].folder(), reference).is_err()
                    {
                        let hole = Hole { file: joint, reference: Some(reference.clone()) };
                        outcome.missing.get_or_insert_with(|| self.awaited(&hole));
                    }
                }
            }
        }
        if declared.is_empty() {
            superseded = self.nearest_on_line(&followed, &self.line_of(joint))?;
        }
        Ok(Lineage { followed, superseded })
    }

    fn awaited(&self, hole: &Hole) -> String {
        let name = &self.files[hole.file].name;
        match &hole.reference {
            Some(reference) => format!("{}, which {name} cites", reference.text),
            None => format!("{name} to be readable and whole"),
        }
    }

    /// A file of the walk that stands for this sentence and says `direction-change`.
    pub(super) fn herald(&self, walk: &Walk, sentence: &str) -> Option<FileId> {
        let says_so = |id: &FileId| self.files[*id].header.mode == Some(Mode::DirectionChange);
        let mut saying: Vec<FileId> = walk.files.iter().copied().filter(says_so).collect();
        let stand_for_it = |files: &[FileId]| {
            self.stands_for(files.iter().copied()).iter().any(|it| is_same_sentence(it, sentence))
        };
        self.files.sort(&mut saying);
        stand_for_it(&saying).then(|| saying.into_iter().find(|&id| stand_for_it(&[id])))?
    }

    fn draft_row(
        &self,
        joint: FileId,
        changes_direction: bool,
        lineage: &Lineage,
        words: &[FileId],
        frame: Frame,
    ) -> Row {
        let file = &self.files[joint];
        let sorted = |mut texts: Vec<String>| {
            texts.sort();
            texts.dedup();
            texts
        };
        let ids =
            |ancestors: &[Ancestor]| sorted(ancestors.iter().map(|&it| self.id_of(it)).collect());
        let terms = Terms {
            name: file.name.clone(),
            parties: file.parties(),
            agreement: file.agreement().unwrap_or_default().to_owned(),
            mode: if changes_direction { Mode::DirectionChange } else { Mode::CourseMaintenance },
            topic: file.topic(),
            superseded: ids(&lineage.superseded),
        };
        let provenance = Provenance {
            stamped_at: file.time(self.config().zone),
            source_ref: nfc(&file.path).into_owned(),
            source_sha256: file.sha256.clone().unwrap_or_default(),
            consent_refs: sorted(words.iter().map(|&id| self.files[id].name.clone()).collect()),
            follows: ids(&lineage.followed),
            deferred: frame.open("Deferred"),
            tools: frame.tools,
            revises: frame.revises,
            is_critical: frame.intensity == Some(Intensity::Critical),
        };
        Row::new(&terms, &provenance)
    }

    /// Whether nothing but its slug says what a joint is about.
    fn is_unlabelled(&self, joint: FileId) -> bool {
        let header = &self.files[joint].header;
        header.topic.is_none() && header.supersedes.is_empty()
    }

    fn wait(
        &self,
        joint: FileId,
        missing: Option<&str>,
        lineage: &Lineage,
    ) -> Option<(Wait, Violation)> {
        let waiting = |wait: Wait, what: String, help: &str| {
            Some((wait, Rule::JointWaiting.at(None, format!("this joint waits for {what}"), help)))
        };
        if let Some(brake) = self.brakes(self.files[joint].folder()).broken {
            let brake = &self.files[brake];
            let (state, help) = match brake.is_unread {
                true => ("readable and whole", "let its writer finish, or make it readable"),
                false => ("repaired", "its author can repair that file, or withdraw it"),
            };
            return waiting(
                Wait::Brake,
                format!("{} to be {state}: it may stop this joint", brake.name),
                help,
            );
        }
        if let Some(missing) = missing {
            let help = "what is missing could change what this joint supersedes; \
                add it, or repair or withdraw the file that cites it";
            return waiting(Wait::Thread, missing.to_owned(), help);
        }
        // Without a label, its route hangs on whether the joint before it is sealed.
        let before = if self.is_unlabelled(joint) { &lineage.followed[..] } else { &[] };
        let undecided = lineage.superseded.iter().chain(before).filter_map(|&it| match it {
            Ancestor::Undecided(id) => Some(&self.files[id].name),
            Ancestor::Keystone(at) => {
                self.is_under_review(at).then_some(&self.ledger[at].terms.name)
            }
        });
        let what = format!("the verdict on {}, which it builds on", undecided.min()?);
        waiting(Wait::Captain, what, "`loom inbox` shows what the Captain has yet to answer")
    }

    /// Why a sound joint goes to the Captain. With no reason it is ratified at once.
    fn reasons(
        &self,
        joint: FileId,
        draft: &Row,
        herald: Option<FileId>,
        brakes: &[FileId],
        lineage: &Lineage,
    ) -> Vec<String> {
        let (file, ledger) = (&self.files[joint], &*self.ledger);
        let mut reasons = Vec::new();
        if file.header.mode == Some(Mode::DirectionChange) {
            reasons.push("it says direction-change".to_owned());
        } else if let Some(herald) = herald {
            reasons.push(format!("{} says direction-change", self.files[herald].name));
        }

        let displaced = ledger.displaced_with(keystones(&lineage.superseded));
        let mut of_ledger = Vec::new();
        for row in displaced.iter().map(|&place| &ledger[place]) {
            let codes = row.terms.codes();
            if row.is_sealed {
                of_ledger.push(format!("it would supersede {}, which the Captain sealed", row.id));
            } else if let Some(absent) = codes.iter().find(|code| !file.codes().contains(code)) {
                of_ledger.push(format!("it would supersede {} without its party {absent}", row.id));
            }
        }
        let sealed_in_force = ledger.sealed_on_line(&self.line_of(joint));
        for place in sealed_in_force.into_iter().filter(|place| !displaced.contains(place)) {
            of_ledger
                .push(format!("it has the parties and topic of the sealed {}", ledger[place].id));
        }
        // An earlier seal that awaits a new signature still guards its ground.
        let is_near = |row: &&Row| {
            row.id != draft.id && row.revokes.is_none() && row.terms.line() == draft.terms.line()
        };
        let unverified = ledger.unverified.iter().filter(is_near);
        of_ledger.extend(unverified.map(|row| {
            format!("it has the parties and topic of {}, whose seal is not verified", row.id)
        }));
        if of_ledger.is_empty() && self.is_unlabelled(joint) {
            let sealed =
                keystones(&lineage.followed).into_iter().filter(|&at| ledger[at].is_sealed);
            let reason =
                |at| format!("it follows the sealed {} and states no `topic`", ledger[at].id);
            of_ledger.extend(sealed.map(reason));
        }
        of_ledger.sort();
        reasons.extend(of_ledger);

        let is_party =
            |id: FileId| self.files[id].author().is_some_and(|code| file.codes().contains(&code));
        let stopping = brakes.iter().filter(|&&id| self.is_hold(id) || !is_party(id));
        reasons.extend(stopping.map(|&id| self.brake_reason(id)));
        if reasons.is_empty() {
            reasons.extend(self.precedent(joint, draft));
        }
        reasons
    }
}
