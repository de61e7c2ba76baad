//! `digest`.

use loom_app::{Root, digest};
use loom_format::artifact::time;
use loom_format::text::{clip, tidy, visible};
use loom_format::{Code, Result, path};
use loom_views::digest::{Heading, Line};

use super::args::captain as args;
use super::output::{BOLD, DIM, Output, Styled};

/// A screen, less the first line, the last and the prompt.
const ROWS: usize = 21;
const COLUMNS: usize = 100;

fn title(heading: Heading) -> &'static str {
    match heading {
        Heading::Replaced => "Replaced by agents; `loom void ID` brings the old one back",
        Heading::New => "New",
        Heading::Revoked => "Revoked",
        Heading::Stalled => "Stalled; `loom inbox` has the details",
        Heading::Disputed => "Disputed",
        Heading::Pending => "Also in your inbox",
        Heading::Claimed => "Claimed",
    }
}

fn rows(line: &Line) -> Vec<String> {
    let name = line.id.as_deref().and_then(|it| it.rsplit('-').next()).unwrap_or_default();
    let (who, reason) =
        (clip(&Code::join(&line.agents, "-"), 24).into_owned(), line.reason.as_deref());
    let (head, said) =
        (format!("{name} {who}"), line.agreement.as_deref().unwrap_or(path::name(&line.path)));
    let old =
        Vec::from_iter(line.replaces.iter().filter_map(|it| it.agreement.as_deref())).join(" / ");
    match line.kind {
        Heading::Replaced => vec![
            format!("{head} was: {old}"),
            format!("  now: {said}"),
            format!("  why: {}", reason.unwrap_or("no reason was given")),
        ],
        Heading::Revoked | Heading::Stalled | Heading::Disputed | Heading::Claimed => {
            [format!("{head}: {said}")]
                .into_iter()
                .chain(reason.map(|it| format!("  why: {it}")))
                .collect()
        }
        Heading::New | Heading::Pending => {
            vec![format!("{head}{}: {said}", if line.sealed { ", sealed" } else { "" })]
        }
    }
}

/// How many lines of each section fit. They take turns, and what agents replaced takes two.
fn shares(sections: &[&[Line]]) -> Vec<usize> {
    let (mut shown, mut room) = (vec![0; sections.len()], ROWS - sections.len());
    let again = sections.first().filter(|it| it[0].kind == Heading::Replaced).map(|_| 0);
    for at in (0..sections.len()).chain(again).cycle().take(ROWS * (sections.len() + 1)) {
        if let Some(left) =
            sections[at].get(shown[at]).and_then(|it| room.checked_sub(rows(it).len()))
        {
            (shown[at], room) = (shown[at] + 1, left);
        }
    }
    shown
}

pub(super) fn digest(
    root: &Root,
    args: &args::Digest,
    is_all: bool,
    out: &mut Output,
) -> Result<()> {
    let zone = root.config.zone;
    let digest =
        digest::digest(root, args.since.map(|it| it.seen_from(loom_app::now(), zone).start(zone)))?;
    digest.lines.iter().try_for_each(|it| out.json(it))?;
    let sections = Vec::from_iter(digest.lines.chunk_by(|one, other| one.kind == other.kind));
    let shown =
        if is_all { sections.iter().map(|it| it.len()).collect() } else { shares(&sections) };
    let nothing = if sections.is_empty() { ": nothing is new, and nothing is stalled" } else { "" };
    writeln!(out, "Since {}{nothing}", digest.since.format("%A %Y-%m-%d %H:%M"))?;
    for (section, &shown) in sections.iter().zip(&shown) {
        let number = if shown < section.len() {
            format!("({shown} of {})", section.len())
        } else {
            format!("({shown})")
        };
        writeln!(out, "{} {}", Styled(BOLD, title(section[0].kind)), Styled(DIM, &number))?;
        for row in section[..shown].iter().flat_map(rows) {
            let indent = if row.starts_with("  ") { "    " } else { "  " };
            let most = if is_all { usize::MAX } else { COLUMNS - 1 - indent.len() };
            out.field(indent, "", &clip(&visible(&tidy(&row)), most))?;
        }
    }
    if shown.iter().sum::<usize>() < digest.lines.len() {
        writeln!(
            out,
            "`loom digest --all --since {}` shows the rest.",
            time::format(digest.reaches_back_to)
        )?;
    }
    out.flush().map(|()| digest.confirm(root))
}
