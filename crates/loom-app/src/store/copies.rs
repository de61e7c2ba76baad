//! A sync tool's conflict copies of the ledger and the files beside it. A copy may hold the only
//! instance of a row, so each pass takes in the lines that the original lacks.

use loom_format::keystone::{ledger_text, tail};
use loom_format::{Finding, Result, Rule, path};

use super::ledger_file::{append_lines, read_whole};
use super::lock::Lock;
use super::root::Root;

impl Root {
    /// Each copy, and its original.
    pub fn ledger_copies(&self) -> Vec<(String, String)> {
        let (originals, folder) = (self.line_files(), self.ledger_folder());
        let copy = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let original = originals
                .iter()
                .find(|it| path::folder(it) == folder && path::is_copy_of(&name, path::name(it)))?;
            Some((path::join(folder, &name)?, original.clone()))
        };
        loom_format::sorted(
            std::fs::read_dir(self.at(folder)).into_iter().flatten().flatten().filter_map(copy),
        )
    }

    pub(crate) fn take_in_copies(&self, _: &Lock) -> Result<()> {
        for (copy, original) in self.ledger_copies() {
            let bytes = read_whole(self, &original)?.0;
            let (own, other) = (ledger_text(&bytes), ledger_text(&read_whole(self, &copy)?.0));
            let mut known = foldhash::HashSet::from_iter(own.lines().map(str::trim));
            let is_whole =
                |line: &&str| serde_json::from_str::<serde_json::Map<_, _>>(line).is_ok();
            let lacking = Vec::from_iter(
                other.lines().map(str::trim).filter(|it| known.insert(it)).filter(is_whole),
            );
            if !lacking.is_empty() {
                append_lines(self, &original, tail(&bytes), &lacking)?;
            }
        }
        Ok(())
    }

    pub(crate) fn copy_findings(&self) -> Vec<Finding> {
        let finding = |(copy, original): (String, String)| {
            let message = format!("this is a conflict copy of {original}");
            let help = "`loom weave` adds its lines to the original; after that, delete it";
            self.config.levels.finding(&copy, Rule::ConflictCopy.at(None, message, help))
        };
        self.ledger_copies().into_iter().filter_map(finding).collect()
    }
}
