//! The files that the guard writes: its hold, and its note about a model that cannot be run.
//!
//! Clones that write the same one must not conflict, so they hold bands and no figures, whose last
//! digits differ between processors, and nothing about the machine.

use super::{Band, Measure, label};
use loom_format::artifact::FAILSAFE_ENDING;
use loom_format::artifact::stamp::short_slug;
use loom_format::keystone::Terms;
use loom_format::text::{markdown, quoted};

pub fn hold_name(terms: &Terms) -> String {
    let stamp = terms.stamp();
    let (slug, hex) = (short_slug(&stamp.slug), &terms.digest()[..10]);
    format!("AXM-HOLD-A000-{}-{slug}-{hex}.md", stamp.moment)
}

impl Measure {
    pub fn summary(&self) -> String {
        format!("the drift guard holds it ({}): {}", label(self.branch), self.reason)
    }

    pub fn bands_in_words(&self) -> String {
        let bands = self.bands;
        let sense = bands.delta_embed.map_or("not measured (no models are set up)", Band::in_words);
        let (wording, tools) = (bands.delta_p_norm.in_words(), bands.delta_tools.in_words());
        format!("wording {wording}, sense {sense}, tools {tools}")
    }

    /// Both sentences, the bands and the reason, one to a line.
    pub fn account(&self) -> String {
        let revises = self.revises.as_ref().map(|it| format!("\nIts parties' reason: {it}"));
        format!(
            "{}\nBefore: {}\nAfter: {}\nChange: {}{}",
            self.summary(),
            self.old,
            self.new,
            self.bands_in_words(),
            revises.unwrap_or_default()
        )
    }
}

pub fn hold(terms: &Terms, tools: &[String], measure: &Measure) -> String {
    let tools = tools.iter().map(|tool| quoted(tool)).collect::<Vec<_>>().join(", ");
    let (id, account) = (terms.id(), measure.account());
    let lines: String = account.lines().map(|line| format!("- {}\n", markdown(line))).collect();
    format!(
        "---\nback_reference: {}\ntriad_branch_id: {}\nmrp_state: {}\nreason: {}\n\
         tools: [{tools}]\n---\n\
         # The drift guard holds {id}\n\n{lines}\n\
         Only the Captain releases {id}, with `loom seal` or `loom void`.\n",
        terms.name,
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
