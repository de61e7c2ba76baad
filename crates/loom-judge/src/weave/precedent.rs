//! What has been before the Captain once goes there again, under whatever name it comes back.

use std::cell::RefCell;

use foldhash::HashMap;

use super::{FileId, State, Weave};
use loom_format::artifact::{Code, notice_id, sentence_key};
use loom_format::keystone::Row;

/// Parties and sentences that are pending, voided or revoked, each with its id and which it is.
pub(super) type BeforeCaptain = HashMap<(Vec<Code>, String), Vec<(String, &'static str)>>;

impl Weave<'_> {
    /// How this joint, or another with its parties and sentence, has been before the Captain.
    pub(super) fn precedent(&self, joint: FileId, draft: &Row) -> Option<String> {
        let twins = self.before_captain().borrow();
        let twins = twins.get(&(draft.terms.codes(), sentence_key(&draft.terms.agreement)));
        if let Some((id, how)) = twins.into_iter().flatten().filter(|(id, _)| *id != draft.id).min()
        {
            return Some(format!("the same parties and sentence are in {id}, which {how}"));
        }
        let noticed = self.noticed_ids(&self.files[joint].name).into_iter().min();
        let is_held_copy = twins.is_some();
        if noticed.is_some() || is_held_copy || self.files.notices(&draft.id).next().is_some() {
            return Some(format!(
                "it has been sent to the Captain before, as {}",
                noticed.as_ref().unwrap_or(&draft.id)
            ));
        }
        let voided = self.stray_void(&draft.id)?;
        Some(format!("the Captain voided {voided}, which may be an earlier form of it"))
    }

    fn before_captain(&self) -> &RefCell<BeforeCaptain> {
        self.memo.before_captain.get_or_init(|| {
            let mut known = BeforeCaptain::default();
            for row in self.ledger.revocations() {
                let key = (row.terms.codes(), sentence_key(&row.terms.agreement));
                known
                    .entry(key)
                    .or_default()
                    .push((row.revokes.clone().unwrap_or_default(), "was revoked"));
            }
            let notices = self.agenda.notices.iter().copied().filter_map(|id| {
                Some((id, notice_id(&self.files[id].name)?, "was sent to the Captain"))
            });
            let voids =
                self.answers.standing_voids().map(|(id, keystone)| (id, keystone, "was voided"));
            for (id, keystone, how) in notices.chain(voids) {
                let file = &self.files[id];
                let is_sealed =
                    self.ledger.get(&keystone).is_some_and(|at| self.ledger[at].is_sealed);
                if let Some(sentence) = file.agreement().filter(|_| !is_sealed) {
                    let codes = file.parties().iter().filter_map(|it| Code::of_party(it)).collect();
                    known.entry((codes, sentence_key(sentence))).or_default().push((keystone, how));
                }
            }
            RefCell::new(known)
        })
    }

    pub(super) fn note_before_captain(&self, draft: &Row, state: &State) {
        let how = if *state == State::Voided { "was voided" } else { "is pending" };
        let key = (draft.terms.codes(), sentence_key(&draft.terms.agreement));
        self.before_captain().borrow_mut().entry(key).or_default().push((draft.id.clone(), how));
    }
}
