//! `import`.

use loom_app::Root;
use loom_app::captain::importing;
use loom_format::Result;
use loom_format::text::count;
use loom_judge::import::Action;

use super::args::code as args;
use super::keys::captains_key;
use super::output::{BAD, BOLD, DIM, DUE, Ending, GOOD, Output, PLAIN, Styled};

pub(super) fn import(root: &Root, args: &args::Import, out: &mut Output) -> Result<()> {
    let key = captains_key(root, args.key.path.as_ref());
    let entries = importing::import(root, &args.dir, key.as_deref(), args.dry_run)?;
    for entry in &entries {
        out.stored_json(entry)?;
        let (style, action) = match entry.action {
            Action::Known if entry.reason.is_none() => continue,
            Action::Known => (DUE, "changed"),
            Action::Imported if entry.in_force => (GOOD, "accepted"),
            Action::Imported => (DIM, "superseded"),
            Action::Revoked => (BAD, "revoked"),
            Action::Left => (DUE, "left"),
        };
        let about = entry.date.iter().map(String::as_str).chain(entry.id.as_deref());
        let about = String::from_iter(about.flat_map(|it| ["  ", it]));
        let reason = entry.reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        writeln!(
            out,
            "{:<10} {}{}{}",
            Styled(style, action),
            Styled(BOLD, &entry.file),
            Styled(DIM, &about),
            Styled(PLAIN, &reason)
        )?;
    }
    let number = |action| entries.iter().filter(|it| it.action == action).count();
    let (new, known, left) =
        (count(number(Action::Imported), "record"), number(Action::Known), number(Action::Left));
    let verb = if args.dry_run { "would be imported" } else { "imported" };
    out.end(Ending::Done, &format!("{new} {verb}, {known} there already, {left} left."))
}
