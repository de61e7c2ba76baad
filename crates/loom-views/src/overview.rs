//! All the threads of a root, each in a line.

use foldhash::HashSet;
use loom_format::artifact::time;
use loom_format::text::{label, tidy};
use loom_format::{Code, Role, RootPath, Time, reach, sorted};
use loom_judge::{FileId, Judgement, Target};
use serde::Serialize;

use crate::{open, thread};

#[derive(Serialize)]
pub struct Overview {
    /// Its oldest file.
    path: RootPath,
    topic: String,
    agents: Vec<Code>,
    files: usize,
    #[serde(serialize_with = "time::serialize")]
    last: Time,
    /// That of its newest open tip, else of its newest joint, else `closed`.
    state: String,
    /// The newest sentence in it.
    agreement: Option<String>,
}

/// The files of each thread, oldest first, in which one file has all these words in its name, topic or sentence.
/// The thread with the newest file comes first.
pub fn threads(judgement: &Judgement, text: &str) -> Vec<Vec<FileId>> {
    let text = tidy(text).to_lowercase();
    let has_text = |&id: &FileId| {
        let file = &judgement[id];
        let slug = file.stamp.as_ref().map_or(&file.name, |it| &it.slug);
        let name = if text.contains('-') { &file.name } else { slug };
        let parts = [
            &**name,
            &Code::join(file.codes(), " "),
            &file.topic(),
            file.agreement().unwrap_or_default(),
        ];
        text.split_whitespace()
            .all(|word| parts.iter().any(|part| part.to_lowercase().contains(word)))
    };
    let starts = |&id: &FileId| {
        !matches!(
            judgement[id].role,
            Role::Inert | Role::Claim | Role::Notice | Role::Attachment | Role::Signal
        ) && !judgement[id].is_answer()
    };
    let when = |&id: &FileId| (judgement[id].time(judgement.config.zone), &judgement[id].path);
    let (mut threads, mut seen) = (Vec::new(), HashSet::default());
    for start in judgement.files.all().filter(starts).filter(has_text) {
        if !seen.contains(&start) {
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

/// `files` are one of [`threads`].
pub fn of(judgement: &Judgement, files: &[FileId]) -> Overview {
    let all = || files.iter().map(|&id| &judgement[id]);
    let first = all().find(|file| file.header.cites.is_empty()).unwrap_or(&judgement[files[0]]);
    let agents = sorted(all().flat_map(|file| file.codes()).copied().filter(|&it| it != Code::AXM));
    let of_joint = || {
        let joint = files.iter().rfind(|&&id| judgement[id].role == Role::Joint)?;
        thread::node(judgement, Target::File(*joint)).state
    };
    let tip = open::tips(judgement, files.iter().copied()).pop();
    Overview {
        path: first.path.clone(),
        topic: first.topic(),
        agents,
        files: files.len(),
        last: all().map(|file| judgement.time(file)).max().unwrap_or_default(),
        state: tip.map(|it| label(it.state)).or_else(of_joint).unwrap_or("closed".into()),
        agreement: all().rev().find_map(|file| file.agreement()).map(str::to_owned),
    }
}
