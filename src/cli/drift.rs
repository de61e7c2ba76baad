//! `drift setup`, `compare` and `report`.

use std::collections::BTreeMap;
use std::path::Path;

use loom_app::Root;
use loom_app::drift::{self, Pair, Wishes};
use loom_format::Result;
use loom_format::measure::{Band, Branch, Route};
use loom_format::text::{count, label};
use loom_judge::drift::WITHOUT_MODELS;

use super::args::drift::{Compare, Drift, Setup};
use super::output::{BAD, BOLD, DUE, Ending, GOOD, Output, Styled};

pub(super) fn drift(
    given: Option<&Path>,
    signers: Option<&Path>,
    command: Drift,
    out: &mut Output,
) -> Result<()> {
    let root = || Root::find(given, signers);
    let if_any = || (given.is_some() || Root::folder(None).is_ok()).then(root).transpose();
    match command {
        Drift::Setup(args) => set_up(if_any()?, args, out),
        Drift::Compare(args) => compare(if_any()?, args, out),
        Drift::Report { since } => report(&root()?, since.as_deref(), out),
    }
}

fn set_up(root: Option<Root>, args: Setup, out: &mut Output) -> Result<()> {
    let Setup { from, embedding, nli } = args;
    let wishes = Wishes { embedding, nli, from: from.as_deref(), is_quiet: out.is_json };
    let done = drift::set_up(root, wishes)?;
    out.json(&done)?;
    out.field("", "embedding: ", &done.models.embedding)?;
    out.field("", "nli:       ", &done.models.nli)?;
    let in_force = count(done.keystones, "keystone");
    let what = match done.enabled {
        true => &format!("the guard reads meaning from now on, against {in_force} in force."),
        false => "the models are fetched; run this in a root to turn them on there.",
    };
    out.end(Ending::Done, what)
}

/// What the guard does with a joint on this route.
pub(super) fn in_words(route: Route) -> &'static str {
    match route {
        Route::Decide => "its parties may ratify it",
        Route::Test => "it needs a stated reason",
        Route::Hold => "it goes to the Captain",
        Route::FailSafe => "it waits until it can be measured",
    }
}

fn compare(root: Option<Root>, args: Compare, out: &mut Output) -> Result<()> {
    let pair = Pair {
        sentences: [args.old, args.new],
        tools: [args.old_tools, args.new_tools],
        topic: args.topic.unwrap_or_default(),
        locale: args.locale,
        ..Pair::default()
    };
    let found = drift::compare(root, &[pair])?.remove(0);
    let note = found.nli.is_none().then_some(WITHOUT_MODELS);
    let mut keys = serde_json::json!(found);
    keys["note"] = note.into();
    out.json(&keys)?;
    let style = match found.route {
        Route::Decide => GOOD,
        Route::Test => DUE,
        Route::Hold | Route::FailSafe => BAD,
    };
    let (route, branch) = (label(found.route), label(found.branch));
    writeln!(
        out,
        "{}  {}  {}",
        Styled(style, &route),
        Styled(BOLD, &branch),
        in_words(found.route)
    )?;
    out.detail("why:          ", &found.reason)?;
    let shown = |delta: f64, band: Band| format!("{delta:.2} ({})", band.in_words());
    let sense =
        found.delta_embed.zip(found.bands.delta_embed).map(|(delta, band)| shown(delta, band));
    let nli = found.nli.map(|it| {
        format!(
            "entailment {:.2}, neutral {:.2}, contradiction {:.2}",
            it.entailment, it.neutral, it.contradiction
        )
    });
    out.detail("delta_p_norm: ", &shown(found.delta_p_norm, found.bands.delta_p_norm))?;
    out.detail("delta_embed:  ", &sense.unwrap_or_default())?;
    out.detail("delta_tools:  ", &shown(found.delta_tools, found.bands.delta_tools))?;
    out.detail("nli:          ", &nli.unwrap_or_default())?;
    out.detail("note:         ", note.unwrap_or_default())
}

fn report(root: &Root, since: Option<&str>, out: &mut Output) -> Result<()> {
    let report = drift::report(root, since)?;
    out.json(&report)?;
    let counts = &report.counts;
    let models = report.models.as_ref().map(|it| format!("{}, {}", it.embedding, it.nli));
    out.field("", "models:    ", &models.unwrap_or_default())?;
    out.field("", "note:      ", report.note.as_deref().unwrap_or_default())?;
    out.field("", "measured:  ", &count(counts.evaluations, "joint"))?;
    let (all, open) = (counts.drift_incidents_count, counts.drift_unresolved_count);
    out.field("", "incidents: ", &format!("{all}, of which {open} unresolved"))?;
    writeln!(out, "\n{}", Styled(BOLD, "branch          count"))?;
    for branch in Branch::ALL.map(label) {
        let routes = counts.branch_to_mrp_state_counts.get(&branch).into_iter().flatten();
        let routes = Vec::from_iter(routes.map(|(route, number)| format!("{route} {number}")));
        let total = counts.triad_branch_counts[&branch];
        let line = format!("{branch:<14}{total:>7}  {}", routes.join(", "));
        out.field("", "", line.trim_end())?;
    }
    writeln!(out, "\n{}", Styled(BOLD, "delta             low    med   high"))?;
    let row = |name: &str, tally: &BTreeMap<String, usize>| {
        format!("{name:<14}{:>7}{:>7}{:>7}", tally["low"], tally["med"], tally["high"])
    };
    out.line(row("delta_p_norm", &counts.bands.delta_p_norm_band_counts))?;
    out.line(row("delta_embed", &counts.bands.delta_embed_band_counts))?;
    out.line(row("delta_tools", &counts.bands.delta_tools_band_counts))
}
