//! The agents' commands.

use std::io::Read;

use loom_app::agent::delivery::{Amount, Delivery};
use loom_app::agent::{self, Message, Posted, Progress, brief, framing, read, wait};
use loom_app::{Root, identity};
use loom_format::{Code, Error, Result, Verdict, path, text};
use loom_views::open::TipState;

use super::args::agent as args;
use super::output::{BOLD, DUE, Ending, GOOD, Output, PLAIN, Styled};
use super::paths::shown;
use super::status::Status;

const MOST_BODY_BYTES: u64 = 16 << 20;

/// The text itself, or standard input for `-`.
pub(super) fn body(given: Option<String>) -> Result<String> {
    match given.as_deref() {
        Some("-") => match standard_input()? {
            text if text.trim().is_empty() => Err(Error::refused(
                "standard input is empty",
                "pipe the text in, or give it in place of `-`",
            )),
            text => Ok(text),
        },
        _ => Ok(given.unwrap_or_default()),
    }
}

/// The same for a body that may be left out. A loop may have its own use for what is piped in, so that
/// is not taken.
pub(super) fn optional_body(given: Option<String>) -> Result<String> {
    if given.is_none() && loom_app::has_unread_input() {
        let text = "what is piped in is not sent; give `-` as the last argument to send it";
        _ = std::io::Write::write_fmt(
            &mut anstream::stderr(),
            format_args!("{}: {text}\n", Styled(DUE, "warning")),
        );
    }
    body(given)
}

fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    let mut input = std::io::stdin().take(MOST_BODY_BYTES + 1);
    input.read_to_end(&mut bytes).map_err(Error::io("read", "standard input"))?;
    if bytes.len() as u64 > MOST_BODY_BYTES {
        return Err(Error::refused("the body is larger than 16 MiB", "send it with --attach"));
    }
    let text = String::from_utf8(bytes).or_else(|it| text::decode(it.as_bytes()).map(String::from));
    text.map_err(|flaw| Error::in_file("standard input", flaw))
}

pub(super) fn send(mut root: Root, args: args::Send, out: &mut Output) -> Result<()> {
    let mut text = optional_body(args.body)?;
    if let Some(role) = &args.template {
        text = framing::template(role, &text)?;
        if args.message.to.is_empty() && args.message.reply_to.is_none() {
            out.json(&serde_json::json!({"body": text}))?;
            return out.field("", "", &text);
        }
    }
    let message = Message { body: text, ..args.message };
    let author = identity::author(&mut root, args.agent.code)?;
    show(&agent::send(root, author, &message)?, out)
}

pub(super) fn show(posted: &Posted, out: &mut Output) -> Result<()> {
    out.json(posted)?;
    let joint = posted.joint.as_ref().filter(|joint| **joint != posted.path);
    for path in [&posted.path].into_iter().chain(&posted.attachments) {
        writeln!(
            out,
            "{} {}",
            Styled(GOOD, if posted.repeated { "already wrote" } else { "wrote" }),
            Styled(PLAIN, &shown(path))
        )?;
    }
    if let Some(joint) = joint {
        writeln!(out, "{} {}", Styled(GOOD, "joint"), Styled(PLAIN, &shown(joint)))?;
    }
    let is_ratified = posted.state == Progress::Ratified;
    if posted.state != Progress::Closed {
        let what = match &posted.id {
            Some(id) => id.to_string(),
            None if posted.awaiting.is_empty() => String::new(),
            None if posted.state == Progress::Open(TipState::Disputed) => {
                format!("until {} answers", Code::list(&posted.awaiting, " or "))
            }
            None => format!("from {}", Code::list(&posted.awaiting, ", ")),
        };
        let style = if is_ratified { GOOD } else { DUE };
        writeln!(out, "{} {}", Styled(style, &text::label(posted.state)), Styled(BOLD, &what))?;
    }
    out.detail("agreement: ", posted.agreement.as_deref().unwrap_or_default())?;
    for old in &posted.supersedes {
        let label = if is_ratified { "supersedes: " } else { "would supersede what is in force: " };
        let seal = if old.sealed { ", which the Captain sealed" } else { "" };
        out.detail(label, &format!("{} ({}{seal})", old.agreement, old.id))?;
    }
    out.detail("why: ", posted.reason.as_deref().unwrap_or_default())?;
    out.detail("covers: ", &posted.covers.as_ref().map(|it| it.in_words()).unwrap_or_default())?;
    posted.warnings.iter().try_for_each(|it| out.warn(it))?;
    let name = path::name(posted.joint.as_ref().unwrap_or(&posted.path));
    let then_wait = |what: &str| format!("{what}; `loom wait {name}` waits for the answer.");
    match (posted.verdict, posted.state) {
        (Some(Verdict::Void), _) => {
            out.end(Ending::Done, "vetoed; only the Captain can overrule that.")
        }
        (Some(_), _) => out.end(Ending::Sabar, "held (888_HOLD); it waits in the Captain's inbox."),
        (_, Progress::Ratified) => out.end(Ending::Done, "agreed, and in the ledger."),
        (_, Progress::Open(TipState::AwaitingCaptain)) => {
            out.end(Ending::Sabar, &then_wait("it waits for the Captain"))
        }
        (_, Progress::Waiting) => {
            out.end(Ending::Sabar, &then_wait("the joint is stamped, and cannot take effect yet"))
        }
        (_, Progress::Closed) => out.end(Ending::Done, "sent."),
        _ => out.end(Ending::Done, &then_wait("sent")),
    }
}

pub(super) fn wait(mut root: Root, args: &args::Wait, out: &mut Output) -> Result<()> {
    let agent = identity::acting(&mut root, args.agent.code)?;
    let delivery = wait::wait(root, agent, args.file.as_deref(), args.timeout, &|| false)?;
    if !delivery.news.is_empty() {
        return deliver(&delivery, out);
    }
    out.status = Status::TimedOut;
    match &delivery.missing[..] {
        [] => out.remark("Nothing came in time."),
        missing => out.remark(&format!(
            "Nothing came in time. It still waits for {}.",
            Code::list(missing, ", ")
        )),
    }
}

pub(super) fn read(
    mut root: Root,
    args: &args::Read,
    is_all: bool,
    out: &mut Output,
) -> Result<()> {
    let agent = identity::acting(&mut root, args.agent.code)?;
    let amount = if is_all { Amount::All } else { Amount::Page(args.page) };
    let delivery = read::read(root, agent, args.file.as_deref(), amount)?;
    if delivery.news.is_empty() {
        return out.remark("Nothing is unread. `loom brief` shows what you owe.");
    }
    deliver(&delivery, out)
}

fn deliver(delivery: &Delivery, out: &mut Output) -> Result<()> {
    for news in &delivery.news {
        out.json(news)?;
        let senders = Code::list(&news.from, ", ");
        let from = if senders.is_empty() { "" } else { " from " };
        let id = news.id.as_ref().map(|id| format!("  {id}")).unwrap_or_default();
        let (kind, what) = (text::label(news.kind), format!("{}{id}", shown(&news.path)));
        writeln!(out, "{}{from}{senders}  {}", Styled(DUE, &kind), Styled(BOLD, &what))?;
        out.detail("", news.text.as_deref().unwrap_or_default())?;
        out.field("", "", news.remark.as_deref().unwrap_or_default())?;
    }
    out.flush().map(|()| delivery.confirm())
}

pub(super) fn brief(mut root: Root, args: &args::Brief, out: &mut Output) -> Result<()> {
    let agent = identity::author(&mut root, args.agent.code)?;
    let brief = brief::brief(&root, agent)?;
    if args.if_any && !brief.has_mail() {
        return Ok(());
    }
    out.stored_json(&brief)?;
    out.line(brief.text().trim_end())?;
    out.flush().map(|()| brief::confirm(&root, agent, &brief))
}
