//! What loom has done or is about to do, as the receipts must record it.

use foldhash::HashSet;

use super::{Action, Effect, FileId, Weave};
use crate::drift::Route;
use loom_format::artifact::{LOOP_ENDING, Mode, path};
use loom_format::keystone::receipt::{Kind, ReceiptDraft, row_hash};
use loom_format::keystone::{Row, RowId, notice};
use loom_format::text::sha256;

impl Weave<'_> {
    /// The deeds that have no receipt: those of these effects, and any that a crash or an earlier
    /// loom left without one. Rows before `unchecked` are known to have theirs.
    pub fn deeds(
        &self,
        effects: &[Effect],
        unchecked: RowId,
        has_receipt: &dyn Fn(&str) -> bool,
    ) -> Vec<ReceiptDraft> {
        let written: HashSet<&str> = effects.iter().filter_map(Effect::row).collect();
        let fresh: HashSet<RowId> = self.new_rows.iter().map(|it| it.0).collect();
        let old = (unchecked..self.first_new_row).filter(|place| !fresh.contains(place));
        let new = self
            .new_rows
            .iter()
            .map(|it| it.0)
            .filter(|&place| written.contains(&*self.ledger[place].json));
        let mut deeds = Vec::new();
        for place in old.chain(new) {
            let row = &self.ledger[place];
            // A row as loom writes it is its own canonical form, which saves parsing it.
            if !has_receipt(&sha256(row.json.as_bytes())) && !has_receipt(&row_hash(&row.json)) {
                deeds.push(ReceiptDraft {
                    adopted: !fresh.contains(&place),
                    ..self.deed_of_row(row)
                });
            }
        }
        let placed: HashSet<&str> = effects.iter().map(|effect| &*effect.id).collect();
        deeds.extend(self.drift_deeds(effects).filter(|deed| !has_receipt(&deed.key)));
        // The guard's hold is written with the notice, and the next round records the two as one.
        let held: HashSet<&str> =
            effects.iter().filter(|it| it.action == Action::Held).map(|it| &*it.id).collect();
        for (row, action) in self
            .noticed_rows()
            .into_iter()
            .filter(|(row, action)| *action != Action::Filed && !held.contains(&*row.id))
        {
            let holds = self.holds_on(row);
            let kind = match action {
                Action::Voided => Kind::Void,
                _ if holds.is_empty() => Kind::Route,
                _ => Kind::Hold,
            };
            let held_by =
                if kind == Kind::Hold { self.names(&holds).join(" ") } else { String::new() };
            let key = sha256(format!("{} {} {held_by}", kind.as_str(), row.id).as_bytes());
            let has_notice = || {
                placed.contains(&*row.id)
                    || self.files.named(&notice::name(&row.terms)).next().is_some()
            };
            if !has_receipt(&key) && has_notice() && !deeds.iter().any(|deed| deed.key == key) {
                deeds.push(self.deed_of_notice(row, kind, key, &holds));
            }
        }
        for effect in effects.iter().filter(|effect| effect.action == Action::Escalated) {
            let deed = ReceiptDraft::new(
                Kind::Route,
                sha256(path::name(&effect.path).as_bytes()),
                "888_HOLD",
            );
            let rule = if effect.path.ends_with(LOOP_ENDING) { "frame-loop" } else { "drift" };
            let (rules, created) = (vec![rule.to_owned()], vec![effect.path.clone()]);
            deeds.extend((!has_receipt(&deed.key)).then_some(ReceiptDraft {
                rules,
                created,
                approval: Some("PENDING"),
                ..deed
            }));
        }
        deeds.extend(self.task_deeds(has_receipt));
        deeds
    }

    /// One deed for each joint that the drift guard stops. The measure of one that it lets pass is
    /// in the receipt of its row.
    fn drift_deeds(&self, effects: &[Effect]) -> impl Iterator<Item = ReceiptDraft> {
        let stopped = self.drift_findings().into_iter().filter(|it| !self.is_ratified(it.0));
        stopped.map(move |(_, row, finding)| {
            let (record, is_refused) = (finding.record(), finding.route() == Route::Test);
            let is_waiting = record["unmeasured"] == true;
            let key = format!("drift {} {} {is_waiting}", row.id, record["mrp_state"]);
            let hold = effects.iter().filter(|it| it.action == Action::Held && it.id == row.id);
            ReceiptDraft {
                keystone: Some(row.id.clone()),
                agreement: Some(row.terms.agreement.clone()),
                reason: record["reason"].as_str().map(str::to_owned),
                rules: vec![if is_refused { "drift-unstated" } else { "drift" }.to_owned()],
                created: hold.map(|it| it.path.clone()).collect(),
                drift: Some(record),
                ..ReceiptDraft::new(
                    Kind::Drift,
                    sha256(key.as_bytes()),
                    if is_refused { "VOID" } else { "888_HOLD" },
                )
            }
        })
    }

    fn deed(&self, row: &Row, kind: Kind, key: String, status: &'static str) -> ReceiptDraft {
        let keystone = row
            .revokes
            .as_ref()
            .and_then(|id| self.ledger.get(id))
            .map_or(row, |at| &self.ledger[at]);
        let outcome = self.derived.get(&row.id).map(|joint| &self.outcomes[joint]);
        let violations = outcome.into_iter().flat_map(|it| &it.violations);
        let findings =
            violations.filter_map(|violation| self.config().levels.finding("", violation.clone()));
        let mut rules: Vec<String> =
            findings.map(|finding| finding.rule.name().to_owned()).collect();
        rules.extend(
            (row.terms.mode == Mode::DirectionChange).then(|| "direction-change".to_owned()),
        );
        rules.dedup();
        ReceiptDraft {
            keystone: Some(row.revokes.clone().unwrap_or_else(|| row.id.clone())),
            agreement: Some(row.terms.agreement.clone()),
            rules,
            exhibits: self.exhibits(keystone),
            ..ReceiptDraft::new(kind, key, status)
        }
    }

    fn deed_of_row(&self, row: &Row) -> ReceiptDraft {
        let (kind, status, approval, reason) = match (&row.revokes, row.is_sealed, &row.conditions)
        {
            (Some(_), ..) => (Kind::Void, "VOID", None, row.reason.clone()),
            (None, true, conditions) => (Kind::Seal, "SEAL", Some("APPROVED"), conditions.clone()),
            (None, false, _) => (Kind::Ratify, "SEAL", None, None),
        };
        let hash = row_hash(&row.json);
        let measured =
            self.derived.get(&row.id).and_then(|joint| self.outcomes[joint].drift.as_ref());
        ReceiptDraft {
            row_id: Some(row.id.clone()),
            row_sha256: Some(hash.clone()),
            approval,
            reason,
            drift: measured.map(|it| it.1.record()),
            modified: vec![self.config().paths.keystones.clone()],
            ..self.deed(row, kind, hash, status)
        }
    }

    fn deed_of_notice(&self, row: &Row, kind: Kind, key: String, holds: &[FileId]) -> ReceiptDraft {
        let inbox = &self.config().paths.inbox;
        if kind == Kind::Void {
            let created =
                vec![format!("{}/{}", self.config().paths.decided(), notice::name(&row.terms))];
            return ReceiptDraft {
                reason: self.words_of(&self.verdict(row).voids),
                created,
                ..self.deed(row, kind, key, "VOID")
            };
        }
        let status = if holds.iter().any(|&id| self.is_veto(id)) { "VOID" } else { "888_HOLD" };
        let mut deed = self.deed(row, kind, key, status);
        deed.rules.extend((kind == Kind::Hold).then(|| "hold".to_owned()));
        let created = vec![format!("{inbox}/{}", notice::name(&row.terms))];
        ReceiptDraft {
            approval: Some("PENDING"),
            reason: self.why_with_captain(row),
            created,
            ..deed
        }
    }
}
