//! An agent's brief.

use loom_format::{Code, Result};
use loom_views::brief::{Brief, Texts};
use loom_views::mail::{Focus, Reader};
use loom_views::news::News;

use super::address::check_author;
use crate::page::documents;
use crate::store::marks;
use crate::{Loom, Root};

pub(crate) struct OnDisk<'a> {
    root: &'a Root,
    /// The reader is on another machine, where no path of this one means anything.
    is_remote: bool,
}

impl<'a> OnDisk<'a> {
    pub(crate) fn here(root: &'a Root) -> Self {
        Self { root, is_remote: false }
    }
}

impl Texts for OnDisk<'_> {
    fn body(&self, path: &str) -> Option<String> {
        documents::body(self.root, path).map(|it| it.markdown)
    }

    fn shown(&self, path: &str) -> String {
        if self.is_remote {
            path.into()
        } else {
            crate::store::record::shown(&self.root.folder, path).into_owned()
        }
    }
}

pub fn brief(root: &Root, agent: Code) -> Result<Brief> {
    check_author(&root.config, agent)?;
    let mut loom = Loom::read_for_agent(root.clone());
    let reader = Reader {
        judgement: &loom.judge()?,
        agent,
        marks: &marks::of(root, agent),
        now: root.now(),
    };
    Ok(Brief::of(&reader, &OnDisk::here(root)))
}

/// The brief of an agent that a server knows by its token. It counts as delivered.
pub fn for_remote(root: &Root, judgement: &loom_judge::Judgement<'_>, agent: Code) -> Brief {
    let reader = Reader { judgement, agent, marks: &marks::of(root, agent), now: root.now() };
    let brief = Brief::of(&reader, &OnDisk { root, is_remote: true });
    confirm(&Root { bound: Some(agent), ..root.clone() }, agent, &brief);
    brief
}

/// What each agent has not read.
pub fn unread_by_agent(loom: &mut Loom) -> Result<Vec<(Code, Vec<News>)>> {
    let root = &loom.root.clone();
    let (judgement, config) = (&loom.judge()?, &root.config);
    let agents = if config.roster.is_empty() {
        super::known_codes(root, judgement)
    } else {
        config.roster.keys().copied().collect()
    };
    let (focus, now) = (Focus::all(judgement), root.now());
    let unread = |agent| {
        (agent, Reader { judgement, agent, marks: &marks::of(root, agent), now }.unread(&focus))
    };
    Ok(agents
        .into_iter()
        .filter(|&it| !it.is_reserved() && !config.retired.contains(it))
        .map(unread)
        .collect())
}

/// Call this once the brief has reached the agent.
pub fn confirm(root: &Root, agent: Code, brief: &Brief) {
    let known = marks::of(root, agent);
    marks::add(
        root,
        agent,
        &Vec::from_iter(brief.marks().into_iter().filter(|it| !known.contains(it))),
    );
}
