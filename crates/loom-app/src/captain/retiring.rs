//! `agent list` and `agent retire`.

use std::path::Path;

use loom_format::artifact::time;
use loom_format::text::decode_lossy;
use loom_format::trust::Basis;
use loom_format::{Code, Result, Time};
use loom_judge::config::{self, AgentRole, Config};
use loom_judge::proposal;
use loom_views::mail::{Focus, Reader};
use serde::Serialize;

use super::charter;
use crate::agent::{check_author, known_codes, stamp_ready};
use crate::store::{Root, marks, ssh};
use crate::{Loom, identity, refuse};

#[derive(Serialize)]
pub struct Listed {
    pub agent: Code,
    pub role: Option<AgentRole>,
    pub has_key: bool,
    pub retired: bool,
    pub successor: Option<Code>,
    /// The time of its newest file.
    #[serde(serialize_with = "optional_time")]
    pub last_seen: Option<Time>,
    pub owes: usize,
    pub unread: usize,
}

fn optional_time<S: serde::Serializer>(
    time: &Option<Time>,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    time.map(time::format).serialize(to)
}

/// The roster, or without one whoever has taken part.
pub fn list(root: &Root) -> Result<Vec<Listed>> {
    let (mut loom, config) = (Loom::read(root.clone()), &root.config);
    let judgement = &loom.judge()?;
    let mut codes =
        if config.roster.is_empty() { known_codes(root, judgement) } else { Default::default() };
    codes.extend(config.roster.keys().chain(config.retired.0.keys()));
    let focus = Focus::all(judgement);
    let tips = loom_views::open::tips(judgement, focus.files.iter().copied());
    let listed = |agent: Code| {
        let own =
            focus.files.iter().map(|&id| &judgement[id]).filter(|it| it.author() == Some(agent));
        let (reader, retired) = (
            Reader { judgement, agent, marks: &marks::of(root, agent), now: root.now() },
            config.retired.contains(agent),
        );
        Listed {
            agent,
            role: config.roster.get(&agent).and_then(|it| it.role),
            has_key: config.trust.has_key(agent),
            retired,
            successor: config.retired.0.get(&agent).copied().flatten(),
            last_seen: own.map(|it| judgement.time(it)).max(),
            owes: tips.iter().filter(|it| it.awaiting.contains(&agent)).count(),
            unread: if retired { 0 } else { reader.unread(&focus).len() },
        }
    };
    Ok(codes.into_iter().filter(|it| !it.is_reserved()).map(listed).collect())
}

#[derive(Serialize)]
pub struct Retirement {
    pub agent: Code,
    pub successor: Option<Code>,
    /// The joints of the proposals that lacked only its consent.
    pub joints: Vec<String>,
}

pub fn retire(
    root: &Root,
    agent: Code,
    successor: Option<Code>,
    key: Option<&Path>,
) -> Result<Retirement> {
    identity::require_captain("retire an agent")?;
    match root.config.retired.0.get(&agent) {
        Some(&known) if known == successor => {
            return Ok(Retirement { agent, successor, joints: Vec::new() });
        }
        Some(_) => {
            return refuse(
                format!("{agent} is retired already, and that is final"),
                "`loom agent list` shows who took its place",
            );
        }
        None if successor == Some(agent) => {
            return refuse(format!("{agent} cannot succeed itself"), "name another agent");
        }
        None => [agent]
            .into_iter()
            .chain(successor)
            .try_for_each(|it| check_author(&root.config, it))?,
    }
    let awaiting = {
        let mut loom = Loom::read(root.clone());
        let judgement = &loom.judge()?;
        if root.config.roster.is_empty() && !known_codes(root, judgement).contains(&agent) {
            return refuse(
                format!("nobody called {agent} has taken part here"),
                "`loom agent list` shows who has",
            );
        }
        let open = proposal::open_among(judgement, judgement.files.all()).into_iter();
        Vec::from_iter(
            open.filter(|it| it.1.missing.contains(&agent))
                .map(|it| judgement[it.0].path.to_string()),
        )
    };
    let mut config = root.config.clone();
    config.retired.0.insert(agent, successor);
    let old = decode_lossy(&root.read(config::FILE_NAME, config::MOST_BYTES).unwrap_or_default())
        .into_owned();
    let new = config::with_retired(&old, &config.retired);
    let is_edited = Config::parse(new.as_bytes(), config.paths.clone())
        .is_ok_and(|it| it.retired == config.retired);
    if root.config.trust.basis == Basis::Charter {
        let Some(key) = key else {
            return refuse(
                "retiring an agent takes the Captain's key",
                "give --key PATH, or set LOOM_KEY",
            );
        };
        let mut text = charter::unchanged(root)?;
        text.settings = config.protection();
        let text = charter::draft(root, text)?.text;
        charter::sign_in(
            root,
            &text,
            &[text.line(&ssh::sign(key, &text.statement())?)],
            || Ok(()),
        )?;
    } else if !is_edited {
        return refuse(
            "loom.yaml cannot simply be added to",
            format!("put {agent} and its successor under `retired:`"),
        );
    }
    // The charter has it whatever loom.yaml says, so under one this edit is only for readers.
    if is_edited {
        root.replace(config::FILE_NAME, new.as_bytes())?;
    }
    Ok(Retirement { agent, successor, joints: stamp_ready(root.reopen()?, &awaiting)? })
}
