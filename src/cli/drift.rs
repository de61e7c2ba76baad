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
use super::output::{BAD, BOLD, DUE, GOOD, Output, Styled, Verdict};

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
    let done = drift::set_up(
        root,
        Wishes { embedding, nli, from: from.as_deref(), is_quiet: out.is_json },
    )?;
    if out.is_json {
        return out.json(&done);
    }
    out.field("", "embedding: ", &done.models.embedding)?;
    out.field("", "nli:       ", &done.models.nli)?;
    let what = match done.enabled {
        true => format!(
            "the guard reads meaning from now on, against {} in force.",
            count(done.keystones, "keystone")
        ),
        false => "the models are fetched; run this in a root to turn them on there.".to_owned(),
    };
    out.verdict(Verdict::Done, &what)
}

fn compare(root: Option<Root>, args: Compare, out: &mut Output) -> Result<()> {
    let pair = Pair {
        sentences: [args.old, args.new],
        tools: [args.old_tools, args.new_tools],
        topic: args.topic.unwrap_or_default(),
        locale: args.locale,
    };
    let found = drift::compare(root, &pair)?;
    let note = found.nli.is_none().then_some(WITHOUT_MODELS);
    if out.is_json {
        let mut keys = serde_json::json!(found);
        keys["note"] = note.into();
        return out.json(&keys);
    }
    let style = match found.route {
        Route::Decide => GOOD,
        Route::Test => DUE,
        Route::Hold | Route::FailSafe => BAD,
    };
    out.line(format_args!(
        "{}  {}",
        Styled(style, &label(found.route)),
        Styled(BOLD, &label(found.branch))
    ))?;
    out.field("  ", "why:          ", &found.reason)?;
    let shown = |delta: f64, band: Band| format!("{delta:.2} ({})", band.in_words());
    let sense =
        found.delta_embed.zip(found.bands.delta_embed).map(|(delta, band)| shown(delta, band));
    let nli = found.nli.map(|it| {
        format!(
            "entailment {:.2}, neutral {:.2}, contradiction {:.2}",
            it.entailment, it.neutral, it.contradiction
        )
    });
    out.field("  ", "delta_p_norm: ", &shown(found.delta_p_norm, found.bands.delta_p_norm))?;
    out.field("  ", "delta_embed:  ", &sense.unwrap_or_default())?;
    out.field("  ", "delta_tools:  ", &shown(found.delta_tools, found.bands.delta_tools))?;
    out.field("  ", "nli:          ", &nli.unwrap_or_default())?;
    out.field("  ", "note:         ", note.unwrap_or_default())
}

fn report(root: &Root, since: Option<&str>, out: &mut Output) -> Result<()> {
    let report = drift::report(root, since)?;
    if out.is_json {
        return out.json(&report);
    }
    let counts = &report.counts;
    let models = report.models.as_ref().map(|it| format!("{}, {}", it.embedding, it.nli));
    out.field("", "models:    ", &models.unwrap_or_default())?;
    out.field("", "note:      ", report.note.as_deref().unwrap_or_default())?;
    out.field("", "measured:  ", &count(counts.evaluations, "joint"))?;
    let (all, open) = (counts.drift_incidents_count, counts.drift_unresolved_count);
    out.field("", "incidents: ", &format!("{all}, of which {open} unresolved"))?;
    out.line(format_args!("\n{}", Styled(BOLD, "branch          count")))?;
    for branch in Branch::ALL.map(label) {
        let routes = counts.branch_to_mrp_state_counts.get(&branch).into_iter().flatten();
        let routes: Vec<String> =
            routes.map(|(route, number)| format!("{route} {number}")).collect();
        let line = format!(
            "{branch:<14}{:>7}  {}",
            counts.triad_branch_counts[&branch],
            routes.join(", ")
        );
        out.field("", "", line.trim_end())?;
    }
    out.line(format_args!("\n{}", Styled(BOLD, "delta             low    med   high")))?;
    let row = |name: &str, tally: &BTreeMap<String, usize>| {
        format!("{name:<14}{:>7}{:>7}{:>7}", tally["low"], tally["med"], tally["high"])
    };
    out.line(row("delta_p_norm", &counts.bands.delta_p_norm_band_counts))?;
    out.line(row("delta_embed", &counts.bands.delta_embed_band_counts))?;
    out.line(row("delta_tools", &counts.bands.delta_tools_band_counts))
}
