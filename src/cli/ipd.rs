//! `ipd run`, `ipd new`, `ipd audit` and `ipd schema`.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use loom_app as app;
use loom_app::ipd::run::{self, Order};
use loom_format::Result;
use loom_ipd::{self as ipd, Audit};

use super::args::ipd::{Document, Ipd, Run};
use super::output::{BAD, GOOD, Output, PLAIN, Styled};
use super::status::Status;

pub(super) fn ipd(root: Option<&Path>, command: Ipd, out: &mut Output) -> Result<()> {
    match command {
        Ipd::Run(args) => pass(root, &args, out),
        Ipd::Apart => app::ipd::apart::serve(),
        Ipd::New { file } => new(file.as_deref(), out),
        Ipd::Audit { paths } => audit(&app::ipd::audit::audit(root, &paths)?, out),
        Ipd::Schema { of } => {
            let schema = match of {
                Document::Signal => ipd::signal_schema(),
                Document::Interpretation => ipd::report_schema(),
            };
            out.json(&schema)?;
            writeln!(out, "{schema:#}")
        }
    }
}

fn new(file: Option<&Path>, out: &mut Output) -> Result<()> {
    let Some(file) = file else {
        out.json(&ipd::template_tree())?;
        return out.line(ipd::template("signal.yaml").unwrap_or_default().trim_end());
    };
    app::ipd::new::write(file)?;
    let path = file.to_string_lossy();
    out.json(&serde_json::json!({"action": "written", "path": path}))?;
    out.remark(&format!("Answer the questions in {path}, then run `loom ipd run {path}`."))
}

fn audit(audits: &[Audit], out: &mut Output) -> Result<()> {
    if audits.is_empty() {
        return out.remark("No saved reports. `loom weave` and `loom ipd run --out` write them.");
    }
    if audits.iter().any(|audit| !audit.clear) {
        out.status = Status::ErrorsFound;
    }
    for audit in audits {
        out.json(audit)?;
        let verdict = if audit.clear { Styled(GOOD, "clear") } else { Styled(BAD, "flagged") };
        writeln!(out, "{verdict:<8} {}", Styled(PLAIN, &audit.report))?;
        for entry in &audit.entries {
            out.field("         ", &format!("{} {}: ", entry.signal, entry.rule), &entry.message)?;
        }
    }
    Ok(())
}

fn pass(root: Option<&Path>, args: &Run, out: &mut Output) -> Result<()> {
    let (file, envelope) = (&args.file, args.envelope.as_deref());
    let Run { task, pattern_limit, .. } = *args;
    let inputs = run::gather(&Order {
        file,
        root,
        task,
        envelope,
        pattern_limit,
        provisions: args.provisions(),
    })?;
    let report = with_progress(|| inputs.progress(), || ipd::run(&inputs));
    if report.status != ipd::Status::Complete {
        out.status = Status::ErrorsFound;
    }
    if let Some(folder) = &args.out {
        run::save(&report, folder)?;
    }
    if out.is_json {
        let tree: serde_json::Value =
            serde_json::from_str(&report.json).map_err(std::io::Error::from)?;
        return out.json(&tree);
    }
    report.markdown().lines().try_for_each(|line| out.line(Styled(PLAIN, line)))
}

/// Does `work`, with a bar on standard error if that is a terminal and the work lasts.
pub(super) fn with_progress<T>(fraction: impl Fn() -> f64 + Send, work: impl FnOnce() -> T) -> T {
    const PATIENCE: Duration = Duration::from_millis(500);
    const STEPS: u64 = 1000;
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let outlasts = |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
            if !outlasts(PATIENCE) {
                return;
            }
            let style = ProgressStyle::with_template("interpreting {bar:30} {percent}% {elapsed}");
            let bar = ProgressBar::new(STEPS).with_style(style.expect("a fixed template"));
            while outlasts(PATIENCE / 5) {
                bar.set_position((fraction() * STEPS as f64) as u64);
            }
            bar.finish_and_clear();
        });
        work()
    })
}
