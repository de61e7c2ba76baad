//! The files that a judgement takes up unasked: stops, withdrawals, tasks, and the joints, seals and notices
//! that no row has settled. It comes to every other file through these.

use std::collections::BTreeSet;

use loom_format::{Reference, Role, notice_id, path};

use crate::files::FileId;
use crate::inputs::JudgeInputs;

pub(crate) type Agenda = BTreeSet<FileId>;

/// The agenda among these files. A ledger only gains rows, so a file that is left off stays off.
pub(crate) fn among(inputs: JudgeInputs<'_>, ids: impl Iterator<Item = FileId>) -> Agenda {
    let JudgeInputs { files, ledger, config, .. } = inputs;
    let decided = config.paths.decided();
    let is_sealed = |id: &str| ledger.row(id).is_some_and(|row| row.is_sealed);
    let names_sealed = |reference: &Reference| match reference.id() {
        Some(id) => is_sealed(&id),
        None => {
            let mut rows = ledger.of_joint(reference.name()).peekable();
            rows.peek().is_some() && rows.all(|place| ledger[place].is_sealed)
        }
    };
    let is_open = |&id: &FileId| match files.role(id) {
        Role::Joint => ledger.of_joint(&files.name(id)).next().is_none(),
        Role::Seal => {
            let cites = &files[id].header.cites;
            cites.is_empty() || !cites.iter().all(names_sealed)
        }
        Role::Notice => {
            path::folder(files.path(id)) != decided
                || !notice_id(&files.name(id)).is_some_and(|it| is_sealed(&it))
        }
        _ => files.may_stop(id) || files.is_task(id),
    };
    ids.filter(is_open).collect()
}
