//! The decision log, as CSV or as a Markdown table.

use loom_format::text::{label, markdown, visible};
use loom_format::{Ledger, Result, RowId};

use super::output::Output;

const COLUMNS: [&str; 16] = [
    "id",
    "stamped_at",
    "parties",
    "topic",
    "agreement",
    "mode",
    "ratified_by",
    "in_force",
    "supersedes",
    "conditions",
    "revokes",
    "reason",
    "source_ref",
    "effective_at",
    "signed_by",
    "proof",
];

fn cells(ledger: &Ledger, place: RowId) -> [String; 16] {
    let (row, terms) = (&ledger[place], &ledger[place].terms);
    let text = |text: &Option<String>| text.clone().unwrap_or_default();
    [
        row.id.to_string(),
        row.stamped_at.clone(),
        terms.parties.join(" "),
        terms.topic.clone(),
        terms.agreement.clone(),
        terms.mode.as_str().to_owned(),
        row.ratified_by().to_owned(),
        ledger.is_in_force(place).to_string(),
        terms.superseded.join(" "),
        text(&row.conditions),
        row.revokes.as_deref().unwrap_or_default().to_owned(),
        text(&row.reason),
        row.source_ref.to_string(),
        text(&row.effective_at),
        loom_format::Code::join(&row.signed_by, " "),
        row.proof.map(label).unwrap_or_default(),
    ]
}

pub(super) fn csv(ledger: &Ledger, places: &[RowId], out: &mut Output) -> Result<()> {
    // A spreadsheet runs a cell that starts like a formula; after an apostrophe it is text.
    let inert = |cell: String| {
        let cell = cell.lines().map(visible).collect::<Vec<_>>().join("\n");
        if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
    };
    let rows = places.iter().map(|&place| cells(ledger, place).map(inert));
    for row in std::iter::once(COLUMNS.map(str::to_owned)).chain(rows) {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(row).map_err(std::io::Error::from)?;
        let record = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
        out.line(String::from_utf8_lossy(&record).trim_end_matches('\n'))?;
    }
    Ok(())
}

pub(super) fn table(ledger: &Ledger, places: &[RowId], out: &mut Output) -> Result<()> {
    writeln!(out, "| {} |\n{}|", COLUMNS.join(" | "), "|---".repeat(COLUMNS.len()))?;
    let inert = |cell: String| cell.lines().map(markdown).collect::<Vec<_>>().join("<br>");
    let mut rows = places.iter().map(|&place| cells(ledger, place).map(inert));
    rows.try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))
}
