//! The Captain's seal and void. Each is a stamped file, like one dropped by hand, and then a pass.

mod items;
pub mod keys;

use std::path::{Path, PathBuf};

use items::Item;
use loom_format::artifact::outgoing::OutgoingFile;
use loom_format::artifact::stamp::short_slug;
use loom_format::artifact::task::ANSWERS_KEY;
use loom_format::keystone::{Answer, armored};
use loom_format::text::{decode_lossy, sha256};
use loom_format::{Code, Digest, Error, KeystoneId, Result, Row};
use loom_judge::plan::Action;
use loom_judge::tasks::Stage;
use loom_judge::{Judgement, Reason, frame_of_row, story, tasks};
use loom_views::notes;
use serde::Serialize;

use crate::session::WriteSession;
use crate::store::{Root, ssh};
use crate::{Loom, refuse};

/// How an answer is signed.
pub enum Signing {
    Not,
    Key(PathBuf),
    /// A signature of the item's [`statement`], made elsewhere.
    Given(String),
}

/// An item as it was on a screen. An answer that carries this is refused if the item has changed.
#[derive(Serialize)]
pub struct Seen {
    pub digest: Digest,
    /// A hash of what the digest leaves out: the texts behind it, its frame, and why it is here.
    pub shown: Option<String>,
}

impl Seen {
    pub(super) fn of(judgement: &Judgement<'_>, row: &Row) -> Self {
        let frame = frame_of_row(judgement, row);
        let grounds = story::grounds(judgement, row);
        let files = grounds.iter().copied().chain(notes::about(judgement, &grounds));
        let said = files.map(|id| &judgement[id]).map(|it| (it.body_hash, &it.header.attachments));
        let (said, why) = (Vec::from_iter(said), Reason::in_words(&story::reasons(judgement, row)));
        let rest = serde_json::json!([row.source_sha256, frame, why, said]);
        Self { digest: row.terms.digest(), shown: Some(sha256(rest.to_string().as_bytes())) }
    }

    fn check(&self, judgement: &Judgement<'_>, row: &Row) -> Result<()> {
        let now = Self::of(judgement, row);
        if self.digest == now.digest && (self.shown.is_none() || self.shown == now.shown) {
            return Ok(());
        }
        let message = format!("{} is not as it was shown, and is not answered", row.id);
        refuse(message, "read it again, then answer")
    }
}

/// What an answer did.
pub struct Decision {
    pub action: Action,
    pub id: KeystoneId,
    /// The answer's own file.
    pub path: String,
    pub agreement: String,
    /// What is now in force on the same parties and topic, or in the place of a revoked keystone.
    pub now_in_force: Vec<Row>,
    /// A task puts nothing in force.
    pub is_task: bool,
}

/// The Captain's words as they will read back from the answer's body.
fn as_read(words: &str) -> Option<String> {
    Some(decode_lossy(format!("\n\n{words}").as_bytes()).trim().to_owned())
        .filter(|words| !words.is_empty())
}

fn check_trust(root: &Root) -> Result<()> {
    root.config.trust.failure().map_or(Ok(()), |(message, help)| refuse(message, help))
}

fn check_signature(root: &Root, statement: &str, signature: Option<&str>) -> Result<()> {
    root.config.trust.verify(|| statement.to_owned(), signature).map_err(|cause| {
        let help = "sign it with --key PATH, using a key in the signers file";
        Error::refused(format!("seal-signature: this answer would not count: {cause}"), help)
    })
}

/// Refuses a key whose answers would not count.
pub fn try_key(root: &Root, key: &Path) -> Result<()> {
    // No answer's statement looks like this, so its signature is good for nothing.
    const TRIAL: &str = "a trial of the key";
    check_trust(root)?;
    check_signature(root, TRIAL, Some(&ssh::sign(key, TRIAL)?))
}

impl Item {
    fn statement(&self, answer: Answer, words: Option<&str>) -> String {
        answer.statement(&self.row.id, &self.row.terms, self.row.source_sha256.as_deref(), words)
    }
}

/// The bytes to sign for this answer, for a key that is on another machine. Nothing is written.
pub fn statement(root: Root, answer: Answer, text: &str, words: &str) -> Result<String> {
    let item = items::find(&root, &Loom::read(root.clone()).judge()?, answer, text)?;
    Ok(item.statement(answer, as_read(words).as_deref()))
}

/// Answers all the items, or none if any one cannot be answered.
pub fn answer(
    root: Root,
    answer: Answer,
    texts: &[String],
    words: &str,
    signing: &Signing,
    overrules: bool,
    seen: Option<&Seen>,
) -> Result<Vec<Decision>> {
    check_trust(&root)?;
    let words = as_read(words);
    if answer == Answer::Void && words.is_none() {
        return refuse("a void needs a reason", "say why, for the agents to read");
    }
    let find = |session: &mut WriteSession| {
        let judgement = &session.judge()?;
        let find = |text: &String| {
            let item = items::find(&root, judgement, answer, text)?;
            seen.map_or(Ok(()), |seen| seen.check(judgement, &item.row)).map(|()| item)
        };
        texts.iter().map(find).collect::<Result<Vec<Item>>>()
    };
    let mut session = WriteSession::open(root.clone())?;
    let mut items = find(&mut session)?;
    let mut ids = foldhash::HashSet::default();
    items.retain(|item| ids.insert(item.row.id.clone()));

    let veto = items.iter().find_map(|item| item.veto.as_ref());
    if let Some(veto) = veto.filter(|_| answer == Answer::Seal && !overrules) {
        let message = format!("an auditor's VOID stands against it: {veto}");
        return refuse(message, "read it; to seal all the same, add --overrule");
    }

    // Other writers are not kept waiting while a passphrase is typed.
    let session = Some(session).filter(|_| !matches!(signing, Signing::Key(_)));
    let sign = |item: &Item| {
        let statement = item.statement(answer, words.as_deref());
        let signature = match signing {
            Signing::Not => None,
            Signing::Key(key) => Some(ssh::sign(key, &statement)?),
            Signing::Given(signature) => Some(armored(signature)),
        };
        check_signature(&root, &statement, signature.as_deref()).map(|()| signature)
    };
    let signatures = items.iter().map(sign).collect::<Result<Vec<_>>>()?;
    let reopen = || {
        let mut session = WriteSession::open(root.clone())?;
        if seen.is_some() { find(&mut session).map(|_| session) } else { Ok(session) }
    };
    let mut session = session.map_or_else(reopen, Ok)?;

    let mut paths = Vec::new();
    for (item, signature) in items.iter().zip(signatures) {
        let outgoing = outgoing(&session, answer, item, words.as_deref(), signature);
        let text = outgoing.text();
        paths.push(session.file(&root.config.paths.inbox, &outgoing, "md", text.as_bytes())?);
    }
    session.weave_in(&paths)?;
    let judgement = &session.judge()?;
    let decided = items.into_iter().zip(paths);
    decided.map(|(item, path)| decision(judgement, answer, item.row, path)).collect()
}

fn outgoing(
    session: &WriteSession,
    answer: Answer,
    item: &Item,
    words: Option<&str>,
    signature: Option<String>,
) -> OutgoingFile {
    let (row, kind) = (&item.row, answer.as_str().to_uppercase());
    let cites = [&[row.id.to_string()][..], &item.also_cites].concat();
    let outgoing = OutgoingFile::new(&[Code::CAPTAIN], &kind, "", session.time, &cites)
        .list("parties", &row.terms.parties)
        .key("agreement", Some(&row.terms.agreement))
        .key("source_sha256", row.source_sha256.as_ref().filter(|_| signature.is_some()))
        .key("signature", signature)
        .key("overrule", item.veto.as_ref().filter(|_| answer == Answer::Seal).map(|_| "true"))
        .key(ANSWERS_KEY, item.is_task.then_some(&row.terms.name))
        .list("releases", &item.releases)
        .body(words.unwrap_or_default());
    // Two clones may answer in the same minute; files that differ must not share a name.
    let tag = sha256(outgoing.text().as_bytes());
    let (stamp, digest) = (row.terms.stamp(), row.terms.digest());
    outgoing.with_slug(format!("{}-{}-{}", short_slug(&stamp.slug), &digest[..10], &tag[..6]))
}

fn decision(judgement: &Judgement<'_>, answer: Answer, row: Row, path: String) -> Result<Decision> {
    let ledger = &judgement.ledger;
    let stage = judgement.task_with(&row.id).and_then(|task| tasks::stage(judgement, task));
    let action = match (answer, ledger.get(&row.id)) {
        (Answer::Seal, None) if matches!(stage, Some(Stage::Released(_))) => Action::Sealed,
        (Answer::Void, None) => Action::Voided,
        (Answer::Void, Some(place)) if ledger.revocation(place).is_some() => Action::Revoked,
        (Answer::Seal, Some(place)) if ledger[place].is_sealed => Action::Sealed,
        _ => {
            let message = format!("{path} is written, but {} is not decided", row.id);
            return refuse(message, "`loom validate` says why");
        }
    };
    let line = row.terms.line();
    let earlier = row.terms.superseded.iter().filter_map(|id| ledger.get(id));
    let mut standing: Vec<_> =
        ledger.on_line(&line).chain(ledger.displaced_with(earlier)).collect();
    standing.retain(|&place| ledger.is_in_force(place));
    ledger.sort_by_age(&mut standing, judgement.config.zone);
    standing.dedup();
    let now_in_force = standing.into_iter().map(|place| ledger[place].clone()).collect();
    let (id, agreement) = (row.id, row.terms.agreement);
    Ok(Decision { action, id, path, agreement, now_in_force, is_task: stage.is_some() })
}
