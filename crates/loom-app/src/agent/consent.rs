//! Consenting, objecting, withdrawing, and stamping the joint.

use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::{Code, Error, Mode, Result, Role, Time, Verdict, sorted};
use loom_judge::proposal::{self as proposals, Course};
use loom_judge::round::Round;
use loom_judge::tasks::Stage;
use loom_judge::{FileId, Judgement, Target, round, tasks};
use loom_views::open::TipState;
use loom_views::{mail, news};

use super::address::{self, Cited};
use super::posted::{Posted, Progress};
use super::repeats;
use crate::session::WriteSession;
use crate::store::marks;
use crate::{Root, documents, lookup, refuse};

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
pub(super) fn proposal(judgement: &Judgement<'_>, cited: &Cited) -> Result<Option<FileId>> {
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
    if let Some(cause) = found.and_then(|it| mail::closure(judgement, it)) {
        return refuse(cause, "to change that, propose it anew");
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
    let earlier = session.ask(|judgement| {
        let proposal = proposal(judgement, &cited)?;
        let stands = |&id: &FileId| {
            mode <= judgement[id].header.mode
                && proposal.is_none_or(|it| !round::of(judgement, it).missing.contains(&author))
        };
        Ok(repeats::of_reply(root, judgement, (author, Role::Ack), &cited, body)
            .filter(stands)
            .map(|it| (it, proposal)))
    })?;
    if let Some((earlier, proposal)) = earlier {
        // The first try may have been cut off before its joint.
        let stamped = proposal.map(|it| stamp(&mut session, it)).transpose()?.flatten();
        let posted = session.repeated(earlier)?;
        return Ok(told(&mut session, author, Posted { repeated: stamped.is_none(), ..posted }));
    }
    let (outgoing, proposed) = session.ask(|judgement| {
        let Some(proposal) = proposal(judgement, &cited)? else {
            return Ok((reply(author, "ACK", &cited, Vec::new(), time), None));
        };
        let (file, round) = (&judgement[proposal], round::of(judgement, proposal));
        check_turn(judgement, author, proposal, &round)?;
        documents::require(root, &proposals::draft(judgement, proposal, &round))?;
        // A consent lifts an objection or a rival proposal only by descending from it. It follows the others' consents
        // for the same reason: its author's last word must be this one.
        let is_own = |&&id: &&FileId| judgement[id].author() == Some(author);
        let is_renewal = file.author() == Some(author);
        let mut objections = judgement
            .files
            .sorted(round.objections.iter().chain(&round.dissents).filter(is_own).copied());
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
    let stamped = stamp(&mut session, proposal).map_err(|error| Error {
        message: format!("{path} is written, but its joint is not: {}", error.message),
        ..error
    })?;
    let joint = match stamped {
        None => session.ask(|it| {
            Ok(round::of(it, proposal).stamped.map(|joint| it[joint].path.to_string()))
        })?,
        stamped => stamped,
    };
    let posted = session.posted(path, joint)?;
    Ok(told(&mut session, author, posted))
}

/// The party whose command ratified an agreement need not be told of that again.
fn told(session: &mut WriteSession, author: Code, posted: Posted) -> Posted {
    let news = session.ask(|judgement| {
        let place = posted.id.as_ref().and_then(|id| judgement.ledger.get(id));
        Ok(place
            .and_then(|at| news::of_row(judgement, at))
            .filter(|it| it.kind == news::Kind::Ratified))
    });
    news.into_iter().flatten().for_each(|it| marks::add(&session.loom.root, author, &it.marks));
    posted
}

/// Writes the joint of a proposal that lacks nothing else.
fn stamp(session: &mut WriteSession, proposal: FileId) -> Result<Option<String>> {
    let (root, time) = (session.loom.root.clone(), session.time);
    let due = session.ask(|judgement| {
        let round = round::of(judgement, proposal);
        let is_ready =
            round.stamped.is_none() && round.missing.is_empty() && round.parties.len() > 1;
        Ok((is_ready && !judgement.is_in_row(proposal))
            .then(|| joint_outgoing(&root, judgement, proposal, &round, time)))
    })?;
    due.map(|(folder, outgoing)| session.post(&folder, &outgoing)).transpose()
}

/// Stamps those of these proposals that lack only their joints. One that would have an error is left
/// to its parties.
pub(crate) fn stamp_ready(root: Root, proposals: &[String]) -> Result<Vec<String>> {
    let (mut session, mut joints) = (WriteSession::open(root)?, Vec::new());
    for path in proposals {
        let open = session.ask(|it| Ok(proposals::open_among(it, it.files.at(path)).pop()))?;
        joints.extend(open.and_then(|it| stamp(&mut session, it.0).ok()?));
    }
    Ok(joints)
}

/// Refuses a consent that would add nothing.
fn check_turn(
    judgement: &Judgement<'_>,
    author: Code,
    proposal: FileId,
    round: &Round,
) -> Result<()> {
    let name = &judgement[proposal].name;
    let is_open_to_all = round::is_open_to_all(judgement, proposal);
    if !round.parties.contains(&author) && !is_open_to_all {
        let parties = Code::list(&round.parties, ", ");
        let message = format!("{name} is between {parties}, and {author} is no party to it");
        return refuse(message, "to comment on it, use `loom send --reply-to`");
    }
    let agreed = match proposals::course(judgement, proposal) {
        Course::Agreed(place) => Some(&*judgement.ledger[place].id),
        _ => None,
    };
    if let Some(record) = round.stamped.map(|joint| &*judgement[joint].name).or(agreed) {
        let message = format!("{name} is agreed already, in {record}");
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
    let stamped = session.ask(|judgement| {
        let round = proposal(judgement, &cited)?.map(|it| round::of(judgement, it));
        Ok(round.filter(|it| it.parties.contains(&author)).and_then(|it| it.stamped))
    })?;
    if let Some(joint) = stamped {
        return session.repeated(joint);
    }
    let (folder, outgoing) = session.ask(|judgement| {
        let name = &cited.reference;
        let Some(proposal) = proposal(judgement, &cited)? else {
            return refuse(format!("{name} proposes nothing"), "name a proposal or an ACK of one");
        };
        let round = round::of(judgement, proposal);
        let (cause, help) = if !round.parties.contains(&author) {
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
    let posted = session.posted(path.clone(), Some(path))?;
    Ok(told(&mut session, author, posted))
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
    if let Some(earlier) = session
        .ask(|it| Ok(repeats::of_reply(root, it, (author, Role::Objection), &cited, reason)))?
    {
        return session.repeated(earlier);
    }
    let keystones = cited.keystones(&session.judge()?);
    let outgoing = reply(author, "OBJECT", &cited, keystones, session.time);
    let path = session.post(&cited.folder, &outgoing.body(reason))?;
    session.posted(path, None)
}

pub fn withdraw(root: &Root, author: Code, text: &str, reason: &str) -> Result<Posted> {
    let (mut session, cited) = open(root, author, text)?;
    if let Target::File(id) = cited.target {
        let earlier = session.ask(|judgement| {
            let is_own = |it: &FileId| {
                judgement[*it].is_withdrawal && judgement[*it].author() == Some(author)
            };
            Ok(judgement
                .children(id)
                .into_iter()
                .find(is_own)
                .filter(|_| judgement.is_withdrawn(id)))
        })?;
        if let Some(earlier) = earlier {
            return session.repeated(earlier);
        }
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
    let earlier = session.ask(|judgement| {
        let earlier =
            repeats::of_reply(root, judgement, (author, Role::of_type(kind)), &cited, reason);
        let proposal = cited.target.file().and_then(|it| round::proposal(judgement, it));
        match proposal.and_then(|it| mail::closure(judgement, it)) {
            Some(cause) => refuse(cause, "there is nothing left to hold"),
            None => Ok(earlier.map(|it| judgement[it].path.to_string())),
        }
    })?;
    let (repeated, outgoing) =
        (earlier.is_some(), reply(author, kind, &cited, Vec::new(), session.time).body(reason));
    let path = earlier.map_or_else(|| session.post(&cited.folder, &outgoing), Ok)?;
    let joint = session.ask(|judgement| {
        let file = cited.target.file().map(|id| &judgement[id]);
        Ok(file.filter(|file| file.role == Role::Joint).map(|file| file.path.to_string()))
    })?;
    let posted = session.posted(path, joint)?;
    let with_captain = Progress::Open(TipState::AwaitingCaptain);
    let state = if posted.state == Progress::Ratified { with_captain } else { posted.state };
    Ok(Posted { state, repeated, verdict: Some(verdict), ..posted })
}
