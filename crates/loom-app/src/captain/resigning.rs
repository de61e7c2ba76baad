//! Signing a row whose signature does not count, once the Captain has seen that it is a true answer.

use std::path::Path;

use loom_format::{Result, Row};

use crate::session::WriteSession;
use crate::store::{LedgerFile, Root, ssh};
use crate::{identity, lookup, refuse};

/// A sealed or revoking row whose signature does not count, with what a new one must cover.
pub struct Unsigned {
    pub row: Row,
    /// What the signature would be about: for a revoking row, the keystone that it revokes.
    pub answered: Row,
}

/// The rows to review: those that `items` name, or all.
pub fn unsigned(root: &Root, items: &[String]) -> Result<Vec<Unsigned>> {
    identity::require_captain("sign an answer")?;
    super::check_trust(root)?;
    if !root.config.trust.is_enrolled() {
        return refuse("signing is not turned on", "run `loom captain init` first");
    }
    let whole = LedgerFile::read(root)?.ledger.into_history();
    let mut asked = Vec::new();
    for text in items {
        let ids = lookup::rows(&whole, text)?;
        if !whole.unverified.iter().any(|row| ids.contains(&row.id)) {
            let message = format!("`{text}` names no seal that needs signing");
            return refuse(message, "`loom seal --resign` lists them");
        }
        asked.extend(ids);
    }
    let rows = whole.unverified.iter().filter(|row| items.is_empty() || asked.contains(&row.id));
    let unsigned = |row: &Row| {
        let revoked = row.revokes.as_ref().and_then(|id| whole.row(id));
        Unsigned { answered: revoked.unwrap_or(row).clone(), row: row.clone() }
    };
    Ok(rows.map(unsigned).collect())
}

/// Appends a signed copy of each row.
pub fn resign(root: Root, rows: &[Unsigned], key: &Path) -> Result<()> {
    let sign = |it: &Unsigned| {
        let statement =
            it.answered.statement(it.row.answer(), &it.row.ruling()).text(&root.config.trust);
        let signature = ssh::sign(key, &statement)?;
        super::check_signature(&root, &statement, Some(&signature))
            .map(|()| it.row.signed(&signature))
    };
    let signed = rows.iter().map(sign).collect::<Result<Vec<Row>>>()?;
    WriteSession::open_anew(root)?.append(&signed)
}
