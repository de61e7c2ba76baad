//! The rules by which two clones' records become one.

use foldhash::HashSet;
use loom_format::keystone::ledger_text;
use loom_format::text::{clip, is_skipped};
use loom_format::trust::charter::Charter;
use loom_format::{Ledger, Receipt, Row, path};
use serde_json::Value;

use super::commit;
use crate::config::Config;

/// Whether a file of this path goes from clone to clone. Caches, git's own files and editors'
/// leavings do not.
pub fn is_carried(path: &str) -> bool {
    let is_unfit = |part: &str| {
        ["", ".", "..", ".git", ".loom"].iter().any(|it| it.eq_ignore_ascii_case(part))
            || part.len() > 255
    };
    let name = path::name(path);
    let is_kept = name == ".gitkeep" || name.to_ascii_uppercase().starts_with("README");
    !path.split('/').any(is_unfit)
        && path.len() < 2048
        && path::evicted(name).is_none()
        && (is_kept || !path::is_passed_over(name))
}

/// Whether loom makes this file, so that any clone's version of it will do.
pub fn is_derived(path: &str) -> bool {
    let name = path::name(path);
    name.starts_with("AXM-INBOX-")
        || [".gitattributes", ".gitignore", ".gitkeep", ".loom-record"].contains(&name)
        || path.split('/').any(|part| part == path::INTERPRETATIONS)
}

fn whole_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_torn = |line: &str| {
        !line.ends_with('\n')
            && line.starts_with('{')
            && serde_json::from_str::<Value>(line).is_err()
    };
    let lines = text.split_inclusive('\n').filter(move |it| !is_torn(it));
    lines.map(|line| line.trim().trim_start_matches('\u{feff}')).filter(|it| !is_skipped(it))
}

/// The lines of theirs and then of ours, each once, without those that either has taken out of the
/// base. What the remote has stays in its order, so its history only grows.
pub fn lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> String {
    let texts = [base, ours, theirs].map(ledger_text);
    let [base, ours, theirs] = texts.each_ref().map(|it| HashSet::from_iter(whole_lines(it)));
    let is_kept =
        |line: &&str| !base.contains(line) || (ours.contains(line) && theirs.contains(line));
    let mut seen = HashSet::default();
    let all = whole_lines(&texts[2]).chain(whole_lines(&texts[1])).filter(is_kept);
    all.filter(|it| seen.insert(*it)).flat_map(|line| [line, "\n"]).collect()
}

/// The files of a record that only gain lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineFile {
    Rows,
    Stops,
    Receipts,
    Charter,
}

/// If `new` has lost lines of `old` that count: its text with those put back in place of any edited
/// copies, and what was lost.
pub fn mended(kind: LineFile, config: &Config, old: &[u8], new: &[u8]) -> Option<(String, String)> {
    if kind != LineFile::Charter && new.starts_with(old) {
        return None;
    }
    let texts = [old, new].map(ledger_text);
    let kept = HashSet::from_iter(whole_lines(&texts[1]));
    let removed = Vec::from_iter(whole_lines(&texts[0]).filter(|it| !kept.contains(it)));
    let is_intact = |line: &&str| Receipt::parse(line).is_some_and(|it| it.is_intact(line));
    let (lost, reason): (Vec<String>, _) = match kind {
        LineFile::Charter => return mended_charter(config, &removed, &texts),
        _ if removed.is_empty() => return None,
        LineFile::Rows => {
            let rows = commit::rows_lost(&Ledger::parse(old, &config.trust), old, new);
            let said = clip(&rows.first()?.terms.agreement, 200);
            let reason = format!("the row {} was removed or changed: \"{said}\"", rows[0].id);
            (rows.iter().map(|it| it.json.to_string()).collect(), reason)
        }
        LineFile::Stops => {
            let [old, new] = [old, new].map(|it| Ledger::parse(b"", &config.trust).with_stops(it));
            let stops = commit::stops_lost(&old, &new);
            let reason =
                format!("the record of {} was removed or changed", clip(&stops.first()?.file, 255));
            (stops.iter().map(|it| it.line()).collect(), reason)
        }
        LineFile::Receipts => {
            let lost = Vec::from_iter(removed.iter().copied().filter(is_intact).map(String::from));
            lost.first()?;
            (lost, "a receipt was removed or changed".into())
        }
    };
    let key = |line: &str| {
        let value: Value = serde_json::from_str(line).unwrap_or_default();
        ["id", "receipt_id"].map(|key| value[key].to_string())
    };
    let (keys, before) = (
        HashSet::from_iter(lost.iter().map(|it| key(it))),
        HashSet::from_iter(whole_lines(&texts[0])),
    );
    let is_sound = |line: &str| Row::parse(line).is_ok() || is_intact(&line);
    let is_edit = |line: &&str| {
        kind != LineFile::Stops
            && keys.contains(&key(line))
            && !(before.contains(line) && is_sound(line))
    };
    let mut seen = HashSet::default();
    let all =
        whole_lines(&texts[1]).filter(|it| !is_edit(it)).chain(lost.iter().map(String::as_str));
    Some((all.filter(|it| seen.insert(*it)).flat_map(|line| [line, "\n"]).collect(), reason))
}

/// Only the versions that follow from this account's charter may come or stay.
fn mended_charter(
    config: &Config,
    removed: &[&str],
    [old, new]: &[String; 2],
) -> Option<(String, String)> {
    let known = config.charter.text();
    let found = Charter::read(known.as_bytes(), new.as_bytes());
    let reason = match (found.mismatch, found.violations.is_empty()) {
        (Some(cause), _) => cause,
        (None, false) => "it has a version that the Captain has not signed",
        _ if removed.iter().any(|it| known.lines().any(|line| line == *it)) => {
            "a version was removed"
        }
        _ => return None,
    };
    let known = if known.is_empty() { old } else { &known };
    Some((
        Charter::read(known.as_bytes(), format!("{old}\n{new}").as_bytes()).text(),
        reason.into(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_keep_what_either_side_added_and_lose_what_either_removed() {
        let merged = lines(b"a\nb\nc\n", b"a\r\nc\nours\nboth\n{\"torn", b"b\nc\nboth\ntheirs");
        assert_eq!(merged, "c\nboth\ntheirs\nours\n");
    }

    #[test]
    fn caches_and_leavings_are_not_carried() {
        for path in [
            "coord/A/x.md",
            "coord/README.md",
            "coord/A/.gitkeep",
            "coord/_interpretations/x/r.json",
        ] {
            assert!(is_carried(path), "{path}");
        }
        for path in [
            ".loom/x.bin",
            "a/.GIT/config",
            "../x",
            "coord/x.md.tmp",
            "coord/.x.md.icloud",
            ".gitattributes",
            "coord/Icon\r",
            "",
        ] {
            assert!(!is_carried(path), "{path}");
        }
    }
}
