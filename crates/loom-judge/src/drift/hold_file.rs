//! The files that the guard writes: its hold, and its note about a model that cannot be run.
//!
//! Clones that write the same one must not conflict, so they hold bands and no figures, whose last
//! digits differ between processors, and nothing about the machine.

use loom_format::artifact::FAILSAFE_ENDING;
use loom_format::artifact::stamp::short_slug;
use loom_format::measure::Measure;
use loom_format::text::{label, markdown, quoted};
use loom_format::{Digest, Row, Terms};

/// Clones that know other keystones may give other reasons, so the name has a hash of the text.
pub fn hold_name(terms: &Terms, text: &str) -> String {
    format!("{}-{}.md", hold_start(terms), &Digest::of(text)[..6])
}

/// How the name of each hold on these terms starts.
pub fn hold_start(terms: &Terms) -> String {
    let stamp = terms.stamp();
    let (slug, hex) = (short_slug(&stamp.slug), &terms.digest()[..10]);
    format!("AXM-HOLD-A000-{}-{slug}-{hex}", stamp.moment)
}

pub fn hold(row: &Row, measure: &Measure) -> String {
    // An id of format 2 covers the tools, so only a hold of format 1 lists them.
    let tools = if row.is_old {
        format!(
            "tools: [{}]\n",
            Vec::from_iter(row.scope.tools.iter().map(|it| quoted(it))).join(", ")
        )
    } else {
        String::new()
    };
    let (id, account) = (&row.id, measure.account());
    let lines: String = account.lines().map(|line| format!("- {}\n", markdown(line))).collect();
    format!(
        "---\nback_reference: {}\ntriad_branch_id: {}\nmrp_state: {}\nreason: {}\n\
         {tools}---\n\
         # The drift guard holds {id}\n\n{lines}\n\
         Only the Captain releases {id}, with `loom seal` or `loom void`.\n",
        row.terms.name,
        label(measure.branch),
        label(measure.route),
        quoted(&account),
    )
}

/// Named for the first joint that waits.
pub fn note_name(terms: &Terms) -> String {
    format!("AXM-INBOX-A000-{}-drift{FAILSAFE_ENDING}", terms.stamp().moment)
}

pub const NOTE: &str = "---\ntriad_branch_id: T_FailSafe\nmrp_state: FAILSAFE\n---\n\
    The drift guard cannot run a model that loom.yaml names, so joints that their parties would \
    ratify alone are waiting. `loom drift report` says why, and `loom drift setup` fetches the \
    models. The joints then take effect by themselves.\n";
