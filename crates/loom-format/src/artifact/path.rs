//! Paths inside a root, as text with `/` between the parts. The root itself is the empty path.

/// The last part.
pub fn name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |at| &path[at + 1..])
}

/// All but the last part.
pub fn folder(path: &str) -> &str {
    &path[..memchr::memrchr(b'/', path.as_bytes()).unwrap_or(0)]
}

/// Whether `path` is `folder` or lies in it, at any depth.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `relative` as seen from `folder`, with `.` and `..` worked out. `None` if it leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '~']) || relative.contains(":/") {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether a path is in the Captain's lane: under `_captain/`, and not in the inbox there.
pub fn is_in_lane(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or_default();
    first.eq_ignore_ascii_case("_captain") && !is_within(path, "_captain/inbox")
}

/// The folder, beside a signal, that holds its reports.
pub const INTERPRETATIONS: &str = "_interpretations";

/// The name of the file that iCloud has evicted, if this is its placeholder.
pub fn evicted(name: &str) -> Option<&str> {
    name.strip_prefix('.')?
        .strip_suffix(".icloud")
        .filter(|own| !own.starts_with('.') && !is_passed_over(own))
}

/// In a folder, the envelope of each table that is dropped there without one.
pub const STANDING_ENVELOPE: &str = "_envelope.yaml";

/// Whether a file or folder of this name is passed over without a word.
pub fn is_passed_over(name: &str) -> bool {
    const ENDINGS: [&str; 5] = ["~", ".swp", ".tmp", ".part", ".crdownload"];
    const NAMES: [&str; 6] =
        [STANDING_ENVELOPE, "4913", "Thumbs.db", "desktop.ini", "Icon\r", INTERPRETATIONS];
    (name.starts_with('.') && evicted(name).is_none())
        || name.starts_with("README")
        || name.eq_ignore_ascii_case("readme.md")
        || (name.starts_with('#') && name.ends_with('#'))
        || (name.starts_with("sed") && name.len() == 9 && !name.contains('.'))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn has_conflict_mark(name: &str) -> bool {
    name.contains(".sync-conflict-")
        || (name.contains(' ') && name.to_lowercase().contains("conflicted copy"))
}

/// The name of which iCloud would call a copy this: `NAME.md` for `NAME 2.md`.
fn unnumbered(name: &str) -> Option<String> {
    let (stem, rest) = name.rsplit_once(' ')?;
    let extension = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    (extension.len() < rest.len() && (extension.is_empty() || extension.starts_with('.')))
        .then(|| [stem, extension].concat())
}

/// Whether a sync tool has made this name for its second version of a stamped file.
pub(super) fn is_conflict_copy(name: &str) -> bool {
    has_conflict_mark(name) || unnumbered(name).is_some_and(|it| super::Stamp::parse(&it).is_ok())
}

/// The same for one file of any name.
pub fn is_copy_of(name: &str, original: &str) -> bool {
    let (stem, extension) = original.rsplit_once('.').unwrap_or((original, ""));
    let is_marked = name.starts_with(stem) && name.ends_with(extension) && has_conflict_mark(name);
    is_marked || unnumbered(name).is_some_and(|it| it == original)
}

/// Where a stamped file goes whose path another has: a folder beside it, named for a hash of its own.
pub fn aside(path: &str, hash: &str) -> String {
    format!("{}/namesake-{}/{}", folder(path), &hash[..8], name(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_stays_inside() {
        assert_eq!(join("coord/A", "../B/./x.md").as_deref(), Some("coord/B/x.md"));
        for outside in ["../../../x", "/etc/passwd", "~/x", "C:/x", "https://example.com/x"] {
            assert_eq!(join("coord/A", outside), None, "{outside}");
        }
    }

    #[test]
    fn the_lane_is_all_of_captain_but_the_inbox() {
        assert!(is_in_lane("_captain/plans.md") && is_in_lane("_captain/inbox2/x"));
        assert!(!is_in_lane("_captain/inbox/x") && !is_in_lane("_captains/x"));
    }
}
