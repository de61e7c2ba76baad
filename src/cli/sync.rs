//! `sync` and `root`.

use std::path::Path;

use loom_app::Root;
use loom_app::store::git::Repository;
use loom_app::store::record::Record;
use loom_app::sync::{self, Options};
use loom_format::Result;
use loom_format::text::count;
use serde_json::json;

use super::output::{BAD, BOLD, Ending, Output, PLAIN, Styled};
use super::status::Status;
use super::{paths, weaving};

pub(super) fn root(root: &Root, out: &mut Output) -> Result<()> {
    let kind = match (Record::at(&root.folder), Repository::around(&root.folder)) {
        (Some(_), _) => "own-branch",
        (None, Some(_)) => "in-tree",
        (None, None) => "folder",
    };
    let path = root.folder.to_string_lossy();
    out.json(&json!({"path": path, "kind": kind}))?;
    out.line(Styled(PLAIN, &path))
}

pub(super) fn sync(
    given: Option<&Path>,
    signers: Option<&Path>,
    remote: Option<String>,
    out: &mut Output,
) -> Result<()> {
    let options = Options { remote, ..Options::default() };
    let record = sync::record(given, &options)?;
    paths::work_on(&record.folder);
    let (report, outcome) = sync::sync(&record, signers, &options);
    report.effects.iter().try_for_each(|effect| weaving::show_effect(effect, false, out))?;
    for refusal in &report.refusals {
        out.status = Status::ErrorsFound;
        let action = if refusal.is_incoming { "not-taken" } else { "not-sent" };
        out.json(&json!({"action": action, "path": refusal.path, "reason": refusal.reason, "help": refusal.help}))?;
        writeln!(
            out,
            "{} {}",
            Styled(BAD, &action.replace('-', " ")),
            Styled(BOLD, &paths::shown(&refusal.path))
        )?;
        out.detail("why:  ", &refusal.reason)?;
        out.detail("help: ", refusal.help)?;
    }
    outcome?;
    let (committed, taken) = (report.committed, report.taken);
    out.json(&json!({"action": "synced", "remote": report.remote, "committed": committed, "taken": taken, "pushed": report.is_pushed}))?;
    let committed = count(committed, "change");
    match report.remote {
        None => {
            out.end(Ending::Done, &format!("{committed} committed. There is no remote to send to."))
        }
        Some(remote) if taken == 0 && !report.is_pushed => {
            out.reassure(&format!("Up to date with {remote}."))
        }
        Some(remote) => out.end(
            Ending::Done,
            &format!("in step with {remote}; {committed} committed, {taken} taken."),
        ),
    }
}
