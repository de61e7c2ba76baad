//! The result of a pass as the files that are stored.

use super::file_names::{MARKDOWN, SUBSTRATES_PREFIX, plot_name};
use super::inputs::Inputs;
use super::interpretation::{Interpretation, Status};
use super::task::Task;
use super::{listing, markdown, pass, plot, timestamp};

pub struct Report {
    pub status: Status,
    /// The text of `interpretation.json`.
    pub json: String,
    /// The name and text of each other file: the report for people, then the plots.
    pub files: Vec<(String, String)>,
    /// One line: what was found, or what the halt asks for.
    pub summary: String,
}

impl Report {
    pub fn markdown(&self) -> &str {
        &self.files[0].1
    }
}

/// Makes the pass that the inputs ask for.
pub fn run(inputs: &Inputs) -> Report {
    let mut result = pass::make(inputs);
    let files = render(&result);
    listing::finish(&mut result, 1);
    result.files = files.iter().map(|(name, _)| name.clone()).collect();
    Report { status: result.status, json: result.to_json(), files, summary: result.summary }
}

/// The name and text of the report for people, then of a plot for each stream that was read.
fn render(result: &Interpretation) -> Vec<(String, String)> {
    let results = result.members().unwrap_or(std::slice::from_ref(result));
    let plots = results.iter().zip(1..).filter_map(|(it, number)| {
        let title = match result.members() {
            Some(_) => format!("{}: {}", it.signal, result.name_of(it)),
            None => it.signal.clone(),
        };
        Some((
            plot_name(number),
            plot::svg(&title, it.samples.as_ref()?, it.axis.as_ref(), &it.findings),
        ))
    });
    [(markdown_name(result), markdown::render(result))].into_iter().chain(plots).collect()
}

fn markdown_name(result: &Interpretation) -> String {
    let members = result.substrates.iter().flatten();
    let names: Vec<_> = members.filter_map(Interpretation::substrate).collect();
    if result.task != Task::MultiSubstrate || names.is_empty() {
        return MARKDOWN.to_owned();
    }
    let names = names.join("-").replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let names = &names[..names.floor_char_boundary(160)];
    format!("{SUBSTRATES_PREFIX}{names}_{}.md", timestamp::compact(&result.timestamp))
}
