//! What each agent has been shown. A mark that is lost, or cannot be written, only shows something again.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use foldhash::HashSet;
use loom_format::Code;
use loom_format::text::decode_lossy;
use loom_views::news::Mark;

use super::disk::CACHE;
use super::root::Root;

fn path(agent: Code) -> String {
    format!("{CACHE}/read/{agent}")
}

/// With those of the agents whose places it has taken.
pub(crate) fn of(root: &Root, agent: Code) -> HashSet<Mark> {
    let retired = &root.config.retired;
    let former = retired.0.keys().copied().filter(|&it| retired.acts_for(agent, it));
    let mut marks = HashSet::default();
    for bytes in former.chain([agent]).filter_map(|it| root.read(&path(it), u64::MAX).ok()) {
        marks.extend(
            decode_lossy(&bytes).lines().filter_map(|it| Mark::from_str_radix(it, 16).ok()),
        );
    }
    marks
}

/// Someone who only looks at the mail of an agent that has a key must not hide it from that agent.
pub(crate) fn add(root: &Root, agent: Code, marks: &[Mark]) {
    if marks.is_empty() || (root.config.trust.has_key(agent) && root.bound != Some(agent)) {
        return;
    }
    let (path, text) =
        (path(agent), String::from_iter(marks.iter().map(|it| format!("{it:016x}\n"))));
    if root.has_file(&path) {
        let file = std::fs::OpenOptions::new()
            .append(true)
            .custom_flags(libc::O_NOFOLLOW)
            .open(root.at(&path));
        _ = file.and_then(|mut it| it.write_all(text.as_bytes()));
    } else {
        root.keep(&path, text.as_bytes());
    }
}
