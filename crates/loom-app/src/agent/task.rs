//! Writing a task, and adding to one.

use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::artifact::task::{CONTEXT_KEY, MESSAGE_KEY, SKILL_KEY, Skill, TYPE};
use loom_format::text::{clip, tidy};
use loom_format::{Code, Result, path};
use loom_judge::tasks::{Stage, stage};
use loom_judge::{FileId, Judgement};

use super::address;
use crate::session::WriteSession;
use crate::{Root, refuse, tasks};

/// The Captain has to read all of it.
const MOST_TEXT_BYTES: usize = 64 << 10;
pub const MOST_TOPIC_CHARS: usize = 80;
const WORDS_OF_A_TOPIC: usize = 5;

/// What an agent says, under an id of its own that makes a second sending harmless.
pub struct Saying {
    pub message_id: String,
    pub context_id: Option<String>,
    pub text: String,
}

impl Saying {
    fn check(&self) -> Result<()> {
        if self.text.trim().is_empty() {
            refuse("the message says nothing", "give it a text part")
        } else if self.text.len() > MOST_TEXT_BYTES {
            refuse("the message is larger than 64 KiB", "say where the bulk is")
        } else {
            Ok(())
        }
    }

    fn is_in(&self, judgement: &Judgement<'_>, author: Code, id: FileId) -> bool {
        let file = &judgement[id];
        file.author() == Some(author) && file.message_id() == Some(&self.message_id)
    }
}

/// Writes a task for the Captain to seal, unless it has been written already. Gives its file name.
pub fn dispatch(
    root: &Root,
    author: Code,
    skill: Skill,
    to: &str,
    topic: Option<&str>,
    saying: &Saying,
) -> Result<String> {
    address::check_author(&root.config, author)?;
    saying.check()?;
    let mut session = WriteSession::open(root.clone())?;
    let earlier = session.ask(|judgement| {
        let found = judgement.files.tasks().find(|&id| saying.is_in(judgement, author, id));
        Ok(found.map(|id| judgement[id].name.clone()))
    })?;
    if let Some(name) = earlier {
        return Ok(name);
    }
    let to = match address::recipients(root, &session.judge()?, author, &[to.into()], false)?[..] {
        [to] if !to.is_reserved() => to,
        _ => return refuse("a task goes to exactly one other agent", "name one, such as BOW"),
    };
    let first_words = || saying.text.split_whitespace().take(WORDS_OF_A_TOPIC).collect::<Vec<_>>();
    let topic = topic.map(tidy).filter(|it| !it.is_empty());
    let topic = topic.unwrap_or_else(|| slug_of(&first_words().join(" ")));
    let outgoing = OutgoingFile::new(&[author], TYPE, &slug_of(&topic), session.time, &[])
        .list("to", &[to])
        .key("topic", Some(clip(&topic, MOST_TOPIC_CHARS)))
        .key(SKILL_KEY, Some(skill.as_str()))
        .key(MESSAGE_KEY, Some(&saying.message_id))
        .key(CONTEXT_KEY, saying.context_id.as_ref())
        .body(&saying.text);
    let folder = address::folder_of(root, &[author.min(to), author.max(to)]);
    session.post(&folder, &outgoing).map(|written| path::name(&written).to_owned())
}

/// Adds to a task. Its recipient's words are the reply. Its author's are a note to the Captain,
/// since the recipient must be told nothing that was not sealed.
pub fn follow_up(root: &Root, author: Code, task: &str, saying: &Saying) -> Result<()> {
    address::check_author(&root.config, author)?;
    saying.check()?;
    let mut session = WriteSession::open(root.clone())?;
    let time = session.time;
    let addition = session.ask(|judgement| {
        let id = tasks::find(judgement, author, task).ok_or_else(|| tasks::unknown(task))?;
        let mut thread = judgement.children(id).into_iter().chain([id]);
        if thread.any(|it| saying.is_in(judgement, author, it)) {
            return Ok(None);
        }
        let (file, now) = (&judgement[id], stage(judgement, id).unwrap_or(Stage::Invalid));
        let mut cites = vec![file.name.clone()];
        let (kind, folder, to) = match now {
            Stage::Held | Stage::Released(_) if file.author() == Some(author) => {
                ("INBOX", &*root.config.paths.inbox, &[Code::CAPTAIN][..])
            }
            Stage::Released(seal) => {
                cites.push(judgement[seal].name.clone());
                ("MSG", file.folder(), file.codes())
            }
            _ => {
                let message = format!("the task {}, and takes no message", now.in_words());
                return refuse(message, "send a new task");
            }
        };
        let outgoing = OutgoingFile::new(&[author], kind, &slug_of(&file.topic()), time, &cites)
            .list("to", to)
            .key("topic", Some(file.topic()))
            .key(MESSAGE_KEY, Some(&saying.message_id))
            .body(&saying.text);
        Ok(Some((folder.to_owned(), outgoing)))
    })?;
    addition.map_or(Ok(()), |(folder, outgoing)| session.post(&folder, &outgoing).map(drop))
}
