//! All the threads of a root, each in a line.

use foldhash::HashSet;
use loom_format::artifact::time;
use loom_format::text::{label, tidy};
use loom_format::{Code, Role, RootPath, Time, reach, sorted};
use loom_judge::{FileId, Judgement, Target, findings};
use serde::{Deserialize, Serialize};

use crate::open::{self, TipState};
use crate::{disputes, stalled, thread};

#[derive(Serialize)]
pub struct Overview {
    /// Its oldest file.
    path: RootPath,
    topic: String,
    agents: Vec<Code>,
    files: usize,
    #[serde(serialize_with = "time::serialize")]
    last: Time,
    /// That of its newest open tip, else of its keystone or newest joint, else `closed`.
    state: String,
    /// The sentence that has that state.
    agreement: Option<String>,
    /// Who owes an answer.
    pub awaiting: Vec<Code>,
    /// Why it is invalid, disputed or voided.
    reason: Option<String>,
}

/// Which threads or keystones to show.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Only {
    /// It has an error, or a proposal that has stalled.
    Stuck,
    Disputed,
    SelfRatified,
}

/// The files of each thread, oldest first, in which one file has all these words: in its name, its
/// topic, its sentence, its row or its `body`. The thread with the newest file comes first.
pub fn threads(
    judgement: &Judgement,
    text: &str,
    body: impl Fn(&str) -> String,
) -> Vec<Vec<FileId>> {
    let text = tidy(text).to_lowercase();
    let has_text = |&id: &FileId| {
        let file = &judgement[id];
        let slug = file.stamp.as_ref().map_or(&file.name, |it| &it.slug);
        let name = if text.contains('-') { &file.name } else { slug };
        let rows =
            || judgement.rows_of(id).map(|at| &judgement.ledger[at]).chain(judgement.draft(id));
        // A shorter word is in some id by chance.
        let is_in_id =
            |word: &str| word.len() >= 4 && rows().any(|it| it.id.to_lowercase().contains(word));
        let own = || {
            let paths = rows().map(|it| it.scope.paths.join(" "));
            let said = [file.agreement(), file.header.words.as_deref()]
                .map(|it| it.unwrap_or_default().to_owned());
            Vec::from_iter(
                [name.clone(), Code::join(file.codes(), " "), file.topic()]
                    .into_iter()
                    .chain(said)
                    .chain(paths),
            )
            .join("\n")
        };
        let (own, body) = (
            std::cell::LazyCell::new(|| own().to_lowercase()),
            std::cell::LazyCell::new(|| body(&file.path).to_lowercase()),
        );
        text.split_whitespace()
            .all(|word| own.contains(word) || is_in_id(word) || body.contains(word))
    };
    let starts = |&id: &FileId| {
        !matches!(
            judgement[id].role,
            Role::Inert | Role::Claim | Role::Notice | Role::Attachment | Role::Signal
        ) && !(judgement[id].is_answer() && (text.is_empty() || judgement.parents(id).is_empty()))
    };
    let when = |&id: &FileId| (judgement[id].time(judgement.config.zone), &judgement[id].path);
    let (mut threads, mut seen) = (Vec::new(), HashSet::default());
    for start in judgement.files.all().filter(starts) {
        if !seen.contains(&start) && has_text(&start) {
            let mut files = reach([start], |id| {
                judgement.children(id).into_iter().chain(judgement.parents(id))
            });
            seen.extend(files.iter().copied());
            files.sort_by_cached_key(when);
            threads.push(files);
        }
    }
    threads.sort_by_cached_key(|files| std::cmp::Reverse(files.last().map(when)));
    threads
}

/// The files that make a thread one of this kind.
pub fn marked(judgement: &Judgement, only: Only, now: Time) -> HashSet<FileId> {
    let (files, ledger) = (judgement.files, &judgement.ledger);
    let in_state = |state| {
        let tips = open::tips(judgement, files.unordered()).into_iter();
        tips.filter(move |it| it.state == state).filter_map(|it| files.at(&it.path))
    };
    match only {
        Only::Stuck => in_state(TipState::Invalid)
            .chain(stalled::at(judgement, now).0.iter().map(|it| it.proposal))
            .collect(),
        Only::Disputed => {
            let objections = disputes::by_keystone(judgement).into_values().flatten();
            in_state(TipState::Disputed)
                .chain(objections.filter_map(|it| files.at(&it.path)))
                .collect()
        }
        Only::SelfRatified => ledger
            .all()
            .filter(|&at| !ledger[at].is_sealed)
            .filter_map(|at| judgement.joint_of(at))
            .collect(),
    }
}

/// The worst that is wrong with a file, in words.
pub fn fault(judgement: &Judgement, id: FileId) -> Option<String> {
    let finding = findings::of(judgement, id).into_iter().min_by_key(|it| it.severity)?;
    Some(format!("{}; {}", finding.message, finding.help))
}

/// `files` are one of [`threads`].
pub fn of(judgement: &Judgement, files: &[FileId]) -> Overview {
    let all = || files.iter().map(|&id| &judgement[id]);
    let first = all().find(|file| file.header.cites.is_empty()).unwrap_or(&judgement[files[0]]);
    let agents = sorted(all().flat_map(|file| file.codes()).copied().filter(|&it| it != Code::AXM));
    let sentences = files
        .iter()
        .filter(|&&id| judgement[id].agreement().is_some() && judgement[id].role != Role::Notice);
    let rank = |&&id: &&FileId| {
        let is_in_force = judgement.rows_of(id).any(|at| judgement.ledger.is_in_force(at));
        (is_in_force, !judgement.is_withdrawn(id), judgement[id].role == Role::Joint)
    };
    let settled = sentences.max_by_key(rank).map(|&id| thread::node(judgement, Target::File(id)));
    let (state, agreement) = settled.map(|it| (it.state, it.agreement)).unwrap_or_default();
    let mut tips = open::tips(judgement, files.iter().copied());
    let awaiting = sorted(tips.iter().flat_map(|it| &it.awaiting).copied());
    let (state, agreement, reason) = match tips.pop() {
        Some(tip) => {
            let invalid = judgement.files.at(&tip.path).filter(|_| tip.state == TipState::Invalid);
            (
                label(tip.state),
                tip.agreement.or(agreement),
                invalid.and_then(|id| fault(judgement, id)).or(tip.reason),
            )
        }
        None => (state.unwrap_or("closed".into()), agreement, None),
    };
    Overview {
        path: first.path.clone(),
        topic: first.topic(),
        agents,
        files: files.len(),
        last: all().map(|file| judgement.time(file)).max().unwrap_or_default(),
        state,
        agreement,
        awaiting,
        reason,
    }
}
