//! Threads in which everyone repeats themselves.

use foldhash::HashSet;

use super::links::Few;
use super::{Action, Effect, FileId, Weave, Write};
use loom_format::artifact::stamp::short_slug;
use loom_format::artifact::{Artifact, Code, LOOP_ENDING, Role, is_same_sentence};
use loom_format::reach::reach;
use loom_format::rule::{Rule, Violation};

/// How far back a message is compared, which keeps the check cheap in a thread of any depth.
const WINDOW: usize = 32;

impl Weave<'_> {
    fn is_turn(&self, id: FileId) -> bool {
        matches!(self.files[id].role, Role::Message | Role::Ack | Role::Objection)
    }

    /// The parties, if each of them has twice in a row said nothing new, up to this tip.
    fn looping_parties(&self, tip: FileId) -> Option<Vec<Code>> {
        let is_answered = || {
            self.children(tip)
                .into_iter()
                .any(|it| self.is_turn(it) || self.files[it].role == Role::Joint)
        };
        if !self.is_turn(tip) || self.files[tip].header.cites.is_empty() || is_answered() {
            return None;
        }
        let mut room = WINDOW;
        let turns = reach([tip], |id| {
            room = room.saturating_sub(1);
            if room == 0 {
                Few::new()
            } else {
                self.parents(id).into_iter().filter(|&it| self.is_turn(it)).collect()
            }
        });
        let repeats = |&party: &Code| {
            let own: Vec<FileId> = turns
                .iter()
                .copied()
                .filter(|&id| self.files[id].author() == Some(party))
                .collect();
            own.len() > 2 && (0..2).all(|back| self.adds_nothing(own[back], &own[back + 1..]))
        };
        let mut parties: Vec<Code> =
            self.recipients(tip).into_iter().chain(self.files[tip].author()).collect();
        parties.retain(|&party| turns.iter().any(|&id| self.files[id].author() == Some(party)));
        parties.sort_unstable();
        (parties.len() > 1 && parties.iter().all(repeats) && !self.is_withdrawn(tip))
            .then_some(parties)
    }

    /// Whether a file has no agreement, evidence, attachment or body that its author's earlier ones lack.
    fn adds_nothing(&self, id: FileId, earlier: &[FileId]) -> bool {
        let (file, any) = (&self.files[id], |test: &dyn Fn(&Artifact) -> bool| {
            earlier.iter().any(|&it| test(&self.files[it]))
        });
        let evidence = |file: &Artifact| {
            file.header.frame.as_ref().map(|it| it.evidence.clone()).unwrap_or_default()
        };
        let attached = |id: FileId| {
            let cited = self
                .parents(id)
                .into_iter()
                .filter(|&it| matches!(self.files[it].role, Role::Attachment | Role::Signal));
            cited
                .map(|it| &self.files[it].name)
                .chain(&self.files[id].header.attachments)
                .collect::<Vec<_>>()
        };
        file.body_hash.is_none_or(|body| any(&|it| it.body_hash == Some(body)))
            && file.agreement().is_none_or(|own| {
                any(&|it| it.agreement().is_some_and(|it| is_same_sentence(it, own)))
            })
            && evidence(file).iter().all(|item| any(&|it| evidence(it).contains(item)))
            && attached(id).iter().all(|name| earlier.iter().any(|&it| attached(it).contains(name)))
    }

    pub(super) fn loop_violation(&self, tip: FileId) -> Option<Violation> {
        let message = format!(
            "{} have each repeated themselves twice in a row",
            Code::join(&self.looping_parties(tip)?, " and ")
        );
        Some(Rule::FrameLoop.at(
            None,
            message,
            "bring new evidence or a new sentence, or ask the Captain",
        ))
    }

    /// One note to the Captain for each critical thread that loops. It is named for the thread's
    /// first file, so it is the same note however long the loop goes on, and on every clone.
    pub(super) fn escalations(&self) -> Vec<Effect> {
        let turns =
            |ids: Vec<FileId>| ids.into_iter().filter(|&id| self.is_turn(id)).collect::<Vec<_>>();
        let critical = reach(self.files.critical(), |id| turns(self.children(id)));
        let first_of = |tip: FileId| {
            let earlier = reach([tip], |id| turns(self.parents(id).to_vec()));
            let firsts =
                earlier.into_iter().filter(|&id| turns(self.parents(id).to_vec()).is_empty());
            firsts.min_by_key(|&id| &self.files[id].name)
        };
        let loops = critical.into_iter().filter(|&tip| self.looping_parties(tip).is_some());
        let mut firsts: Vec<FileId> =
            loops.filter_map(first_of).collect::<HashSet<_>>().into_iter().collect();
        self.files.sort(&mut firsts);
        firsts.into_iter().filter_map(|first| self.escalation(&self.files[first])).collect()
    }

    fn escalation(&self, first: &Artifact) -> Option<Effect> {
        let stamp = first.stamp.as_ref()?;
        let name =
            format!("AXM-INBOX-A000-{}-{}{LOOP_ENDING}", stamp.moment, short_slug(&stamp.slug));
        let text = format!(
            "---\nthread: {}\n---\nframe-loop: in the critical thread that starts at {0}, each party has \
             repeated itself twice in a row. `loom thread {0}` shows it.\n",
            first.name
        );
        let is_new = self.files.named(&name).next().is_none();
        is_new.then(|| Effect {
            action: Action::Escalated,
            id: first.name.clone(),
            path: format!("{}/{name}", self.config().paths.inbox),
            source_ref: Some(first.path.clone()),
            agreement: None,
            write: Write::Notice { text: Some(text), copies: Vec::new() },
        })
    }
}
