//! `decide`: a keystone of the Captain's own, which needs no agent's consent.

use std::path::Path;

use loom_format::artifact::MOST_AGREEMENT_CHARS;
use loom_format::artifact::frame::Frame;
use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::artifact::scope::Scope;
use loom_format::keystone::{Answer, Provenance, Ruling};
use loom_format::text::{loose, tidy};
use loom_format::trust::Basis;
use loom_format::{Code, Digest, KeystoneId, Mode, Result, Row, Terms, Time, sorted};
use loom_judge::Judgement;
use serde::Serialize;

use super::{MOST_LEFT, Signing, check_signature, check_trust, memory};
use crate::agent::{self, Binding, Posted, Superseded};
use crate::code::coverage::Coverage;
use crate::session::WriteSession;
use crate::store::Root;
use crate::{Loom, identity, lookup, refuse};

pub struct Rule<'a> {
    pub sentence: &'a str,
    pub topic: &'a str,
    /// Keystones on other topics that it replaces too.
    pub supersedes: &'a [String],
    pub binding: &'a Binding,
    pub signing: &'a Signing,
}

#[derive(Serialize)]
pub struct Decided {
    pub id: KeystoneId,
    pub path: String,
    pub agreement: String,
    pub topic: String,
    pub supersedes: Vec<Superseded>,
    /// The self-ratified keystones that it has put before the Captain.
    pub unseated: Vec<Superseded>,
    /// It was in force already, and nothing is written.
    pub repeated: bool,
    /// How much of the code it binds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covers: Option<Coverage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Decided {
    fn of(judgement: &Judgement<'_>, row: &Row, repeated: bool) -> Self {
        let replaced = row.terms.superseded.iter().filter_map(|id| judgement.ledger.row(id));
        Self {
            id: row.id.clone(),
            path: row.source_ref.to_string(),
            agreement: row.terms.agreement.clone(),
            topic: row.terms.topic.clone(),
            supersedes: replaced.map(Superseded::of).collect(),
            unseated: Vec::new(),
            repeated,
            covers: None,
            warnings: Vec::new(),
        }
    }
}

/// Refuses where no seal of the Captain's could count.
pub(crate) fn check_can_sign(root: &Root, key: Option<&Path>) -> Result<()> {
    check_can_seal(root, &Signing::with(key.map(Path::to_owned)))
}

fn check_can_seal(root: &Root, signing: &Signing) -> Result<()> {
    check_trust(root)?;
    match root.config.charter.mismatch {
        Some(cause) => refuse(
            format!("nothing is decided while the charter is in doubt: {cause}"),
            "`loom status` says how to restore it",
        ),
        None if matches!(signing, Signing::Not) => check_signature(root, "", None),
        None => Ok(()),
    }
}

pub fn decide(root: Root, rule: &Rule<'_>) -> Result<Decided> {
    identity::require_captain("lay down a rule")?;
    let (sentence, topic) = (tidy(rule.sentence), tidy(&rule.topic.to_lowercase()));
    if sentence.is_empty() || sentence.chars().count() > MOST_AGREEMENT_CHARS {
        return refuse(
            "a rule has 1 to 1,000 characters",
            "state it in one sentence, and put the detail in a --document",
        );
    } else if topic.is_empty() {
        return refuse("the rule has no topic", "give it a word or two, as in --topic money");
    }
    check_can_seal(&root, rule.signing)?;
    let (bounds, documents) = rule.binding.read(&root)?;
    let mut session = WriteSession::open_settled(root.clone())?;
    let (time, judgement) = (session.time, session.judge()?);
    let (ledger, mut frame) = (&judgement.ledger, Frame { bounds, ..Frame::default() });
    let superseded = replaced(&judgement, &topic, rule.supersedes)?;
    frame.bounds.inherit(superseded.iter().filter_map(|id| ledger.row(id)?.terms.scope.as_deref()));
    Coverage::require_sound(&root, &Scope::of(&frame))?;
    let scope = Scope::of(&frame).if_any();
    if let [only] = &superseded[..]
        && let Some(row) = ledger.row(only).filter(|it| {
            it.is_captains() && it.terms.agreement == sentence && it.terms.scope == scope
        })
    {
        return Ok(Decided::of(&judgement, row, true));
    }
    let terms = Terms {
        name: String::new(),
        parties: vec!["CAPTAIN-000".into()],
        agreement: sentence,
        mode: Mode::DirectionChange,
        topic,
        superseded,
        scope,
    };
    let (draft, slug) = draft(&root, &judgement, terms, &frame, time);
    let is_signed = root.config.trust.basis == Basis::Charter;
    let leaves =
        ledger.resembling(&draft).into_iter().filter(|_| is_signed).take(MOST_LEFT).collect();
    let mut ruling = Ruling {
        source_sha256: draft.source_sha256.as_deref().map(str::to_owned),
        leaves,
        ..Ruling::default()
    };
    let contested = Vec::from_iter(ledger.contested().into_iter().map(|at| ledger[at].id.clone()));
    // Other writers are not kept waiting while a passphrase is typed.
    drop(judgement);
    drop(session);
    let statement = draft.statement(Answer::Seal, &ruling).text(&root.config.trust);
    ruling.signature = rule.signing.sign(&statement)?;
    check_signature(&root, &statement, ruling.signature.as_deref())?;

    let mut session = WriteSession::open_settled(root.clone())?;
    documents.iter().try_for_each(|it| it.keep(&root))?;
    let outgoing =
        OutgoingFile::new(&[Code::CAPTAIN], "SEAL", &slug, time, &[draft.id.to_string()])
            .key("topic", Some(&draft.terms.topic))
            .key("agreement", Some(&draft.terms.agreement))
            .key("signature", ruling.signature.as_ref())
            .list("leaves", &ruling.leaves)
            .key("draft", Some(&draft.json));
    root.create(&draft.source_ref, outgoing.text().as_bytes())?;
    session.weave_in(&[draft.source_ref.to_string()])?;
    let judgement = &session.judge()?;
    let ledger = &judgement.ledger;
    let Some(row) = ledger.row(&draft.id) else {
        return refuse(
            format!("{} is written, but is not in force", draft.source_ref),
            "`loom validate` says why",
        );
    };
    if is_signed {
        memory::remember(&root, &memory::in_ledger(ledger));
    }
    let unseated = ledger
        .contested()
        .into_iter()
        .map(|at| &ledger[at])
        .filter(|it| !contested.contains(&it.id));
    let covers = Coverage::of(&root, &row.scope);
    Ok(Decided {
        warnings: covers.iter().flat_map(|it| it.warnings.clone()).collect(),
        covers,
        unseated: unseated.map(Superseded::of).collect(),
        ..Decided::of(judgement, row, false)
    })
}

/// All that is in force on a topic, whoever agreed it, and the keystones that are named.
fn replaced(judgement: &Judgement<'_>, topic: &str, named: &[String]) -> Result<Vec<KeystoneId>> {
    let (ledger, topic) = (&judgement.ledger, loose(topic));
    let on_topic = ledger
        .all()
        .filter(|&at| loose(&ledger[at].terms.topic) == topic && ledger.is_in_force(at));
    let mut ids = Vec::from_iter(on_topic.map(|at| ledger[at].id.clone()));
    for text in named {
        match &lookup::rows(ledger, text)?[..] {
            [] => {
                return refuse(
                    format!("no keystone is called `{text}`"),
                    "`loom query` lists them",
                );
            }
            found => ids.extend_from_slice(found),
        }
    }
    Ok(sorted(ids))
}

/// The row, whose source is the Captain's seal itself, and the slug of that file. Two clones may
/// decide in the same minute, so the slug has a hash of the terms.
fn draft(
    root: &Root,
    judgement: &Judgement<'_>,
    mut terms: Terms,
    frame: &Frame,
    time: Time,
) -> (Row, String) {
    let slug = loop {
        let slug = format!("{}-{}", slug_of(&terms.topic), &terms.digest()[..10]);
        terms.name =
            OutgoingFile::new(&[Code::CAPTAIN], "SEAL", &slug, time, &[]).stem("A000") + ".md";
        // The same rule may have been laid down and revoked within the minute.
        if judgement.ledger.of_joint(&terms.name).next().is_none() {
            break slug;
        }
    };
    let provenance = Provenance {
        stamped_at: time,
        source_ref: format!("{}/{}", root.config.paths.inbox, terms.name).into(),
        source_sha256: Digest::of(&terms.agreement),
        ..Provenance::default()
    };
    (Row::new(terms, provenance, frame), slug)
}

/// Lays the answer to an item down as a rule, by default on the item's topic, and replies with it.
pub fn answer(root: Root, item: &str, rule: &Rule<'_>) -> Result<(Decided, Posted)> {
    let topic = {
        let mut loom = Loom::read(root.clone());
        let judgement = &loom.judge()?;
        let target = lookup::node(&root, judgement, item)?;
        let of_row = || Some(judgement.ledger[target.keystone()?].terms.topic.clone());
        target.file().map(|id| judgement[id].topic()).or_else(of_row).unwrap_or_default()
    };
    let topic = if rule.topic.is_empty() { &topic } else { rule.topic };
    let decided = decide(root.clone(), &Rule { topic, ..*rule })?;
    Ok((decided, agent::answer(root, item, rule.sentence)?))
}
