//! The files and rows that are linked to some others by any name, in either direction and at any
//! distance. A change in a vicinity reaches beyond it only through what `backlog` calls a tie.

use foldhash::HashSet;
use loom_format::{Ledger, Row, RowId, notice_id};

use crate::files::{FileId, Files};
use crate::task_draft;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Member {
    File(FileId),
    Row(RowId),
}

/// Gives each member once. More may be added on the way.
pub(crate) struct Vicinity<'a> {
    pub(crate) files: &'a Files,
    pub(crate) ledger: &'a Ledger,
    names: HashSet<String>,
    members: HashSet<Member>,
    pending: Vec<Member>,
}

impl<'a> Vicinity<'a> {
    pub(crate) fn new(files: &'a Files, ledger: &'a Ledger) -> Self {
        let (names, members, pending) = Default::default();
        Self { files, ledger, names, members, pending }
    }

    pub(crate) fn add_files(&mut self, ids: impl IntoIterator<Item = FileId>) {
        let new = ids.into_iter().map(Member::File).filter(|&it| self.members.insert(it));
        self.pending.extend(new);
    }

    pub(crate) fn add_rows(&mut self, places: impl IntoIterator<Item = RowId>) {
        let new = places.into_iter().map(Member::Row).filter(|&it| self.members.insert(it));
        self.pending.extend(new);
    }

    /// Adds the files and rows that have or mention this name or id.
    pub(crate) fn add_name(&mut self, name: &str) {
        if !self.names.insert(name.to_owned()) {
            return;
        }
        let (files, ledger) = (self.files, self.ledger);
        self.add_files(files.like(name).iter().chain(files.mentioning(name)).copied());
        for name in [name, &format!("{name}.md")] {
            self.add_rows(ledger.of_joint(name).chain(ledger.consented_by(name)));
        }
        self.add_rows(ledger.get(notice_id(name).as_deref().unwrap_or(name)));
    }

    pub(crate) fn add_names_in(&mut self, row: &Row) {
        let alias = row.is_legacy.then(|| row.terms.id());
        let ids = row.terms.superseded.iter().chain(&row.follows).chain(&row.revokes).chain(&alias);
        ids.chain([&row.id]).for_each(|id| self.add_name(id));
        row.consent_refs.iter().chain([&row.terms.name]).for_each(|name| self.add_name(name));
    }
}

impl Iterator for Vicinity<'_> {
    type Item = Member;

    fn next(&mut self) -> Option<Member> {
        let (member, files, ledger) = (self.pending.pop()?, self.files, self.ledger);
        match member {
            Member::File(id) => {
                let (file, header) = (&files[id], &files[id].header);
                let cited = header.cites.iter().chain(&header.withdraws).chain(&header.supersedes);
                let task = task_draft::terms(file).map(|terms| terms.id());
                let own =
                    [&*file.name].into_iter().chain(task.as_deref()).chain(file.answered_task());
                own.chain(cited.map(|it| it.name())).for_each(|name| self.add_name(name));
            }
            Member::Row(place) => {
                self.add_names_in(&ledger[place]);
                self.add_rows(ledger.successors(place));
            }
        }
        Some(member)
    }
}
