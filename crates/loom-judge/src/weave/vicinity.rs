//! The files whose findings can change when some files or rows are added.

use super::{FileId, Weave};
use loom_format::artifact::{notice_id, path};
use loom_format::keystone::Row;
use loom_format::reach::reach;
use loom_format::text::nfc;

fn names_in(row: &Row) -> impl Iterator<Item = &String> {
    let others = row.consent_refs.iter().chain(&row.terms.superseded).chain(&row.revokes);
    [&row.id, &row.terms.name].into_iter().chain(others)
}

impl Weave<'_> {
    /// All that is undecided, and all that is linked by any name, in either direction and at any
    /// distance, to that or to these paths and rows.
    pub fn vicinity(&self, paths: &[&str], rows: &[Row]) -> Vec<FileId> {
        // No name leads to an inert file, such as a link.
        let own = paths.iter().filter_map(|path| self.files.at(path));
        let of_paths = paths.iter().flat_map(|path| self.around(&nfc(path::name(path))));
        let of_rows = rows.iter().flat_map(names_in).flat_map(|name| self.around(name));
        reach(own.chain(of_paths).chain(of_rows).chain(self.undecided()), |id| {
            let file = &self.files[id];
            let header = &file.header;
            let references = header.cites.iter().chain(&header.withdraws).chain(&header.supersedes);
            let own = [&*file.name].into_iter().chain(self.draft(id).map(|draft| &*draft.id));
            Vec::from_iter(own.chain(references.map(|it| it.name())).flat_map(|it| self.around(it)))
        })
    }

    /// The files that have or mention this name, or any name in a row that has it.
    fn around(&self, name: &str) -> Vec<FileId> {
        let (ledger, full) = (&*self.ledger, [name.to_owned(), format!("{name}.md")]);
        let of_file = full.iter().flat_map(|it| ledger.of_joint(it).chain(ledger.consented_by(it)));
        let rows = of_file.chain(ledger.get(notice_id(name).as_deref().unwrap_or(name)));
        let names = rows.flat_map(|place| names_in(&ledger[place])).map(String::as_str);
        let files = |name| self.files.like(name).iter().chain(self.files.mentioning(name));
        names.chain([name]).flat_map(files).copied().collect()
    }
}
