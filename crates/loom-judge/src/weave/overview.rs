//! All the threads of a root, each in a line.

use foldhash::HashSet;
use serde::Serialize;

use super::{FileId, Target, Weave};
use loom_format::artifact::time::{self, Time};
use loom_format::artifact::{Code, Role};
use loom_format::reach::reach;
use loom_format::text::tidy;

#[derive(Serialize)]
pub struct Overview {
    /// Its oldest file.
    path: String,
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

impl Weave<'_> {
    /// The files of each thread, oldest first, in which a name, topic or sentence has this text.
    /// The thread with the newest file comes first.
    pub fn threads(&self, text: &str) -> Vec<Vec<FileId>> {
        let text = tidy(text).to_lowercase();
        let has_text = |&id: &FileId| {
            let file = &self.files[id];
            let parts = [&*file.name, &file.topic(), file.agreement().unwrap_or_default()];
            text.is_empty() || parts.iter().any(|part| part.to_lowercase().contains(&text))
        };
        let starts = |&id: &FileId| {
            !matches!(
                self.files[id].role,
                Role::Inert | Role::Notice | Role::Attachment | Role::Signal
            ) && !self.files[id].is_answer()
        };
        let when = |&id: &FileId| (self.files[id].time(self.config().zone), &self.files[id].path);
        let (mut threads, mut seen) = (Vec::new(), HashSet::default());
        for start in self.files.all().filter(starts).filter(has_text) {
            if !seen.contains(&start) {
                let mut files =
                    reach([start], |id| self.children(id).into_iter().chain(self.parents(id)));
                seen.extend(files.iter().copied());
                files.sort_by_cached_key(when);
                threads.push(files);
            }
        }
        threads.sort_by_cached_key(|files| std::cmp::Reverse(files.last().map(when)));
        threads
    }

    /// `files` are one of [`Self::threads`].
    pub fn overview(&self, files: &[FileId]) -> Overview {
        let all = || files.iter().map(|&id| &self.files[id]);
        let first =
            all().find(|file| file.header.cites.is_empty()).unwrap_or(&self.files[files[0]]);
        let mut agents: Vec<Code> = all().flat_map(|file| file.codes()).copied().collect();
        agents.retain(|&code| code != Code::AXM);
        agents.sort_unstable();
        agents.dedup();
        let of_joint = || {
            let joint = files.iter().rfind(|&&id| self.files[id].role == Role::Joint)?;
            self.node(Target::File(*joint)).state
        };
        let tip = self.open(files.iter().copied()).pop();
        Overview {
            path: first.path.clone(),
            topic: first.topic(),
            agents,
            files: files.len(),
            last: all().map(|file| file.time(self.config().zone)).max().unwrap_or_default(),
            state: tip
                .map(|it| it.state.as_str().to_owned())
                .or_else(of_joint)
                .unwrap_or("closed".into()),
            agreement: all().rev().find_map(|file| file.agreement()).map(str::to_owned),
        }
    }

    /// The part that a file plays in its thread.
    pub fn part_of(&self, id: FileId) -> &'static str {
        let file = &self.files[id];
        match file.role {
            Role::Joint => "joint",
            Role::Seal if file.is_answer() => "seal",
            Role::Void if file.is_answer() => "void",
            Role::Seal => "endorsement",
            Role::Void if self.is_veto(id) => "veto",
            Role::Void | Role::Hold => "hold",
            Role::Objection => "objection",
            Role::Ack => "consent",
            Role::Message if file.agreement().is_some() => "proposal",
            Role::Message | Role::Adopted | Role::Inert => "message",
            Role::Notice => "notice",
            Role::Note => "note",
            Role::Signal => "signal",
            Role::Attachment => "attachment",
        }
    }
}
