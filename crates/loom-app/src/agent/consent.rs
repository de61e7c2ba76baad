//! Consenting, objecting, withdrawing, and stamping the joint.

use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::{Code, Error, Mode, Result, Role, Time, Verdict, sorted};
use loom_judge::round::Round;
use loom_judge::tasks::Stage;
use loom_judge::{FileId, Judgement, Target, round, tasks};
use loom_views::open::TipState;

use super::address::{self, Cited};
use super::posted::{Posted, Progress};
use crate::session::WriteSession;
use crate::{Root, lookup, refuse};

fn open(root: &Root, author: Code, text: &str) -> Result<(WriteSession, Cited)> {
    address::check_author(&root.config, author)?;
    let mut session = WriteSession::open(root.clone())?;
    let cited = address::cited(root, &session.judge()?, text)?;
    Ok((session, cited))
}

/// A file that answers `cited`, and these others too.
fn reply(author: Code, kind: &str, cited: &Cited, others: Vec<String>, time: Time) -> OutgoingFile {
    let cites =
        [vec![cited.reference.clone()], others, Vec::from_iter(cited.verdict.clone())].concat();
    OutgoingFile::new(&[author], kind, &slug_of(&cited.slug), time, &cites)
        .list("to", &cited.others(author))
        .key("topic", Some(&cited.topic).filter(|it| !it.is_empty()))
}

/// The proposal that a file is or stands for. `None` if it proposes nothing.
fn proposal(judgement: &Judgement<'_>, cited: &Cited) -> Result<Option<FileId>> {
    let Target::File(id) = cited.target else { return Ok(None) };
    let (name, found) = (&cited.reference, round::proposal(judgement, id));
    if judgement.is_withdrawn(id) || found.is_some_and(|it| judgement.is_withdrawn(it)) {
        let message = format!("{name} has been withdrawn");
        return refuse(message, "`loom open` shows what is still open");
    }
    if judgement[id].role != Role::Joint && judgement.has_error(id) {
        let message = format!("{name} has an error, so what it says is not certain");
        return refuse(message, "`loom validate` says what its author must repair");
    }
    let is_by_agent = |it: FileId| judgement[it].author() != Some(Code::CAPTAIN);
    Ok(found.filter(|&it| round::proposes(judgement, it) && is_by_agent(it)))
}

/// Consents to what a file stands for, and stamps the joint if that was the last consent needed.
pub fn ack(
    root: &Root,
    author: Code,
    text: &str,
    mode: Option<Mode>,
    revises: Option<&str>,
    body: &str,
) -> Result<Posted> {
    let (mut session, cited) = open(root, author, text)?;
    let time = session.time;
    let lacks_only_joint = |judgement: &Judgement<'_>| {
        let round = proposal(judgement, &cited)?.map(|it| round::of(judgement, it));
        Ok(round.is_some_and(|it| it.missing.is_empty() && it.parties.contains(&author)))
    };
    // The same command again, with the reason for want of which its joint was refused.
    if revises.is_some() && mode.is_none() && body.is_empty() && session.ask(lacks_only_joint)? {
        drop(session);
        return joint(root, author, text, revises);
    }
    let (outgoing, proposed) = session.ask(|judgement| {
        let Some(proposal) = proposal(judgement, &cited)? else {
            return Ok((reply(author, "ACK", &cited, Vec::new(), time), None));
        };
        let (file, round) = (&judgement[proposal], round::of(judgement, proposal));
        check_turn(judgement, author, proposal, &round)?;
        // A consent lifts an objection only by descending from it. It follows the others' consents
        // for the same reason: its author's last word must be this one.
        let is_own = |&&id: &&FileId| judgement[id].author() == Some(author);
        let is_renewal = file.author() == Some(author);
        let mut objections = Vec::from_iter(round.objections.iter().filter(is_own).copied());
        judgement.keep_citable(&mut objections);
        let earlier = objections.iter().chain(round.consents.iter().filter(|_| is_renewal));
        let others =
            earlier.map(|&id| judgement[id].name.clone()).filter(|name| *name != cited.reference);
        let outgoing = reply(author, "ACK", &cited, others.collect(), time)
            .key("agreement", file.agreement())
            .key("mode", mode.or(file.header.mode).map(Mode::as_str))
            .key("revises", revises);
        Ok((outgoing, Some(proposal)))
    })?;
    let path = session.post(&cited.folder, &outgoing.body(body))?;
    let Some(proposal) = proposed else { return session.posted(path, None) };
    let (mut joint, due) = session.ask(|judgement| {
        let round = round::of(judgement, proposal);
        let stamped = round.stamped.map(|joint| judgement[joint].path.to_string());
        let is_ready = stamped.is_none() && round.missing.is_empty() && round.parties.len() > 1;
        Ok((stamped, is_ready.then(|| joint_outgoing(root, judgement, proposal, &round, time))))
    })?;
    if let Some((folder, outgoing)) = due {
        joint = Some(session.post(&folder, &outgoing).map_err(|error| Error {
            message: format!("{path} is written, but its joint is not: {}", error.message),
            ..error
        })?);
    }
    session.posted(path, joint)
}

/// Refuses a consent that would add nothing.
fn check_turn(
    judgement: &Judgement<'_>,
    author: Code,
    proposal: FileId,
    round: &Round,
) -> Result<()> {
    let name = &judgement[proposal].name;
    let is_open_to_all = round::recipients(judgement, proposal).is_empty();
    if !round.parties.contains(&author) && !is_open_to_all {
        let parties = Code::join(&round.parties, ", ");
        let message = format!("{name} is between {parties}, and {author} is no party to it");
        return refuse(message, "to comment on it, use `loom send --reply-to`");
    }
    if let Some(joint) = round.stamped {
        let message = format!("{name} is agreed already, in {}", judgement[joint].name);
        return refuse(message, format!("`loom thread {name}` shows how it stands"));
    }
    if round.parties.contains(&author) && !round.missing.contains(&author) {
        let help = if round.missing.is_empty() && round.parties.len() > 1 {
            format!("everyone has; stamp it with `loom joint {name}`, which also takes --revises")
        } else {
            format!("`loom wait {name}` waits for the others")
        };
        return refuse(format!("{author} has consented to {name} already"), help);
    }
    Ok(())
}

/// Stamps the joint of a thread in which every party has consented.
pub fn joint(root: &Root, author: Code, text: &str, revises: Option<&str>) -> Result<Posted> {
    let (mut session, cited) = open(root, author, text)?;
    let time = session.time;
    let (folder, outgoing) = session.ask(|judgement| {
        let name = &cited.reference;
        let Some(proposal) = proposal(judgement, &cited)? else {
            return refuse(format!("{name} proposes nothing"), "name a proposal or an ACK of one");
        };
        let round = round::of(judgement, proposal);
        let (cause, help) = if let Some(joint) = round.stamped {
            (format!("is stamped already, in {}", judgement[joint].name), "see `loom thread`")
        } else if !round.parties.contains(&author) {
            (format!("does not have {author} as a party"), "a party stamps it")
        } else if round.parties.len() < 2 {
            ("has nobody's consent but its author's".into(), "wait for an ACK")
        } else if !round.missing.is_empty() {
            let missing = Code::join(&round.missing, ", ");
            (format!("lacks the consent of {missing}"), "the last `loom ack` stamps the joint")
        } else {
            return Ok(joint_outgoing(root, judgement, proposal, &round, time));
        };
        refuse(format!("{name} {cause}"), help)
    })?;
    let path = session.post(&folder, &outgoing.key("revises", revises))?;
    session.posted(path.clone(), Some(path))
}

fn joint_outgoing(
    root: &Root,
    judgement: &Judgement<'_>,
    proposal: FileId,
    round: &Round,
    time: Time,
) -> (String, OutgoingFile) {
    let (files, ledger) = (judgement.files, &judgement.ledger);
    let file = &files[proposal];
    let mut modes =
        round.consents.iter().chain([&proposal]).filter_map(|&id| files[id].header.mode);
    let mode = modes.find(|&it| it == Mode::DirectionChange).unwrap_or(Mode::CourseMaintenance);
    // What the proposal named may have been replaced since, and then its successor is meant.
    let texts = file.header.supersedes.iter().map(|it| &it.text);
    let named = texts.flat_map(|text| lookup::rows(ledger, text).unwrap_or_default());
    let named = named.filter(|id| ledger.get(id).is_some_and(|at| ledger.is_in_force(at)));
    let supersedes =
        sorted(named.chain(round::in_force_on(judgement, &round.parties, &file.topic())));

    let cites: Vec<String> = round.consents.iter().map(|&id| files[id].name.clone()).collect();
    let slug = slug_of(file.stamp.as_ref().map_or("", |stamp| &stamp.slug));
    let topic = Some(file.topic()).filter(|topic| file.header.topic.is_some() || *topic != slug);
    let outgoing = OutgoingFile::new(&round.parties, "COORD", &slug, time, &cites)
        .key("topic", topic)
        .key("agreement", file.agreement())
        .key("mode", Some(mode.as_str()))
        .list("supersedes", &supersedes);
    let folder = if file.is_in_inbox {
        address::folder_of(root, &round.parties)
    } else {
        file.folder().to_owned()
    };
    (folder, outgoing)
}

pub fn object(root: &Root, author: Code, text: &str, reason: &str) -> Result<Posted> {
    if reason.trim().is_empty() {
        return refuse("an objection needs a reason", "say what would have to change");
    }
    let (mut session, cited) = open(root, author, text)?;
    let keystones = cited.keystones(&session.judge()?);
    let outgoing = reply(author, "OBJECT", &cited, keystones, session.time);
    let path = session.post(&cited.folder, &outgoing.body(reason))?;
    session.posted(path, None)
}

pub fn withdraw(root: &Root, author: Code, text: &str, reason: &str) -> Result<Posted> {
    let (mut session, cited) = open(root, author, text)?;
    if let Target::File(id) = cited.target {
        check_withdrawal(&session.judge()?, id)?;
    }
    let outgoing = reply(author, "WITHDRAW", &cited, Vec::new(), session.time)
        .key("withdraws", Some(&cited.reference));
    let path = session.post(&cited.folder, &outgoing.body(reason))?;
    session.posted(path, None)
}

fn check_withdrawal(judgement: &Judgement<'_>, id: FileId) -> Result<()> {
    let name = &judgement[id].name;
    if judgement.is_withdrawn(id) {
        refuse(format!("{name} is withdrawn already"), "nothing more is needed")
    } else if tasks::stage(judgement, id).is_some_and(Stage::is_over) {
        let help = format!("`loom thread {name}` shows how it ended");
        refuse(format!("the task {name} is over"), help)
    } else if tasks::is_closed_by(judgement, id) {
        refuse(format!("{name} has ended a task"), "send a correction as a reply to it")
    } else if judgement.is_in_row(id) {
        let help = "propose a new agreement on its topic, which supersedes it";
        refuse(format!("{name} is part of a keystone"), help)
    } else {
        Ok(())
    }
}

/// Sends a joint or a proposal to the Captain: with a HOLD, or with an auditor's VOID.
pub fn hold(root: &Root, author: Code, is_void: bool, text: &str, reason: &str) -> Result<Posted> {
    let (kind, verdict) = if is_void { ("VOID", Verdict::Void) } else { ("HOLD", Verdict::Hold) };
    if reason.trim().is_empty() {
        return refuse(format!("a {kind} needs a reason"), "say why, in a few words");
    }
    if is_void && !root.config.may_give(author, kind) {
        let message =
            format!("authority: {author} is not an auditor or a validator, and cannot void");
        return refuse(message, "`loom hold` sends it to the Captain just the same");
    }
    let (mut session, cited) = open(root, author, text)?;
    let path = session
        .post(&cited.folder, &reply(author, kind, &cited, Vec::new(), session.time).body(reason))?;
    let joint = session.ask(|judgement| {
        let file = cited.target.file().map(|id| &judgement[id]);
        Ok(file.filter(|file| file.role == Role::Joint).map(|file| file.path.to_string()))
    })?;
    let posted = session.posted(path, joint)?;
    let with_captain = Progress::Open(TipState::AwaitingCaptain);
    let state = if posted.state == Progress::Ratified { with_captain } else { posted.state };
    Ok(Posted { state, verdict: Some(verdict), ..posted })
}
