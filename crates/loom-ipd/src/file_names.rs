//! The names of a report's files.

pub const MARKDOWN: &str = "example_interpretation_output.md";
pub const PLOT: &str = "plot.svg";
/// How the name of T-09's report for people begins.
pub(super) const SUBSTRATES_PREFIX: &str = "interpretation_output_";

/// Whether a pass could have given a file this name.
pub fn is_report_file(name: &str) -> bool {
    let fits = |start, end| name.starts_with(start) && name.ends_with(end);
    !name.contains('/')
        && (name == MARKDOWN || fits(SUBSTRATES_PREFIX, ".md") || fits("plot", ".svg"))
}

/// Of the stream with this number, counted from 1.
pub(super) fn plot_name(number: usize) -> String {
    if number == 1 { PLOT.to_owned() } else { format!("plot-{number}.svg") }
}
