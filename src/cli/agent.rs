//! The agents' commands.

use std::io::Read;

use loom_app::Root;
use loom_app::agent::{self, Message, Posted, Progress, brief, framing, wait};
use loom_format::text::{self, decode_lossy};
use loom_format::{Code, Error, Result, path};
use loom_views::open::TipState;

use super::args::agent::{self as args, Agent};
use super::output::{BOLD, DUE, GOOD, Output, PLAIN, Styled, Verdict};
use super::status::Status;

const MOST_BODY_BYTES: u64 = 16 << 20;

impl Agent {
    pub(super) fn code(&self) -> Result<Code> {
        self.code
            .ok_or_else(|| Error::failed("who is this from?", "give --as CODE, or set LOOM_AGENT"))
    }
}

/// The text itself, or standard input for `-`.
pub(super) fn body(given: Option<String>) -> Result<String> {
    if given.as_deref() != Some("-") {
        return Ok(given.unwrap_or_default());
    }
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(MOST_BODY_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(Error::io("read", "standard input"))?;
    if bytes.len() as u64 > MOST_BODY_BYTES {
        return Err(Error::refused("the body is larger than 16 MiB", "send it with --attach"));
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| decode_lossy(error.as_bytes()).into_owned()))
}

pub(super) fn send(root: Root, args: args::Send, out: &mut Output) -> Result<()> {
    let mut text = body(args.body)?;
    if let Some(role) = &args.template {
        text = framing::template(role, &text)?;
        if args.message.to.is_empty() && args.message.reply_to.is_none() {
            return if out.is_json {
                out.json(&serde_json::json!({"body": text}))
            } else {
                out.field("", "", &text)
            };
        }
    }
    let message = Message { body: text, ..args.message };
    show(&agent::send(root, args.agent.code()?, &message)?, out)
}

pub(super) fn show(posted: &Posted, out: &mut Output) -> Result<()> {
    if out.is_json {
        return out.json(posted);
    }
    let joint = posted.joint.as_ref().filter(|joint| **joint != posted.path);
    for path in [&posted.path].into_iter().chain(&posted.attachments) {
        out.line(format_args!("{} {}", Styled(GOOD, "wrote"), Styled(PLAIN, path)))?;
    }
    if let Some(joint) = joint {
        out.line(format_args!("{} {}", Styled(GOOD, "joint"), Styled(PLAIN, joint)))?;
    }
    if posted.state != Progress::Closed {
        let whom = || format!("from {}", Code::join(&posted.awaiting, ", "));
        let what = posted
            .id
            .as_deref()
            .map(String::from)
            .or((!posted.awaiting.is_empty()).then(whom))
            .unwrap_or_default();
        let style = if posted.state == Progress::Ratified { GOOD } else { DUE };
        out.line(format_args!(
            "{} {}",
            Styled(style, &text::label(posted.state)),
            Styled(BOLD, &what)
        ))?;
    }
    out.field("  ", "agreement: ", posted.agreement.as_deref().unwrap_or_default())?;
    for old in &posted.supersedes {
        let label = if posted.state == Progress::Ratified {
            "supersedes: "
        } else {
            "would supersede what is in force: "
        };
        let seal = if old.sealed { ", which the Captain sealed" } else { "" };
        out.field("  ", label, &format!("{} ({}{seal})", old.agreement, old.id))?;
    }
    out.field("  ", "why: ", posted.reason.as_deref().unwrap_or_default())?;
    let name = path::name(posted.joint.as_ref().unwrap_or(&posted.path));
    let next = format!("`loom wait {name}` waits for the answer");
    match (posted.verdict, posted.state) {
        (Some(loom_format::receipt::Verdict::Void), _) => {
            out.verdict(Verdict::Void, "stopped; only the Captain can overrule it.")
        }
        (Some(_), _) => out.verdict(Verdict::Sabar, "held (888_HOLD) for the Captain."),
        (_, Progress::Ratified) => out.verdict(Verdict::Done, "agreed, and in the ledger."),
        (_, Progress::Open(TipState::AwaitingCaptain)) => {
            out.verdict(Verdict::Sabar, &format!("it is with the Captain; {next}."))
        }
        (_, Progress::Waiting) => out.verdict(
            Verdict::Sabar,
            &format!("the joint is stamped, and cannot take effect yet; {next}."),
        ),
        (_, Progress::Closed) => out.verdict(Verdict::Done, "sent."),
        _ => out.verdict(Verdict::Done, &format!("sent; {next}.")),
    }
}

pub(super) fn wait(root: Root, args: &args::Wait, out: &mut Output) -> Result<()> {
    let news = wait::wait(root, args.agent.code, args.file.as_deref(), args.timeout, &|| false)?;
    if news.is_empty() {
        out.status = Status::TimedOut;
        return out.remark("Nothing came in time.");
    }
    for news in &news {
        if out.is_json {
            out.json(news)?;
            continue;
        }
        let from = if news.from.is_empty() {
            String::new()
        } else {
            format!(" from {}", Code::join(&news.from, ", "))
        };
        let what = [Some(&*news.path), news.id.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("  ");
        out.line(format_args!(
            "{}{from}  {}",
            Styled(DUE, &text::label(news.kind)),
            Styled(BOLD, &what)
        ))?;
        out.field("  ", "", news.text.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

pub(super) fn brief(root: Root, args: &args::Brief, out: &mut Output) -> Result<()> {
    let brief = brief::brief(root, args.agent.code()?)?;
    match (args.if_any && !brief.owes(), out.is_json) {
        (true, _) => Ok(()),
        (false, true) => out.json(&brief),
        (false, false) => out.line(brief.text().trim_end()),
    }
}
