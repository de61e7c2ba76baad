//! Knowing a command that is given again because its reply was lost.

use chrono::TimeDelta;
use loom_format::artifact::outgoing::OutgoingFile;
use loom_format::text::{decode_lossy, fence};
use loom_format::{Code, Role, Stamp, Time, path};
use loom_judge::proposal::{self, Course};
use loom_judge::{FileId, Judgement, State};
use loom_views::open;

use super::address::Cited;
use super::attachment::Attachment;
use crate::{MOST_QUOTED_BYTES, Root};

/// After this long, the same words are meant anew.
const FOR_MESSAGES: TimeDelta = TimeDelta::minutes(15);
pub(super) const FOR_PROPOSALS: TimeDelta = TimeDelta::days(1);
/// How many of its latest files on a topic an agent may be repeating.
const MOST_COMPARED: usize = 20;

/// The keys in which a repeat may differ, since loom fills them in from how things stand.
const PASSING_KEYS: [&str; 6] =
    ["stamped_at", "signature", "signed_for", "supersedes", "attachments", "back_reference"];

fn gist(text: &str) -> Option<(Vec<&str>, &str)> {
    let fenced = fence::split(text).ok()??;
    let is_kept =
        |line: &&str| !line.split_once(':').is_some_and(|it| PASSING_KEYS.contains(&it.0));
    Some((fenced.yaml.lines().filter(is_kept).collect(), fenced.body))
}

fn says_the_same(root: &Root, path: &str, outgoing: &OutgoingFile) -> bool {
    let bytes = root.read(path, MOST_QUOTED_BYTES).unwrap_or_default();
    gist(&decode_lossy(&bytes)) == gist(&decode_lossy(outgoing.text().as_bytes()))
}

/// What an agent is about to send.
pub(super) struct Sending<'a> {
    pub(super) outgoing: &'a OutgoingFile,
    pub(super) time: Time,
    pub(super) reply_to: Option<&'a String>,
    /// The keystones that it would replace.
    pub(super) supersedes: &'a [loom_format::KeystoneId],
    pub(super) attachments: &'a [Attachment],
}

/// The earlier message that this one repeats: the author's latest on the topic, while an answer is
/// still owed. Or a proposal that is undecided or in force.
pub(super) fn of_message(
    root: &Root,
    judgement: &Judgement<'_>,
    it: &Sending<'_>,
) -> Option<FileId> {
    let (files, name) = (judgement.files, it.outgoing.stem("A000") + ".md");
    let stamp = Stamp::parse(&name).ok()?;
    let (head, tail) =
        (format!("{}-{}-", stamp.codes[0], stamp.kind), format!("-{}.md", stamp.slug));
    let days = [it.time - FOR_PROPOSALS, it.time].map(|day| day.format("-%m-%d-").to_string());
    let order = |id: FileId| {
        let (rev, rest) = path::name(files.path(id))
            .strip_prefix(&head)?
            .strip_suffix(&tail)?
            .split_at_checked(4)?;
        let day = days.iter().position(|day| rest.len() == 12 && rest.starts_with(day))?;
        Some(((day, rest, rev), id))
    };
    let mut latest = Vec::from_iter(files.unordered().filter_map(order));
    latest.sort_unstable_by(|one, other| other.cmp(one));
    let is_repeated = |(place, id): &(usize, FileId)| {
        let (file, age) = (&judgement[*id], it.time - judgement.time(&judgement[*id]));
        let has_bytes = |(name, attachment): (&String, &Attachment)| {
            let read = path::join(file.folder(), name)
                .and_then(|it| root.read(&it, loom_ipd::MOST_BYTES).ok());
            read.as_ref() == Some(&attachment.bytes)
        };
        let stands = || match proposal::is_one(judgement, *id) {
            true => age <= FOR_PROPOSALS && is_standing(judgement, *id, it.supersedes),
            false => *place == 0 && age <= FOR_MESSAGES && !open::tips(judgement, [*id]).is_empty(),
        };
        it.reply_to.map_or(file.header.cites.is_empty(), |name| {
            file.header.cites.first().is_some_and(|it| it.text == *name)
        }) && (*place == 0 || file.agreement().is_some())
            && says_the_same(root, &file.path, it.outgoing)
            && file.header.attachments.len() == it.attachments.len()
            && file.header.attachments.iter().zip(it.attachments).all(has_bytes)
            && stands()
    };
    latest
        .into_iter()
        .map(|it| it.1)
        .take(MOST_COMPARED)
        .enumerate()
        .find(is_repeated)
        .map(|it| it.1)
}

fn is_standing(
    judgement: &Judgement<'_>,
    id: FileId,
    supersedes: &[loom_format::KeystoneId],
) -> bool {
    let named = &judgement[id].header.supersedes;
    let replaces_no_more = |own: Option<&str>| {
        supersedes.iter().all(|id| Some(&**id) == own || named.iter().any(|it| it.text == **id))
    };
    match proposal::course(judgement, id) {
        Course::Open(round) => round.dissents.is_empty() && replaces_no_more(None),
        Course::Stamped(joint) => {
            judgement.state(joint) != Some(&State::Voided) && replaces_no_more(None)
        }
        Course::Agreed(at) => {
            judgement.ledger.is_in_force(at) && replaces_no_more(Some(&judgement.ledger[at].id))
        }
        _ => false,
    }
}

/// The author's earlier reply in this role with these words, if it has said nothing since.
pub(super) fn of_reply(
    root: &Root,
    judgement: &Judgement<'_>,
    (author, role): (Code, Role),
    cited: &Cited,
    words: &str,
) -> Option<FileId> {
    let is_released = |name: &String| {
        let mut seals = judgement.files.in_role(Role::Seal);
        seals.any(|it| judgement[it].header.releases.contains(name))
            || judgement.ledger.all().any(|at| judgement.ledger[at].released.contains(name))
    };
    let is_it = |&id: &FileId| {
        let file = &judgement[id];
        let body = || {
            let bytes = root.read(&file.path, MOST_QUOTED_BYTES).ok()?;
            Some(gist(&decode_lossy(&bytes))?.1.trim().to_owned())
        };
        (file.author(), file.role) == (Some(author), role)
            && cited.verdict.iter().all(|name| file.header.cites.iter().any(|it| it.text == *name))
            && body().is_some_and(|it| it == decode_lossy(words.as_bytes()).trim())
            && !judgement.is_withdrawn(id)
            && !judgement.has_error(id)
            && !(role.is_stop() && judgement.is_answered_by(Some(author), id))
            && !(file.is_hold() && is_released(&file.name))
    };
    let replies = cited.target.file().map_or_else(
        || judgement.files.mentioning(&cited.reference).to_vec(),
        |id| judgement.children(id),
    );
    replies.into_iter().find(is_it)
}
