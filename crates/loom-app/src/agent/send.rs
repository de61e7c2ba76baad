//! Writing a message, a proposal, a note to the Captain or a signal.

use std::path::PathBuf;

use loom_format::artifact::Intent;
use loom_format::artifact::frame::Frame;
use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::artifact::scope::Scope;
use loom_format::artifact::when::Due;
use loom_format::text::tidy;
use loom_format::{Code, KeystoneId, Mode, Result, Role, path, sorted};
use loom_judge::{
    FileId, Judgement, Target, critical_violation, round, touches_lock, unstated_change,
};

use super::attachment::Attachment;
use super::binding::Binding;
use super::framing::Framing;
use super::posted::{Posted, Progress};
use super::repeats::{self, Sending};
use super::{address, consent, opening};
use crate::code::coverage::Coverage;
use crate::session::WriteSession;
use crate::{Root, lookup, refuse};

/// The joint's frontmatter has room for no more.
const MOST_PARTIES: usize = 250;

// The flags of `loom send`, and the arguments of MCP's `send`.
#[derive(Default, clap::Args, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Message {
    /// The recipients or their roles; `all` is the roster, and CAPTAIN makes it a note in the inbox
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    #[schemars(description = "Codes, roles, or CAPTAIN for a note to the human")]
    pub to: Vec<String>,
    /// A word or two; a new agreement on a topic supersedes the one in force
    #[arg(long, allow_hyphen_values = true)]
    pub topic: Option<String>,
    /// What this answers; --to and --topic then default to its own
    #[arg(long, value_name = "FILE")]
    #[schemars(description = "The file answered; to and topic then default to its own")]
    pub reply_to: Option<String>,
    /// Default MSG. HOLD, or an auditor's VOID, sends what it replies to to the Captain
    #[arg(long = "type", value_name = "TYPE", help = "The TYPE in its name [default: MSG]")]
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The one sentence that you propose
    #[arg(long, value_name = "SENTENCE", allow_hyphen_values = true)]
    #[schemars(description = "The one sentence proposed; needs mode")]
    pub agreement: Option<String>,
    /// course-maintenance, or direction-change if scope, architecture or a principle shifts
    #[arg(long, value_parser = super::values::mode(), hide_possible_values = true)]
    #[serde(deserialize_with = "super::values::optional_mode")]
    pub mode: Option<Mode>,
    /// A keystone on another topic that the agreement would replace
    #[arg(long, value_name = "ID", requires = "agreement")]
    #[schemars(description = "Ids of keystones on other topics that this replaces")]
    pub supersedes: Vec<String>,
    /// If the proposal is undecided after this long, such as 4h, it goes to the Captain [default: 1d]
    #[arg(long, value_name = "SPAN")]
    #[schemars(
        description = "Undecided after this long, a proposal goes to the Captain; default 1d"
    )]
    pub due: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub binding: Binding,
    #[command(flatten)]
    #[serde(flatten)]
    pub framing: Framing,
    /// A file to copy in beside the message
    #[arg(long = "attach", value_name = "FILE")]
    #[serde(rename = "attach")]
    #[schemars(description = "Paths of files in the root")]
    pub attachments: Vec<PathBuf>,
    /// The recipient is a new agent, not a slip for a known one
    #[arg(long = "new")]
    #[serde(rename = "new")]
    pub is_to_new: bool,
    #[arg(skip)]
    pub body: String,
}

impl Message {
    fn is_blank(&self, kind: &str) -> bool {
        self.body.trim().is_empty()
            && self.attachments.is_empty()
            && self.framing.reason.is_none()
            && self.framing.frame().is_ok_and(|it| it == Default::default())
            && Intent::named(kind) != Some(Intent::Withdrawal)
    }
}

/// Where a message goes, and what it answers and replaces.
struct Envelope {
    folder: String,
    to: Vec<Code>,
    topic: String,
    cites: Vec<String>,
    supersedes: Vec<KeystoneId>,
}

pub fn send(root: Root, author: Code, message: &Message) -> Result<Posted> {
    address::check_author(&root.config, author)?;
    let kind = kind(&root, author, message)?;
    if let Some(session) = opening::session(&root, author, &kind, message)? {
        // Whether it is a repeat depends on the replies, which that session has not read.
        let posted = write(root.clone(), author, kind.clone(), message, |_| Ok(session))?;
        if !posted.repeated {
            return Ok(posted);
        }
    }
    write(root, author, kind, message, WriteSession::open)
}

fn write(
    root: Root,
    author: Code,
    kind: String,
    message: &Message,
    open: impl FnOnce(Root) -> Result<WriteSession>,
) -> Result<Posted> {
    let attachments = message.attachments.iter().map(|it| Attachment::read(&root, it));
    let attachments = attachments.collect::<Result<Vec<_>>>()?;
    let (bounds, documents) = message.binding.read(&root)?;
    if message.agreement.is_none() && (bounds != Default::default() || message.due.is_some()) {
        let help = "add --agreement and --mode; to send a file with a plain message, use --attach";
        return refuse("only a proposal has documents, paths or a time that it is due", help);
    }
    let mut session = open(root.clone())?;
    let Envelope { folder, to, topic, cites, supersedes } =
        envelope(&root, &session.judge()?, author, &kind, message)?;
    // The joint would be refused, and only after the others had consented.
    let frame = message.framing.frame()?;
    let violation = critical_violation(&root.config, &frame, &tidy(&topic.to_lowercase()));
    if let Some(violation) = violation.filter(|_| message.agreement.is_some() && kind != "ACK") {
        let help = "give --risk, --rollback, and --evidence \"OBS: what was seen\"";
        return refuse(format!("{}: {}", violation.rule.name(), violation.message), help);
    }
    let (scope, touches_lock) = session.ask(|judgement| {
        let mut whole = Frame { bounds: bounds.clone(), ..Frame::default() };
        let replaced = supersedes.iter().filter_map(|id| judgement.ledger.row(id));
        whole.bounds.inherit(replaced.filter_map(|it| it.terms.scope.as_deref()));
        Ok((Scope::of(&whole), touches_lock(judgement, bounds.lock.is_some(), &supersedes)))
    })?;
    Coverage::require_sound(&root, &scope)?;
    let mode = message.mode.max(touches_lock.then_some(Mode::DirectionChange));
    if let (Some(sentence), Some(Mode::CourseMaintenance)) = (&message.agreement, mode) {
        let judgement = session.judge()?;
        if let Some(old) = unstated_change(
            &judgement,
            &supersedes,
            &tidy(&topic.to_lowercase()),
            &tidy(sentence),
            &frame,
        ) {
            let cause = format!(
                "drift-unstated: this changes the words of {}, which says \"{}\"",
                old.id, old.terms.agreement
            );
            return refuse(cause, "say why with --revises REASON, or make it a direction-change");
        }
    }
    let (slug, time) = (slug_of(&topic), session.time);
    let stamp = |kind: &str, slug: &str| OutgoingFile::new(&[author], kind, slug, time, &cites);
    if kind == "SIGNAL" {
        let mut posted = signal(&mut session, &folder, &stamp(&kind, &slug), &attachments)?;
        // A signal's files have no room for words, so these go in a message that cites it.
        if !message.body.trim().is_empty() {
            let cites = [&cites[..], &[path::name(&posted.path).to_owned()]].concat();
            let (kind, folder) = match to[..] {
                [Code::CAPTAIN] => ("INBOX", &root.config.paths.inbox),
                _ => ("MSG", &folder),
            };
            let outgoing = OutgoingFile::new(&[author], kind, &slug, time, &cites)
                .list("to", &to)
                .key("topic", Some(&topic))
                .body(&message.body);
            posted.attachments.push(session.post(folder, &outgoing)?);
        }
        return Ok(posted);
    }
    let is_note = to == [Code::CAPTAIN] && kind == "MSG";
    let outgoing = stamp(if is_note { "INBOX" } else { &kind }, &slug)
        .list("to", &to)
        .key("topic", Some(&topic))
        .key("agreement", message.agreement.as_ref())
        .key("mode", mode.map(Mode::as_str))
        .list("supersedes", &supersedes)
        .key("due", message.due.as_deref().map(str::trim))
        .bounds(&bounds)
        .body(&message.body)
        .keys(&message.framing);
    let sending = Sending {
        outgoing: &outgoing,
        time,
        reply_to: cites.first(),
        supersedes: &supersedes,
        attachments: &attachments,
    };
    if let Some(earlier) = session.ask(|it| Ok(repeats::of_message(&root, it, &sending)))? {
        return session.repeated(earlier);
    }
    // Nothing is written, attachments included, for a message that would be refused.
    session.try_outgoing(&folder, &outgoing)?;
    documents.iter().try_for_each(|it| it.keep(&root))?;
    let mut paths = Vec::new();
    for attachment in &attachments {
        let label = stamp("FILE", &format!("{slug}-{}", attachment.slug));
        let extension = attachment.inert_extension();
        paths.push(session.file(&folder, &label, &extension, &attachment.bytes)?);
    }
    let names: Vec<&str> = paths.iter().map(|it| path::name(it)).collect();
    let path = session.post(&folder, &outgoing.list("attachments", &names))?;
    let posted = session.posted(path, None)?;
    drop(session);
    let covers = Coverage::of(&root, &scope);
    let warnings = covers.iter().flat_map(|it| it.warnings.clone()).collect();
    Ok(Posted { attachments: paths, covers, warnings, ..posted })
}

/// The Captain's reply to a note, or question about a joint. It decides nothing.
pub fn answer(root: Root, item: &str, text: &str) -> Result<Posted> {
    crate::identity::require_captain("answer a note")?;
    if text.trim().is_empty() {
        return refuse("the answer says nothing", "give it a few words");
    }
    let (reply_to, body) = (Some(item.to_owned()), text.to_owned());
    send(root, Code::CAPTAIN, &Message { reply_to, body, ..Message::default() })
}

/// Takes a note out of the inbox, and asks nothing of its author.
pub fn dismiss(root: Root, item: &str) -> Result<Posted> {
    crate::identity::require_captain("dismiss a note")?;
    let (reply_to, kind, body) =
        (Some(item.to_owned()), Some("ACK".into()), "Dismissed, with no answer.".into());
    send(root, Code::CAPTAIN, &Message { reply_to, kind, body, ..Message::default() })
}

/// The TYPE, once the message as a whole has been found fit to send.
fn kind(root: &Root, author: Code, message: &Message) -> Result<String> {
    let kind = message.kind.as_deref().unwrap_or("MSG").trim().to_ascii_uppercase();
    match (Role::of_type(&kind), &message.agreement, message.mode) {
        _ if Code::parse(&kind).is_none() => {
            refuse(format!("`{kind}` is not a TYPE"), "write 2 to 16 letters and digits")
        }
        (Role::Seal | Role::Void, ..) if !root.config.may_give(author, &kind) => refuse(
            "a seal or void cannot be sent",
            "the Captain runs `loom seal` or `loom void`; an agent can send a HOLD",
        ),
        (Role::Signal, ..) if message.attachments.is_empty() => refuse(
            "a signal is its attached files",
            "attach the signal, and its table if it has one",
        ),
        (Role::Signal, Some(_), _) => {
            refuse("a signal cannot carry an agreement", "propose it in a reply to the signal")
        }
        (Role::Objection | Role::Hold | Role::Ack | Role::Seal | Role::Void, ..)
            if message.reply_to.is_none() =>
        {
            refuse(format!("a {kind} must answer something"), "name the file that it replies to")
        }
        (_, Some(sentence), _) if tidy(sentence).is_empty() => {
            refuse("the agreement is empty", "state it in one sentence")
        }
        (_, Some(_), _) if author == Code::CAPTAIN => refuse(
            "the Captain is no party to agreements",
            "lay it down with `loom decide`, or say it in the body and let the agents agree on it",
        ),
        (Role::Message, Some(_), None) if !message.binding.lock && !message.binding.unlock => {
            refuse(
                "a proposal needs a mode",
                "give course-maintenance, or direction-change if scope, architecture or a principle shifts",
            )
        }
        _ if message.due.as_ref().is_some_and(|it| Due::parse(it).is_none()) => refuse(
            "that is no time for it to be due",
            "write a span such as 30m, 4h or 2d, or a date",
        ),
        (Role::Message | Role::Note | Role::Objection | Role::Hold, None, _)
            if message.is_blank(&kind) =>
        {
            refuse(
                "the message is blank",
                "give its text as the last argument, or `-` there to read it from standard input",
            )
        }
        _ => Ok(kind),
    }
}

fn envelope(
    root: &Root,
    judgement: &Judgement<'_>,
    author: Code,
    kind: &str,
    message: &Message,
) -> Result<Envelope> {
    let cited =
        message.reply_to.as_ref().map(|text| address::cited(root, judgement, text)).transpose()?;
    let mut to = address::recipients(root, judgement, author, &message.to, message.is_to_new)?;
    if message.to.is_empty() {
        let others = cited.iter().flat_map(|it| it.others(author));
        to = sorted(others.chain((kind == "INBOX").then_some(Code::CAPTAIN)));
    }
    // What reaches the Captain's inbox reaches nobody else, and the other way round.
    if to.contains(&Code::CAPTAIN) && to.len() > 1 {
        if !message.to.is_empty() {
            let help = "send the Captain a message of its own";
            return refuse("the Captain reads only the inbox", help);
        }
        to = vec![Code::CAPTAIN];
    }
    if to.is_empty() && cited.is_none() {
        let help = "say whom it is for, as in --to BOW";
        return refuse("the message has no recipient but its author", help);
    }
    let topic = message.topic.as_deref().map(tidy).or(cited.as_ref().map(|it| it.topic.clone()));
    let Some(topic) = topic.filter(|topic| !topic.is_empty()) else {
        return refuse("the message has no topic", "give it a word or two, as in --topic retries");
    };

    let mut parties = [&to[..], &[author]].concat();
    parties.sort_unstable();
    if message.agreement.is_some() && parties.len() > MOST_PARTIES {
        return refuse(
            "an agreement has at most 250 parties",
            "propose it to fewer, or ask the Captain to lay it down",
        );
    }
    let inbox = &root.config.paths.inbox;
    let folder = match &cited {
        _ if to == [Code::CAPTAIN] && matches!(kind, "MSG" | "INBOX") => inbox.clone(),
        Some(cited) if author == Code::CAPTAIN || !path::is_within(&cited.folder, inbox) => {
            cited.folder.clone()
        }
        _ => address::folder_of(root, &parties),
    };
    let mut supersedes = Vec::new();
    for text in &message.supersedes {
        let ids = lookup::rows(&judgement.ledger, text)?;
        if ids.is_empty() {
            return refuse(format!("no keystone is called `{text}`"), "`loom query` lists them");
        }
        supersedes.extend(ids);
    }
    if message.agreement.is_some() {
        supersedes.extend(round::in_force_on(judgement, &parties, &tidy(&topic.to_lowercase())));
    }
    let mut cites = Vec::new();
    if let Some(cited) = cited {
        if let (Target::File(id), Some(_)) = (cited.target, &message.agreement) {
            cites = own_objections(judgement, author, id);
        }
        if Role::of_type(kind) == Role::Objection {
            cites.extend(cited.keystones(judgement));
        }
        match (Role::of_type(kind), cited.target.file()) {
            (Role::Ack, _) => _ = consent::proposal(judgement, &cited)?,
            // This shows that it comes after them, and so is not among what they settled.
            (Role::Message, Some(id)) if !judgement.is_ratified(id) => {
                let agreed = judgement.keystones_of_thread(id);
                let unknown = agreed.iter().filter(|&&at| !judgement.knows_of(id, at)).take(100);
                cites.extend(unknown.map(|&at| judgement.ledger[at].id.to_string()));
            }
            _ => {}
        }
        cites.retain(|name| *name != cited.reference);
        cites.insert(0, cited.reference);
        cites.extend(cited.verdict);
    }
    Ok(Envelope { folder, to, topic, cites, supersedes: sorted(supersedes) })
}

/// The names of an author's objections to the thread that leads to a file. A counter-proposal must
/// descend from them, or they would stand against it too.
fn own_objections(judgement: &Judgement<'_>, author: Code, answered: FileId) -> Vec<String> {
    let mut objections = judgement.objections_to(answered);
    objections.retain(|&id| judgement[id].author() == Some(author));
    judgement.keep_citable(&mut objections);
    objections.into_iter().map(|id| judgement[id].name.clone()).collect()
}

/// A signal's files share one stem.
fn signal(
    session: &mut WriteSession,
    folder: &str,
    stamp: &OutgoingFile,
    parts: &[Attachment],
) -> Result<Posted> {
    let stem = session.free_stem(stamp)?;
    let mut paths: Vec<String> =
        parts.iter().map(|part| format!("{folder}/{stem}.{}", part.extension)).collect();
    if (1..paths.len()).any(|at| paths[..at].contains(&paths[at])) {
        let help = "attach one envelope and one table";
        return refuse("two of a signal's files have one extension", help);
    }
    for (path, part) in paths.iter().zip(parts) {
        if !session.loom.root.create(path, &part.bytes)? {
            return refuse(format!("{path} was taken just now"), "send it again");
        }
    }
    session.weave_in(&paths)?;
    let path = paths.remove(0);
    Ok(Posted { path, attachments: paths, state: Progress::AwaitingReport, ..Posted::default() })
}
