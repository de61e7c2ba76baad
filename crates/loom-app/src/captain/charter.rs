//! Signing a version of the charter. No version changes what is in force.

use std::sync::Arc;

use loom_format::keystone::{Answer, Tail, rows_in, tail};
use loom_format::text::decode_lossy;
use loom_format::trust::Trust;
use loom_format::trust::charter::{self, Charter, Text};
use loom_format::{Code, Digest, Error, Ledger, Result};
use loom_judge::Judgement;

use super::memory::{self, Ruled};
use crate::session::WriteSession;
use crate::store::home::{Home, PIN};
use crate::store::{Root, append_lines, read};
use crate::{identity, refuse};

/// A version that is ready to be signed.
pub struct Draft {
    pub text: Text,
    /// The seals, voids and revocations that count now.
    pub rulings: Vec<Ruled>,
}

/// The version that changes nothing but takes in the settings that already hold.
pub(super) fn unchanged(root: &Root) -> Result<Text> {
    let config = &root.config;
    if let Some(violation) = config.charter_violations().into_iter().find(|it| it.line.is_none()) {
        return refuse(format!("{}: {}", charter::FILE_NAME, violation.message), violation.help);
    }
    let text = config.charter.next().unwrap_or_else(|| Text {
        signers: config.trust.signers.iter().map(|it| it.line()).collect(),
        ..Text::default()
    });
    Ok(Text { settings: config.protection(), adopted: config.adopted.clone(), ..text })
}

/// Adds to a version the list of all that counts now, and would not count under it.
pub(super) fn draft(root: &Root, text: Text) -> Result<Draft> {
    draft_in(&mut WriteSession::open_settled(root.clone())?, text)
}

fn draft_in(session: &mut WriteSession, mut text: Text) -> Result<Draft> {
    let root = session.loom.root.clone();
    let [rows, stops] = [&root.config.paths.keystones, &root.config.stops_path()]
        .map(|path| read::settings(&root.at(path), u64::MAX).unwrap_or_default());
    let (judgement, is_first) = (&session.judge()?, text.previous.is_empty());
    let trust_of = |text: &Text| {
        Trust::of_charter(
            &if is_first { Charter::default() } else { (*root.config.charter).clone() },
            text,
        )
    };
    text.accepted.clear();
    text.accepted = lapsing(judgement, &rows, &trust_of(&text)).into_iter().collect();
    if is_first {
        // From now on a row of an older format is judged like a new one, unless it is listed.
        let after = Ledger::parse(&rows, &Arc::new(trust_of(&text))).with_stops(&stops);
        let would_fall = |id: &str| {
            after
                .get(id)
                .is_some_and(|it| after.is_contested(it) || after.overruling(&after[it]).is_some())
        };
        let old = rows_in(&rows).filter(|row| {
            !row.is_sealed && row.is_exempt(&root.config.trust) && would_fall(&row.id)
        });
        text.accepted.extend(old.map(|row| row.hash()));
    }
    Ok(Draft { text, rulings: memory::in_ledger(&judgement.ledger) })
}

/// The hashes of the rows, stops, answers and withdrawals that count now, and would not under `next`.
fn lapsing(judgement: &Judgement<'_>, rows: &[u8], next: &Trust) -> Vec<Digest> {
    let (ledger, now, mut hashes) = (&judgement.ledger, &judgement.config.trust, Vec::new());
    for mut row in rows_in(rows) {
        if row.is_sealed {
            let answered = ledger
                .row(row.keystone_id())
                .filter(|_| row.answer() == Answer::Void)
                .unwrap_or(&row);
            let lapses =
                row.proof_by(answered, now).is_ok() && row.proof_by(answered, next).is_err();
            hashes.extend(lapses.then(|| answered.statement(row.answer(), &row.ruling()).hash()));
        } else {
            let [counts, would_count] = [&**now, next].map(|trust| {
                row.check_consents(trust);
                row.lacks_signature.is_none()
            });
            hashes.extend((counts && !would_count).then(|| row.hash()));
        }
    }
    hashes.extend(
        ledger
            .stops()
            .filter(|it| it.proof.is_some() && it.proof_by(next).is_none())
            .map(|it| it.hash()),
    );
    hashes.extend(judgement.lapsing_answers(next));
    let withdrawals = judgement
        .files
        .unordered()
        .filter(|&id| judgement[id].is_withdrawal && judgement.may_lift(id));
    for id in withdrawals {
        let (file, hash) = (&judgement[id], judgement.withdrawal_hash(id));
        let needs_proof = file.author().is_some_and(|it| it == Code::CAPTAIN || next.has_key(it));
        let has_proof = judgement.signed_word(id).is_some_and(|it| next.is_signed(&it))
            || next.accepts(|| hash.clone());
        hashes.extend((needs_proof && !has_proof).then_some(hash));
    }
    hashes
}

/// Adds signed versions to the charter, of which the first has this text. `before` runs once they
/// are known to count.
pub(super) fn sign_in(
    root: &Root,
    text: &Text,
    lines: &[String],
    before: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut session = WriteSession::open_settled(root.reopen()?)?;
    let again = draft_in(&mut session, text.clone())?;
    let heads = session.loom.root.config.charter.next().map(|it| it.previous);
    if !again.text.accepted.is_subset(&text.accepted)
        || heads != root.config.charter.next().map(|it| it.previous)
    {
        return refuse(
            "the record changed while this was being signed, so nothing is changed",
            "run it again",
        );
    }
    let (is_first, added) = (text.previous.is_empty(), lines.join("\n") + "\n");
    let known = if is_first { String::new() } else { root.config.charter.text() };
    let after = Charter::read(known.as_bytes(), format!("{known}{added}").as_bytes());
    if after.mismatch.is_some() || !after.violations.is_empty() {
        let help = "sign with a key that the charter lists, by --key or LOOM_KEY; it must be Ed25519 or ECDSA";
        return refuse(
            "charter: this version would not count, since loom cannot verify it with a key of the Captain's",
            help,
        );
    }
    before()?;
    merge_by_union(root)?;
    if is_first {
        root.replace(charter::FILE_NAME, added.as_bytes())?;
    } else {
        let end = read::settings(&root.at(charter::FILE_NAME), u64::MAX)
            .map_or(Tail::Whole, |it| tail(&it));
        append_lines(
            root,
            charter::FILE_NAME,
            end,
            &Vec::from_iter(lines.iter().map(String::as_str)),
        )?;
    }
    Home::of(&root.folder).write(PIN, after.text().as_bytes());
    memory::remember(root, &again.rulings);
    drop(session);
    WriteSession::open_anew(root.reopen()?).map(drop)
}

/// A root from before format 2 has no merge rule for the charter.
fn merge_by_union(root: &Root) -> Result<()> {
    crate::store::merge_by_union(root, ".gitattributes", charter::FILE_NAME)
}

/// Writes the charter again from the user's pin, and gives whether the file was otherwise.
pub fn restore(root: &Root) -> Result<bool> {
    identity::require_captain("restore the charter")?;
    let text = root.config.charter.text();
    if text.is_empty() {
        return refuse(
            "this account knows no charter of this root",
            "restore the file from version control",
        );
    }
    let found = read::if_there(read::settings(&root.at(charter::FILE_NAME), u64::MAX));
    let found = found.map_err(Error::io("read", charter::FILE_NAME))?.unwrap_or_default();
    let differs = !root.config.charter_violations().is_empty() && decode_lossy(&found) != text;
    differs.then(|| root.replace(charter::FILE_NAME, text.as_bytes())).transpose()?;
    WriteSession::open_anew(root.reopen()?).map(|_| differs)
}
