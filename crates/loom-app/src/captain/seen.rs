//! An item as it was on a screen.

use loom_format::text::sha256;
use loom_format::{Code, Digest, KeystoneId, Part, Result, Row};
use loom_judge::{FileId, Judgement, Reason, frame_of_row, story};
use loom_views::notes;
use serde::{Deserialize, Serialize};

use super::reading;
use crate::{Root, refuse};

/// An answer that carries this is refused if the item has changed.
#[derive(Serialize, Deserialize)]
pub struct Seen {
    pub digest: Digest,
    /// A hash of what the digest leaves out: the texts behind it, its frame, why it is here, and its rivals.
    pub shown: Option<String>,
}

impl Seen {
    pub(crate) fn of_amendment(root: &Root, id: &KeystoneId) -> Option<Self> {
        let amendment = root.config.amendment.as_ref().filter(|it| it.id == *id)?;
        Some(Self { digest: Digest::of(&amendment.text.statement()), shown: None })
    }

    /// For a note or a stuck joint, which has no row.
    pub(crate) fn of_file(root: &Root, judgement: &Judgement<'_>, id: FileId) -> Self {
        let files = story::attachments(judgement, &[id]).into_iter().chain([id]);
        let files = Vec::from_iter(
            files.map(|it| reading::as_it_is(root, judgement, it, Part::Attachment)),
        );
        let digest = Digest::of(&serde_json::json!(files).to_string());
        Self { shown: Some(digest.to_string()), digest }
    }

    pub(crate) fn of(root: &Root, judgement: &Judgement<'_>, row: &Row) -> Self {
        let (frame, grounds) = (frame_of_row(judgement, row), story::grounds(judgement, row));
        let remarks = notes::about(judgement, &grounds)
            .into_iter()
            .filter(|&it| judgement[it].author() != Some(Code::CAPTAIN));
        let said = grounds
            .iter()
            .copied()
            .chain(remarks)
            .map(|id| &judgement[id])
            .map(|it| (it.body_hash, &it.header.attachments));
        let (said, why) = (Vec::from_iter(said), Reason::in_words(&story::reasons(judgement, row)));
        let contents = reading::hash_of(&reading::files_of(root, judgement, row));
        let rivals = Vec::from_iter(
            judgement.ledger.rivals(row).into_iter().map(|at| &judgement.ledger[at].id),
        );
        let rest = serde_json::json!([row.source_sha256, frame, why, said, contents, rivals]);
        Self { digest: row.terms.digest(), shown: Some(sha256(rest.to_string().as_bytes())) }
    }

    pub(super) fn check(&self, root: &Root, judgement: &Judgement<'_>, row: &Row) -> Result<()> {
        let now = Self::of(root, judgement, row);
        if self.digest == now.digest && (self.shown.is_none() || self.shown == now.shown) {
            return Ok(());
        }
        let message = format!("{} is not as it was shown, and is not answered", row.id);
        refuse(message, "read it again, then answer")
    }
}
