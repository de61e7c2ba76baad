//! Threads in which everyone repeats themselves.

use loom_format::artifact::stamp::short_slug;
use loom_format::artifact::{LOOP_ENDING, is_same_sentence};
use loom_format::{Artifact, Code, Role, Rule, Violation, reach};

use crate::files::FileId;
use crate::graph::Few;
use crate::judgement::Judgement;
use crate::round::recipients;

/// How far back a message is compared, which keeps the check cheap in a thread of any depth.
const WINDOW: usize = 32;

fn is_turn(judgement: &Judgement, id: FileId) -> bool {
    matches!(judgement[id].role, Role::Message | Role::Ack | Role::Objection)
}

/// The parties, if each of them has twice in a row said nothing new, up to this tip.
fn looping_parties(judgement: &Judgement, tip: FileId) -> Option<Vec<Code>> {
    let is_reply = |it: FileId| is_turn(judgement, it) || judgement[it].role == Role::Joint;
    let is_answered = || judgement.children(tip).into_iter().any(is_reply);
    if !is_turn(judgement, tip) || judgement[tip].header.cites.is_empty() || is_answered() {
        return None;
    }
    let mut room = WINDOW;
    let turns = reach([tip], |id| {
        room = room.saturating_sub(1);
        if room == 0 {
            Few::new()
        } else {
            judgement.parents(id).into_iter().filter(|&it| is_turn(judgement, it)).collect()
        }
    });
    let repeats = |&party: &Code| {
        let own: Vec<FileId> =
            turns.iter().copied().filter(|&id| judgement[id].author() == Some(party)).collect();
        own.len() > 2 && (0..2).all(|back| adds_nothing(judgement, own[back], &own[back + 1..]))
    };
    let mut parties: Vec<Code> =
        recipients(judgement, tip).into_iter().chain(judgement[tip].author()).collect();
    parties.retain(|&party| turns.iter().any(|&id| judgement[id].author() == Some(party)));
    parties.sort_unstable();
    (parties.len() > 1 && parties.iter().all(repeats) && !judgement.is_withdrawn(tip))
        .then_some(parties)
}

/// Whether a file has no agreement, evidence, attachment or body that its author's earlier ones lack.
fn adds_nothing(judgement: &Judgement, id: FileId, earlier: &[FileId]) -> bool {
    let (file, any) = (&judgement[id], |test: &dyn Fn(&Artifact) -> bool| {
        earlier.iter().any(|&it| test(&judgement[it]))
    });
    let evidence = |file: &Artifact| {
        file.header.frame.as_ref().map(|it| it.evidence.clone()).unwrap_or_default()
    };
    let attached = |id: FileId| {
        let cited = judgement.parents(id).into_iter().filter(|&it| judgement.is_data(it));
        let names = cited.map(|it| &judgement[it].name);
        Vec::from_iter(names.chain(&judgement[id].header.attachments))
    };
    file.body_hash.is_none_or(|body| any(&|it| it.body_hash == Some(body)))
        && file
            .agreement()
            .is_none_or(|own| any(&|it| it.agreement().is_some_and(|it| is_same_sentence(it, own))))
        && evidence(file).iter().all(|item| any(&|it| evidence(it).contains(item)))
        && attached(id).iter().all(|name| earlier.iter().any(|&it| attached(it).contains(name)))
}

pub(crate) fn violation(judgement: &Judgement, tip: FileId) -> Option<Violation> {
    let parties = Code::join(&looping_parties(judgement, tip)?, " and ");
    let message = format!("{parties} have each repeated themselves twice in a row");
    let help = "bring new evidence or a new sentence, or ask the Captain";
    Some(Rule::FrameLoop.at(None, message, help))
}

/// The first file of each critical thread that loops.
pub(crate) fn critical_threads(judgement: &Judgement) -> Vec<FileId> {
    let turns =
        |ids: Vec<FileId>| Vec::from_iter(ids.into_iter().filter(|&id| is_turn(judgement, id)));
    let critical = reach(judgement.files.critical(), |id| turns(judgement.children(id)));
    let first_of = |tip: FileId| {
        let earlier = reach([tip], |id| turns(judgement.parents(id).to_vec()));
        let firsts =
            earlier.into_iter().filter(|&id| turns(judgement.parents(id).to_vec()).is_empty());
        firsts.min_by_key(|&id| &judgement[id].name)
    };
    let loops = critical.into_iter().filter(|&tip| looping_parties(judgement, tip).is_some());
    judgement.files.sorted(loops.filter_map(first_of))
}

/// The name and text of the note to the Captain about such a thread. It is named for the thread's
/// first file, so it is the same note however long the loop goes on, and on every clone.
pub(crate) fn note(first: &Artifact) -> Option<(String, String)> {
    let stamp = first.stamp.as_ref()?;
    let name = format!("AXM-INBOX-A000-{}-{}{LOOP_ENDING}", stamp.moment, short_slug(&stamp.slug));
    let text = format!(
        "---\nthread: {}\n---\nframe-loop: in the critical thread that starts at {0}, each party has \
         repeated itself twice in a row. `loom thread {0}` shows it.\n",
        first.name
    );
    Some((name, text))
}
