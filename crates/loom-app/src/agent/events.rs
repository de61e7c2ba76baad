//! `emit`: an event from outside, as mail for the agents whose roles listen to it.

use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::text::{clip, nearest};
use loom_format::{Code, Result};
use serde::Serialize;

use crate::session::WriteSession;
use crate::{Root, refuse};

#[derive(Serialize)]
pub struct Emitted {
    pub event: String,
    pub to: Vec<Code>,
    /// `None` if nobody listens, and then nothing is written.
    pub path: Option<String>,
}

/// It is from loom, and no answer is owed. An agent that emits one is named in it, and is not told.
pub fn emit(root: Root, source: Option<Code>, event: &str, text: &str) -> Result<Emitted> {
    let (config, event) = (&root.config, event.trim().to_lowercase());
    if !config.events.is_known(&event) {
        let near = nearest(&event, config.events.names())
            .map(|it| format!("did you mean {it}? "))
            .unwrap_or_default();
        return refuse(
            format!("no role listens to `{}`", clip(&event, 60)),
            format!("{near}`events:` in loom.yaml says which role hears what"),
        );
    }
    let mut to = config.with_role(|role| config.events.reaches(&event, role));
    to.retain(|&it| Some(it) != source);
    if to.is_empty() {
        return Ok(Emitted { event, to, path: None });
    }
    let (folder, mut session) =
        (format!("{}/events", config.paths.coord), WriteSession::open(root.clone())?);
    let outgoing = OutgoingFile::new(&[Code::AXM], "EVENT", "", session.time, &[])
        .list("to", &to)
        .key("topic", Some(&event))
        .key("emitted_by", source.as_ref().map(Code::as_str))
        .body(&format!("{event}: {}", text.trim()));
    // Two clones may emit in the same minute; files that differ must not share a name.
    let slug = format!("{}-{}", slug_of(&event), &loom_format::Digest::of(&outgoing.text())[..6]);
    Ok(Emitted { path: Some(session.post(&folder, &outgoing.with_slug(slug))?), event, to })
}
