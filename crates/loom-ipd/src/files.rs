//! The names of a report's files.

use super::interpretation::Interpretation;
use super::task::Task;
use super::{markdown, plot, timestamp};

pub const MARKDOWN: &str = "example_interpretation_output.md";
pub const PLOT: &str = "plot.svg";
const LONGER: &str = "interpretation_output_";

/// Whether a pass could have given a file this name.
pub fn is_report_file(name: &str) -> bool {
    let fits = |start, end| name.starts_with(start) && name.ends_with(end);
    !name.contains('/') && (name == MARKDOWN || fits(LONGER, ".md") || fits("plot", ".svg"))
}

/// The name and text of the report for people, then of a plot for each stream that was read.
pub(super) fn render(result: &Interpretation) -> Vec<(String, String)> {
    let results = result.substrates.as_deref().unwrap_or(std::slice::from_ref(result));
    let plots = results.iter().zip(1..).filter_map(|(it, number)| {
        let name = if number == 1 { PLOT.to_owned() } else { format!("plot-{number}.svg") };
        let title = match it.substrate().filter(|_| result.substrates.is_some()) {
            Some(substrate) => format!("{}: {substrate}", it.signal),
            None => it.signal.clone(),
        };
        Some((name, plot::svg(&title, it.samples.as_ref()?, &it.findings)))
    });
    [(markdown_name(result), markdown::render(result))].into_iter().chain(plots).collect()
}

fn markdown_name(result: &Interpretation) -> String {
    let names: Vec<_> =
        result.substrates.iter().flatten().filter_map(|it| it.substrate()).collect();
    if result.task != Task::MultiSubstrate || names.is_empty() {
        return MARKDOWN.to_owned();
    }
    let names = names.join("-").replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let names = &names[..names.floor_char_boundary(160)];
    format!("{LONGER}{names}_{}.md", timestamp::compact(&result.timestamp))
}
