//! `query` and `baselines`.

use std::io::Write;

use loom_app::Scope;
use loom_app::query::{self, Filter};
use loom_app::store::{LedgerFile, Root};
use loom_format::artifact::when::When;
use loom_format::keystone::Standing;
use loom_format::{Code, Ledger, Result, RowId, path};

use super::args::{self, Export};
use super::export;
use super::output::{BAD, BOLD, DIM, DUE, GOOD, Output, PLAIN, Styled};

const NONE_YET: &str = "No keystones yet. One is recorded when `loom weave` or `loom watch` meets a sound joint; `loom open` shows what is under way.";

/// A word on standard error if some of the ledger's lines are left out.
fn warn_of_violations(root: &Root, ledger: &Ledger) {
    if let Some(text) = query::ledger_warning(&root.config, ledger) {
        let _ =
            writeln!(anstream::stderr(), "{}: {}", Styled(DUE, "warning"), Styled(PLAIN, &text));
    }
}

pub(super) fn query(root: &Root, args: args::Query, out: &mut Output) -> Result<()> {
    let zone = root.config.zone;
    out.is_json |= args.format == Export::Json;
    let stated = |when: Option<When>| when.map(|it| it.seen_from(loom_app::now(), zone));
    let filter = Filter {
        text: (!args.text.is_empty()).then(|| args.text.join(" ")),
        is_regex: args.regex,
        parties: args.party,
        topic: args.topic,
        mode: args.mode,
        is_sealed: args.ratified_by,
        since: stated(args.since),
        until: stated(args.until),
        in_force: args.in_force,
        id: args.id,
        as_of: stated(args.as_of),
    };
    let (read, all) = filter.read(root)?;
    warn_of_violations(root, &read);
    let ledger = &read.into_history();
    let mut places = filter.run(ledger, &root.config)?;
    let matches = places.len();
    if args.reverse {
        places.reverse();
    }
    places.truncate(args.limit.unwrap_or(usize::MAX));
    if args.count {
        out.json(&serde_json::json!({"count": places.len()}))?;
        return out.line(places.len());
    }
    match args.format {
        _ if out.is_json => {
            places.iter().try_for_each(|&place| out.stored_json(&ledger.keys(place)))?
        }
        Export::Csv => export::csv(ledger, &places, out)?,
        Export::Markdown => export::table(ledger, &places, out)?,
        _ => places.iter().try_for_each(|&place| show(ledger, place, "", false, out))?,
    }
    match (all, matches) {
        (0, _) => out.remark(NONE_YET),
        (_, 0) => out.remark("No keystone matches. Drop a filter; `loom query` shows them all."),
        _ => Ok(()),
    }
}

pub(super) fn baselines(root: &Root, args: &args::Baselines, out: &mut Output) -> Result<()> {
    let ledger = LedgerFile::read(root)?.ledger;
    warn_of_violations(root, &ledger);
    let name = args.folder.as_ref().and_then(|it| it.file_name()?.to_str());
    let mut named = name.and_then(Code::of_folder);
    named.iter_mut().for_each(|codes| codes.sort_unstable());
    // A pair's folder may have been pruned or archived, and its name still says whose it was.
    let scope = match Scope::of(root, args.folder.as_slice()) {
        Err(_) if named.is_some() => None,
        scope => Some(scope?),
    };
    let is_asked = |&place: &RowId| {
        let row = &ledger[place];
        let folder = path::folder(&row.source_ref);
        scope.as_ref().is_some_and(|it| it.contains(folder))
            || named.as_ref() == Some(&row.terms.codes())
    };
    let in_force = ledger
        .all()
        .filter(is_asked)
        .filter(|&place| ledger.is_in_force(place) && !ledger[place].is_permit());
    let pairs = ledger.pairs(in_force, root.config.zone);
    for pair in &pairs {
        out.line(Styled(BOLD, &Code::join(&pair.codes, "-")))?;
        for &place in pair.in_force.iter().take(if args.latest { 1 } else { usize::MAX }) {
            if out.is_json {
                let mut row = ledger.keys(place);
                row.insert("baseline".into(), (place == pair.baseline).into());
                out.stored_json(&row)?;
            } else {
                show(&ledger, place, "  ", place == pair.baseline, out)?;
            }
        }
    }
    match (ledger.len(), pairs.len()) {
        (0, _) => out.remark(NONE_YET),
        (_, 0) => out.remark("Nothing is in force here. `loom query` shows the whole history."),
        _ => Ok(()),
    }
}

/// What a keystone binds beyond its sentence, with labels of at least this width.
pub(super) fn show_bounds(
    scope: &loom_format::artifact::scope::Scope,
    indent: &str,
    out: &mut Output,
) -> Result<()> {
    let documents = scope
        .documents
        .iter()
        .map(|it| format!("{} (`loom read {}`)", it.name, it.sha256.get(..12).unwrap_or_default()));
    let permits = scope.permits.iter().map(|it| it.path.clone()).collect();
    let lists = [
        ("document: ", documents.collect()),
        (if scope.lock { "locks: " } else { "paths: " }, scope.paths.clone()),
        ("forbids: ", scope.forbid.clone()),
        ("permits: ", permits),
    ];
    lists.iter().try_for_each(|(label, all)| out.field(indent, label, &all.join("\n")))
}

fn show(
    ledger: &Ledger,
    place: RowId,
    indent: &str,
    is_baseline: bool,
    out: &mut Output,
) -> Result<()> {
    let row = &ledger[place];
    let (style, standing) = match ledger.standing(place) {
        Standing::Unverified => (BAD, "its seal does not count".to_owned()),
        Standing::Revocation(revoked) => (BAD, format!("revokes {revoked}")),
        Standing::Revoked => (BAD, "revoked".to_owned()),
        Standing::Contested => (DUE, "awaits the Captain".to_owned()),
        Standing::Superseded(next) => (DIM, format!("superseded by {next}")),
        Standing::InForce => (GOOD, if is_baseline { "baseline" } else { "in force" }.to_owned()),
    };
    let title = format!("{} on {}", Code::list(&row.terms.codes(), "-"), row.terms.topic);
    let (id, title) = (Styled(BOLD, &row.id), Styled(PLAIN, &title));
    writeln!(out, "{indent}{id}  {title}  {}", Styled(style, &standing))?;
    let indent = format!("{indent}  ");
    out.field(&indent, "", &row.terms.agreement)?;
    out.field(&indent, "tools: ", &row.scope.tools.join(", "))?;
    show_bounds(&row.scope, &indent, out)?;
    out.field(&indent, "conditions: ", row.conditions.as_deref().unwrap_or_default())?;
    out.field(&indent, "reason: ", row.reason.as_deref().unwrap_or_default())?;
    let facts = format!("{}, {}, {}", row.stamped_at, row.terms.mode.as_str(), row.standing_on());
    writeln!(out, "{indent}{}", Styled(DIM, &facts))
}
