//! Tasks as one agent may see them. All of it comes from the files, so nothing is kept.

use loom_format::artifact::stamp::split_extension;
use loom_format::artifact::task::Skill;
use loom_format::receipt::TASK_RULE;
use loom_format::text::{clip, decode_lossy, fence, nfc, trim_lines, whole_characters};
use loom_format::{Code, Error, KeystoneId, Role, RootPath, Time, path, reach};
use loom_judge::tasks::Stage;
use loom_judge::{FileId, Judgement, round, tasks};
use loom_views::open::Tip;
use loom_views::thread::Node;
use loom_views::{news, open, thread};
use serde::Serialize;
use serde_json::Value;

use crate::{Root, lookup};

const MOST_BODY_BYTES: u64 = 1 << 20;
const MOST_HISTORY: usize = 50;
const MOST_LISTED: usize = 50;

/// One file of a task's thread.
#[derive(Clone)]
pub struct Said {
    /// The id that its sender gave it, or else its stem.
    pub id: String,
    pub from: Option<Code>,
    pub path: RootPath,
    pub text: String,
    pub attachments: Vec<String>,
}

pub struct TaskView {
    /// Its file's stem, which an edit does not change.
    pub id: String,
    pub context_id: String,
    pub skill: Skill,
    pub from: Code,
    pub to: Option<Code>,
    pub path: RootPath,
    /// The id by which the Captain answers its present text.
    pub decision: Option<KeystoneId>,
    pub stage: Stage,
    pub since: Time,
    pub conditions: Option<String>,
    /// Why it was voided or declined, or what its error is.
    pub reason: Option<String>,
    pub reply: Option<Said>,
    /// The task, and the latest of what the agent has said or been told about it.
    pub history: Vec<Said>,
}

/// The same for a task that is not there and one that is somebody else's.
pub fn unknown(text: &str) -> Error {
    let help = "give the `id` of a task that you sent, or that was sealed for you";
    Error::refused(format!("you have no task `{}`", clip(text, 200)), help)
}

/// The agent's task with this stem, name, path or decision id.
pub fn find(judgement: &Judgement<'_>, agent: Code, text: &str) -> Option<FileId> {
    let (files, name) = (judgement.files, nfc(path::name(text)));
    let is_it = |&id: &FileId| files[id].name == name || stem(&files[id].name) == name;
    let found = files.like(&name).iter().copied().filter(is_it).chain(judgement.task_with(text));
    found.filter(|&id| tasks::may_see(judgement, agent, id)).min_by_key(|&id| &files[id].path)
}

fn stem(name: &str) -> &str {
    split_extension(name).0
}

pub fn view(root: &Root, judgement: &Judgement<'_>, agent: Code, text: &str) -> Option<TaskView> {
    let id = find(judgement, agent, text)?;
    let (files, zone) = (judgement.files, judgement.config.zone);
    let (file, stage) = (&files[id], tasks::stage(judgement, id)?);
    let task = file.task.as_ref()?;
    let (last, reason) = match stage {
        Stage::Invalid => (id, news::of_errors(judgement, id).and_then(|news| news.text)),
        Stage::Held => (id, None),
        Stage::Withdrawn => {
            let withdraws = |it: &FileId| !files[*it].header.withdraws.is_empty();
            (judgement.children(id).into_iter().find(withdraws).unwrap_or(id), None)
        }
        Stage::Released(by) | Stage::Completed(by) => (by, None),
        Stage::Voided(by) | Stage::Declined(by) => (by, judgement.files.words_of(&[by])),
    };
    let is_told = |&it: &FileId| {
        let told = &files[it];
        matches!(told.role, Role::Message | Role::Ack | Role::Objection | Role::Note | Role::Hold)
            && told.task.is_none()
            && told.body_hash.is_some()
            && (told.author() == Some(agent) || round::recipients(judgement, it).contains(&agent))
    };
    let mut later: Vec<_> =
        reach([id], |it| judgement.children(it)).into_iter().filter(is_told).collect();
    later.sort_by_key(|&it| files[it].time(zone));
    let latest = &later[later.len().saturating_sub(MOST_HISTORY)..];
    let context_id = file.header.a2a.as_ref().and_then(|keys| keys.context_id.as_deref());
    Some(TaskView {
        id: stem(&file.name).to_owned(),
        context_id: context_id.unwrap_or(stem(&file.name)).to_owned(),
        skill: task.skill,
        from: task.from,
        to: task.to,
        path: file.path.clone(),
        decision: judgement.task_draft(id).map(|row| row.id.clone()),
        stage,
        since: files[last].time(zone),
        conditions: judgement.files.words_of(&tasks::seals(judgement, id)),
        reason,
        reply: matches!(stage, Stage::Completed(_)).then(|| said(root, judgement, last)),
        history: [id].iter().chain(latest).map(|&it| said(root, judgement, it)).collect(),
    })
}

fn said(root: &Root, judgement: &Judgement<'_>, id: FileId) -> Said {
    let file = &judgement[id];
    let read = || {
        let bytes = root.read(&file.path, MOST_BODY_BYTES).unwrap_or_default();
        let text = decode_lossy(whole_characters(&bytes));
        let body = trim_lines(fence::split(&text).ok().flatten().map_or(&*text, |it| it.body));
        if body.is_empty() { file.agreement().unwrap_or_default() } else { body }.to_owned()
    };
    Said {
        id: file.message_id().unwrap_or(stem(&file.name)).to_owned(),
        from: file.author(),
        path: file.path.clone(),
        text: file.task.as_ref().map_or_else(read, |task| task.body.clone()),
        attachments: file.header.attachments.clone(),
    }
}

/// A thread, and who owes an answer in it.
#[derive(Serialize)]
pub struct ThreadView {
    pub thread: Vec<Node>,
    pub open: Vec<Tip>,
}

/// The thread of a file or a keystone, if the agent takes part in it and may see its tasks.
pub fn thread(
    root: &Root,
    judgement: &Judgement<'_>,
    agent: Code,
    text: &str,
) -> Option<ThreadView> {
    let mut thread =
        thread::nodes(judgement, lookup::node(root, judgement, path::name(text)).ok()?);
    // What an author adds to a task is a note to the Captain, and no seal covers it.
    if thread.iter().filter_map(|node| node.file).any(|id| judgement[id].task.is_some()) {
        let is_others_note =
            |id: FileId| judgement[id].role == Role::Note && judgement[id].author() != Some(agent);
        thread.retain(|node| !node.file.is_some_and(is_others_note));
    }
    let files = || thread.iter().filter_map(|node| node.file);
    let takes_part = thread.iter().any(|node| node.from.contains(&agent))
        || files().any(|id| round::recipients(judgement, id).contains(&agent));
    let is_hidden =
        |id: FileId| judgement[id].task.is_some() && !tasks::may_see(judgement, agent, id);
    let open = open::tips(judgement, files());
    (takes_part && !files().any(is_hidden)).then_some(ThreadView { thread, open })
}

/// The agent's tasks that are not over: the latest of them, newest first.
pub fn open(root: &Root, judgement: &Judgement<'_>, agent: Code) -> Vec<TaskView> {
    let is_open = |&id: &FileId| {
        tasks::may_see(judgement, agent, id)
            && !tasks::stage(judgement, id).is_some_and(Stage::is_over)
    };
    let mut files: Vec<_> =
        judgement.files.tasks().filter(is_open).map(|id| &judgement[id]).collect();
    files.sort_by_key(|file| (judgement.time(file), &file.path));
    let latest = files.iter().rev().take(MOST_LISTED);
    latest.filter_map(|file| view(root, judgement, agent, &file.name)).collect()
}

/// Every task that the agent may see.
pub fn all(root: &Root, judgement: &Judgement<'_>, agent: Code) -> Vec<TaskView> {
    judgement
        .files
        .tasks()
        .filter_map(|id| view(root, judgement, agent, &judgement[id].name))
        .collect()
}

pub fn is_task_event(event: &Value) -> bool {
    event["rules"][0] == TASK_RULE
}

/// An event quotes its task, so it is for those who may see that. A recipient is shown only the
/// text that was sealed, and not what stood there before an edit.
pub fn may_see_event(judgement: &Judgement<'_>, agent: Code, event: &Value) -> bool {
    let is_shown = |id: FileId| {
        judgement[id].author() == Some(agent)
            || judgement.task_draft(id).is_some_and(|row| event["id"] == *row.id)
    };
    let task = || find(judgement, agent, event["files"][0].as_str()?);
    !is_task_event(event) || task().is_some_and(is_shown)
}
