//! The joints, seals and notices that a judgement must look at: those that no row has settled.
//!
//! A ledger only gains rows, and a sealed row stays sealed. So what one reading of the ledger has
//! settled need not be looked at again until the file is replaced or the ledger is read anew.

use std::collections::BTreeSet;

use super::{FileId, Files};
use loom_format::artifact::{Reference, Role, notice_id, path};
use loom_format::keystone::Ledger;

#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// Which reading of the ledger it is for.
    reading: Option<u64>,
    pub(super) joints: BTreeSet<FileId>,
    pub(super) seals: BTreeSet<FileId>,
    pub(super) notices: BTreeSet<FileId>,
}

impl Agenda {
    pub(super) fn list(&mut self, role: Role) -> Option<&mut BTreeSet<FileId>> {
        match role {
            Role::Joint => Some(&mut self.joints),
            Role::Seal => Some(&mut self.seals),
            Role::Notice => Some(&mut self.notices),
            _ => None,
        }
    }

    /// Strikes off what the ledger settles. All its rows must be on disk.
    pub(super) fn update(&mut self, files: &Files, ledger: &Ledger, decided: &str) {
        if self.reading.replace(ledger.reading()) != Some(ledger.reading()) {
            [self.joints, self.seals, self.notices] =
                [Role::Joint, Role::Seal, Role::Notice].map(|role| files.in_role(role).collect());
        }
        let is_sealed = |id: &str| ledger.get(id).is_some_and(|place| ledger[place].is_sealed);
        let names_sealed = |reference: &Reference| match reference.id() {
            Some(id) => is_sealed(&id),
            None => {
                let mut rows = ledger.of_joint(reference.name()).peekable();
                rows.peek().is_some() && rows.all(|place| ledger[place].is_sealed)
            }
        };
        self.joints.retain(|&id| ledger.of_joint(&files.name(id)).next().is_none());
        self.seals.retain(|&id| {
            let cites = &files[id].header.cites;
            cites.is_empty() || !cites.iter().all(names_sealed)
        });
        self.notices.retain(|&id| {
            path::folder(files.path(id)) != decided
                || !notice_id(&files.name(id)).is_some_and(|it| is_sealed(&it))
        });
    }
}
