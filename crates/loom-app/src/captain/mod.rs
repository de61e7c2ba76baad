//! The Captain's seal and void. Each is a stamped file, like one dropped by hand, and then a pass.

pub mod agents;
pub mod charter;
pub mod deciding;
pub mod enrolment;
pub mod importing;
mod items;
mod memory;
pub mod passkeys;
mod reading;
pub mod resigning;
pub mod retiring;
mod seen;
mod signing;

use items::Item;
use loom_format::artifact::outgoing::OutgoingFile;
use loom_format::artifact::stamp::short_slug;
use loom_format::artifact::task::ANSWERS_KEY;
use loom_format::keystone::{Answer, Ruling};
use loom_format::text::{decode_lossy, sha256};
use loom_format::trust::Basis;
use loom_format::{Code, Error, KeystoneId, Result, Row};
use loom_judge::config::Amendment;
use loom_judge::plan::Action;
use loom_judge::tasks::Stage;
use loom_judge::{Judgement, tasks};

pub(crate) use memory::undone;
use reading::Baselines;
pub(crate) use reading::fill_in;
pub use reading::inbox;
pub use seen::Seen;
pub use signing::{Signing, try_key};
use signing::{check_signature, check_trust};

use crate::session::WriteSession;
use crate::store::Root;
use crate::{Loom, identity, lookup, refuse};

/// What an answer did.
pub struct Decision {
    pub action: Action,
    pub id: KeystoneId,
    /// The answer's own file.
    pub path: String,
    pub agreement: String,
    /// What is now in force on the same parties and topic, or in the place of a revoked keystone.
    pub now_in_force: Vec<Row>,
    /// The self-ratified keystones that this answer has put before the Captain.
    pub unseated: Vec<Row>,
    /// The parties whose consent a sealed proposal lacks.
    pub absent: Vec<String>,
    /// A task puts nothing in force, and nor does a change of the charter.
    pub is_task: bool,
}

/// The Captain's words as they will read back from the answer's body.
fn as_read(words: &str) -> Option<String> {
    Some(decode_lossy(format!("\n\n{words}").as_bytes()).trim().to_owned())
        .filter(|words| !words.is_empty())
}

/// The Captain's answer to some items.
pub struct Request<'a> {
    pub answer: Answer,
    pub items: &'a [String],
    /// The conditions, or the reason.
    pub words: &'a str,
    pub signing: Signing,
    pub overrules: bool,
    /// Each item as the page showed it, or none.
    pub seen: &'a [Seen],
    /// The hash that loom printed with an item's changes, by which the Captain says they were read.
    pub changed: Option<&'a str>,
}

/// One answer to one item, with what would be signed for it.
struct Found {
    answer: Answer,
    item: Item,
    ruling: Ruling,
}

impl Found {
    fn new(
        root: &Root,
        judgement: &Judgement<'_>,
        answer: Answer,
        item: Item,
        words: &str,
    ) -> Self {
        let is_signed = root.config.trust.basis == Basis::Charter && !item.is_task;
        let voids = item
            .also_cites
            .iter()
            .filter(|it| answer == Answer::Seal && it.starts_with("CAPTAIN-VOID-"));
        let leaves = is_signed.then(|| judgement.ledger.resembling(&item.row));
        let ruling = Ruling {
            words: as_read(words),
            source_sha256: item.row.source_sha256.as_deref().map(str::to_owned),
            leaves: leaves.into_iter().flatten().take(MOST_LEFT).collect(),
            replaces: voids.cloned().collect(),
            ..Ruling::default()
        };
        Self { answer, item, ruling }
    }

    fn statement(&self, root: &Root) -> String {
        self.item.row.statement(self.answer, &self.ruling).text(&root.config.trust)
    }
}

/// Frontmatter has room for only so many ids. Any more go to the Captain.
const MOST_LEFT: usize = 1000;

impl Request<'_> {
    /// Each item once, and then the revocation of each rival that a seal replaces.
    fn find(&self, root: &Root, judgement: &Judgement<'_>) -> Result<Vec<Found>> {
        let is_read_blind = self.answer == Answer::Seal
            && (self.seen.is_empty() || self.seen.iter().any(|it| it.shown.is_none()));
        let baselines = is_read_blind.then(|| Baselines::read(root)).transpose()?;
        let mut found: Vec<Found> = Vec::new();
        for (place, text) in self.items.iter().enumerate() {
            let item = items::find(root, judgement, self.answer, text);
            let item = baselines.iter().try_fold(item, |item, it| {
                self.unchanged(root, judgement, it, text, item).map(Ok)
            })??;
            self.seen
                .get(place)
                .iter()
                .try_for_each(|seen| seen.check(root, judgement, &item.row))?;
            if let Some(veto) =
                item.veto.as_ref().filter(|_| self.answer == Answer::Seal && !self.overrules)
            {
                return refuse(
                    format!("an auditor's VOID stands against it: {veto}"),
                    "read it; to seal all the same, add --overrule",
                );
            }
            if found.iter().all(|it| it.item.row.id != item.row.id) {
                found.push(Found::new(root, judgement, self.answer, item, self.words));
            }
        }
        let revocations = self.rivals(root, judgement, &found)?;
        Ok(found.into_iter().chain(revocations).collect())
    }

    /// A joint's id cannot name a keystone that was sealed after it was stamped, so that one is revoked.
    fn rivals(
        &self,
        root: &Root,
        judgement: &Judgement<'_>,
        found: &[Found],
    ) -> Result<Vec<Found>> {
        let (mut ledger, mut revocations) = (judgement.ledger.clone(), Vec::new());
        for Found { item, ruling, .. } in
            found.iter().filter(|it| it.answer == Answer::Seal && !it.item.is_task)
        {
            let id = &item.row.id;
            for rival in ledger.rivals(&item.row).into_iter().map(|at| &ledger[at].id) {
                if found.iter().any(|it| it.item.row.id == *rival) {
                    return refuse(
                        format!("{rival} and {id} are rivals on one topic"),
                        "seal one of them, and void the other",
                    );
                } else if matches!(self.signing, Signing::Given(_)) {
                    return refuse(
                        format!("{id} would replace {rival}, which takes a signature of its own"),
                        format!("void {rival} first"),
                    );
                }
                let old = items::find(root, judgement, Answer::Void, rival)?;
                revocations.push(Found::new(
                    root,
                    judgement,
                    Answer::Void,
                    old,
                    &format!("Replaced by {id}."),
                ));
            }
            ledger.push_due(item.row.sealed(ruling));
        }
        Ok(revocations)
    }

    /// Refuses an item that has changed since it reached the inbox, and says how.
    fn unchanged(
        &self,
        root: &Root,
        judgement: &Judgement<'_>,
        baselines: &Baselines,
        text: &str,
        item: Result<Item>,
    ) -> Result<Item> {
        let named = match lookup::find(root, judgement, text) {
            Ok(lookup::Named::Id(id)) => Some(id),
            _ => None,
        };
        let item = item.map_err(|error| {
            match named
                .iter()
                .flat_map(|id| baselines.changes(root, judgement, id, &[]))
                .collect::<Vec<_>>()
            {
                changes if changes.is_empty() => error,
                changes => {
                    Error { message: format!("{}: {}", error.message, changes.join("; ")), ..error }
                }
            }
        })?;
        // A joint's name may have stood for another id when the Captain read it.
        let ids = [
            vec![item.row.id.clone()],
            if lookup::abbreviates(text, &item.row.id) || named.is_some() {
                Vec::new()
            } else {
                baselines.earlier_ids(&item.row)
            },
        ]
        .concat();
        let files = reading::files_of(root, judgement, &item.row);
        let changes = Vec::from_iter(
            ids.iter().flat_map(|id| baselines.changes(root, judgement, id, &files)),
        );
        let (id, hash) = (&item.row.id, reading::hash_of(&files));
        if changes.is_empty() || self.changed == Some(&hash) {
            return Ok(item);
        }
        let message =
            format!("{id} has changed since it reached the inbox: {}", changes.join("; "));
        refuse(message, format!("read it again; to seal it as it is now, add --changed {hash}"))
    }

    /// The change of the charter, if that is what is being answered.
    fn amendment<'a>(&self, root: &'a Root) -> Result<Option<&'a Amendment>> {
        let is_named = |it: &&Amendment| {
            self.items.iter().any(|text| text.len() >= 4 && lookup::abbreviates(text, &it.id))
        };
        let Some(amendment) = root.config.amendment.as_deref().filter(is_named) else {
            return Ok(None);
        };
        if self.answer == Answer::Void {
            return refuse(
                "an edit of the settings has no effect until you seal it",
                "to be rid of it, undo the edit, as with `git restore`",
            );
        }
        if self.items.len() > 1 || as_read(self.words).is_some() {
            return refuse(
                "a change of the charter is sealed by itself, and with no conditions",
                format!("run `loom seal {}`", amendment.id),
            );
        }
        charter::unchanged(root).map(|_| Some(amendment))
    }
}

/// The bytes to sign for the answer to one item, for a key that is on another machine.
pub fn statement(root: Root, request: &Request<'_>) -> Result<String> {
    identity::require_captain(request.answer.as_str())?;
    if let Some(amendment) = request.amendment(&root)? {
        return Ok(charter::draft(&root, amendment.text.clone())?.text.statement());
    }
    let found = request.find(&root, &Loom::read(root.clone()).judge()?)?;
    Ok(found.iter().take(1).map(|it| it.statement(&root)).collect())
}

fn amend(root: &Root, amendment: &Amendment, request: &Request<'_>) -> Result<Decision> {
    let text = charter::draft(root, amendment.text.clone())?.text;
    let signature = request.signing.sign(&text.statement())?;
    check_signature(root, &text.statement(), signature.as_deref())?;
    charter::sign_in(root, &text, &[text.line(&signature.unwrap_or_default())], || Ok(()))?;
    let (id, path) = (amendment.id.clone(), loom_format::trust::charter::FILE_NAME.into());
    let (now_in_force, unseated) = Default::default();
    Ok(Decision {
        action: Action::Sealed,
        id,
        path,
        agreement: amendment.sentence(),
        now_in_force,
        unseated,
        absent: Vec::new(),
        is_task: true,
    })
}

/// Answers all the items, or none if any one cannot be answered.
pub fn answer(root: Root, request: &Request<'_>) -> Result<Vec<Decision>> {
    identity::require_captain(request.answer.as_str())?;
    check_trust(&root)?;
    if request.answer == Answer::Void && as_read(request.words).is_none() {
        return refuse("a void needs a reason", "say why, for the agents to read");
    }
    if let Some(amendment) = request.amendment(&root)? {
        return Ok(vec![amend(&root, amendment, request)?]);
    }
    if let Some(cause) = root.config.charter.mismatch {
        return refuse(
            format!("nothing is decided while the charter is in doubt: {cause}"),
            "`loom status` says how to restore it",
        );
    }
    let mut session = WriteSession::open_settled(root.clone())?;
    let mut found = request.find(&root, &session.judge()?)?;
    let statements = Vec::from_iter(found.iter().map(|it| it.statement(&root)));
    let session = Some(session).filter(|_| !request.signing.takes_time());
    // An unsigned void can only stop something, so it is let through, but for where a signers file rules.
    let may_be_unsigned = request.answer == Answer::Void && root.config.trust.basis != Basis::File;
    let signatures = request.signing.sign_all(&statements)?;
    for ((Found { ruling, .. }, statement), signature) in
        found.iter_mut().zip(&statements).zip(signatures)
    {
        ruling.signature = signature;
        if !may_be_unsigned || (ruling.signature.is_some() && root.config.trust.is_enrolled()) {
            check_signature(&root, statement, ruling.signature.as_deref())?;
        }
    }
    let reopen = || {
        let mut session = WriteSession::open_settled(root.clone())?;
        let again = request.find(&root, &session.judge()?)?;
        let version = |it: &Found| (it.item.row.id.clone(), it.item.row.source_sha256.clone());
        if again.iter().map(version).eq(found.iter().map(version)) {
            Ok(session)
        } else {
            refuse(
                "it changed while it was being signed, and is not answered",
                "read it again, then answer",
            )
        }
    };
    let mut session = session.map_or_else(reopen, Ok)?;
    let contested = session.judge()?.ledger.contested();
    let mut paths = Vec::new();
    for Found { answer, item, ruling } in &found {
        let outgoing = outgoing(&session, *answer, item, ruling);
        paths.push(session.file(
            &root.config.paths.inbox,
            &outgoing,
            "md",
            outgoing.text().as_bytes(),
        )?);
    }
    session.weave_in(&paths)?;
    let judgement = &session.judge()?;
    if root.config.trust.basis == Basis::Charter {
        memory::remember(&root, &memory::in_ledger(&judgement.ledger));
    }
    let decided = found
        .into_iter()
        .zip(paths)
        .map(|(it, path)| decision(judgement, it.answer, it.item.row, path));
    let mut decisions = decided.collect::<Result<Vec<_>>>()?;
    let unseated = judgement.ledger.contested().into_iter().filter(|it| !contested.contains(it));
    if let Some(last) = decisions.last_mut() {
        last.unseated = unseated
            .filter(|&it| judgement.is_under_review(it))
            .map(|it| judgement.ledger[it].clone())
            .collect();
    }
    Ok(decisions)
}

fn outgoing(session: &WriteSession, answer: Answer, item: &Item, ruling: &Ruling) -> OutgoingFile {
    let (row, kind) = (&item.row, answer.as_str().to_uppercase());
    let cites = [&[row.id.to_string()][..], &item.also_cites].concat();
    let outgoing = OutgoingFile::new(&[Code::CAPTAIN], &kind, "", session.time, &cites)
        .list("parties", &row.terms.parties)
        .key("agreement", Some(&row.terms.agreement))
        .key("source_sha256", row.source_sha256.as_ref().filter(|_| ruling.signature.is_some()))
        .key("signature", ruling.signature.as_ref())
        .list("leaves", &ruling.leaves)
        .key("overrule", item.veto.as_ref().filter(|_| answer == Answer::Seal).map(|_| "true"))
        .key(ANSWERS_KEY, item.is_task.then_some(&row.terms.name))
        .list("releases", &item.releases)
        .key("draft", item.is_carried.then(|| row.stamped(session.time).json))
        .body(ruling.words.as_deref().unwrap_or_default());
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
        (Answer::Void, None) if !judgement.voids_on(&row).is_empty() => Action::Voided,
        (Answer::Void, Some(place)) if ledger.revocation(place).is_some() => Action::Revoked,
        (Answer::Seal, Some(place)) if ledger[place].is_sealed => Action::Sealed,
        (Answer::Void, _) if judgement.config.trust.basis == Basis::Charter => {
            let effect = if row.is_sealed {
                "puts it before the Captain, and it stays in force"
            } else {
                "stops it until the Captain answers"
            };
            let message = format!(
                "seal-signature: {path} is not signed, so it does not void {}; it {effect}",
                row.id
            );
            return refuse(
                message,
                "the Captain confirms it with `loom void ID --key PATH`, or dismisses it with `loom seal ID`",
            );
        }
        _ => {
            let message = format!("{path} is written, but {} is not decided", row.id);
            return refuse(message, "`loom validate` says why");
        }
    };
    let standing = ledger.in_place_of(&row, judgement.config.zone);
    let now_in_force = standing.into_iter().map(|place| ledger[place].clone()).collect();
    let (id, agreement) = (row.id, row.terms.agreement);
    Ok(Decision {
        action,
        id,
        path,
        agreement,
        now_in_force,
        unseated: Vec::new(),
        absent: if answer == Answer::Seal { row.scope.absent } else { Vec::new() },
        is_task: stage.is_some(),
    })
}
