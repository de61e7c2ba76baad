//! All that an agent who starts cold needs, in a bounded number of characters.

use loom_format::keystone::Proof;
use loom_format::text::{clip, label, safe_json, tidy, visible};
use loom_format::{Code, Row};
use loom_judge::Judgement;
use serde::Serialize;

use crate::open::{self, Tip, TipState};

/// As text or as JSON, and in bytes, which are never fewer than characters.
const MOST_BYTES: usize = 4000;
/// What the headings and the notes on what was left out may take.
const FRAME_BYTES: usize = 450;
const MOST_ENTRY_CHARS: usize = 240;
/// The share of the room, in percent, that the first two sections may take from the next.
const SHARES: [usize; 3] = [55, 55, 100];

#[derive(Serialize)]
pub struct Entry {
    state: String,
    /// A path or an id.
    item: String,
    text: String,
}

#[derive(Default, Serialize)]
pub struct Section {
    entries: Vec<Entry>,
    left_out: usize,
}

#[derive(Serialize)]
pub struct Brief {
    agent: Code,
    owed: Section,
    verdicts: Section,
    in_force: Section,
}

impl Entry {
    fn new(state: &str, item: &str, parts: &[(&str, Option<&str>)]) -> Self {
        let part = |(title, text): &(&str, Option<&str>)| {
            Some(format!("{title}{}", clip(&tidy((*text)?), MOST_ENTRY_CHARS)))
        };
        Self {
            state: state.to_owned(),
            item: item.to_owned(),
            text: parts.iter().filter_map(part).collect::<Vec<_>>().join(" "),
        }
    }

    fn of_tip(tip: &Tip) -> Self {
        let parts = [("", tip.agreement.as_deref()), ("Reason: ", tip.reason.as_deref())];
        Self::new(&label(tip.state), &tip.path, &parts)
    }

    fn of_row(state: &str, row: &Row, reason: Option<&str>) -> Self {
        let about = format!("{} on {}:", Code::join(&row.terms.codes(), "-"), row.terms.topic);
        let tools = Some(row.scope.tools.join(", ")).filter(|tools| !tools.is_empty());
        let signers = Some(format!("{}.", Code::join(&row.signed_by, ", ")))
            .filter(|_| !row.signed_by.is_empty());
        let is_unsigned = (row.proof == Some(Proof::Unsigned)).then_some("(unsigned seal)");
        let parts = [
            ("", Some(&*about)),
            ("", Some(&row.terms.agreement)),
            ("Tools: ", tools.as_deref()),
            ("Conditions: ", row.conditions.as_deref()),
            ("Reason: ", reason),
            ("Signed: ", signers.as_deref()),
            ("", is_unsigned),
        ];
        Self::new(state, &row.id, &parts)
    }

    fn line(&self) -> String {
        visible(format!("- {} {} {}", self.state, self.item, self.text).trim_end()).into_owned()
            + "\n"
    }

    fn cost(&self) -> usize {
        self.line().len().max(safe_json(&serde_json::json!(self).to_string()).len() + 1)
    }
}

impl Brief {
    /// The path or id of each entry.
    pub fn items(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.owed, &mut self.verdicts, &mut self.in_force]
            .into_iter()
            .flat_map(|it| &mut it.entries)
            .map(|it| &mut it.item)
    }

    pub fn of(judgement: &Judgement, agent: Code) -> Self {
        let lists = entries(judgement, agent);
        let mut room = MOST_BYTES - FRAME_BYTES;
        let later: Vec<usize> = (1..=3)
            .map(|from| lists[from..].iter().flatten().take(100).map(Entry::cost).sum())
            .collect();
        let mut limits = SHARES.into_iter().zip(later);
        let [owed, verdicts, in_force] = lists.map(|entries| {
            let (share, later) = limits.next().unwrap_or_default();
            let mut own = (room * share / 100).max(room.saturating_sub(later));
            let mut section = Section::default();
            for entry in entries {
                // The first entry may take more than its share; after a gap, none is shown.
                let limit = if section.entries.is_empty() { room } else { own };
                if section.left_out == 0 && entry.cost() <= limit {
                    (own, room) = (own.saturating_sub(entry.cost()), room - entry.cost());
                    section.entries.push(entry);
                } else {
                    section.left_out += 1;
                }
            }
            section
        });
        Self { agent, owed, verdicts, in_force }
    }
}

/// What is owed, oldest first; then verdicts and what is in force, newest first.
fn entries(judgement: &Judgement<'_>, agent: Code) -> [Vec<Entry>; 3] {
    let (files, ledger) = (judgement.files, &judgement.ledger);
    let tips = open::tips(judgement, files.all());
    let owed = tips.iter().filter(|tip| tip.awaiting.contains(&agent)).map(Entry::of_tip).collect();

    let mut places: Vec<_> = ledger.written().collect();
    ledger.sort_by_age(&mut places, judgement.config.zone);
    let (own, others): (Vec<_>, Vec<_>) =
        places.into_iter().rev().partition(|&at| ledger[at].terms.codes().contains(&agent));
    let is_own_tip =
        |tip: &&Tip| files.at(&tip.path).is_some_and(|id| files[id].codes().contains(&agent));
    let pending =
        tips.iter().filter(|tip| tip.state == TipState::AwaitingCaptain).filter(is_own_tip);
    let decided = own.iter().filter_map(|&place| match ledger.revocation(place) {
        Some(revocation) => {
            Some(Entry::of_row("revoked", &ledger[place], revocation.reason.as_deref()))
        }
        None => (ledger[place].is_sealed && ledger.is_in_force(place))
            .then(|| Entry::of_row("sealed", &ledger[place], None)),
    });
    let verdicts = pending.map(Entry::of_tip).chain(decided).collect();
    let in_force = own.iter().chain(&others).filter(|&&place| ledger.is_in_force(place));
    [
        owed,
        verdicts,
        in_force.map(|&place| Entry::of_row("in-force", &ledger[place], None)).collect(),
    ]
}

impl Brief {
    pub fn owes(&self) -> bool {
        !self.owed.entries.is_empty() || self.owed.left_out > 0
    }

    pub fn text(&self) -> String {
        let agent = self.agent;
        let sections = [
            (&self.owed, format!("{agent} owes"), format!("loom open --as {agent}")),
            (
                &self.verdicts,
                "With the Captain, and the Captain's verdicts".into(),
                format!("loom query --party {agent}"),
            ),
            (&self.in_force, "In force".into(), "loom baselines".into()),
        ];
        let mut text = String::new();
        for (section, heading, command) in sections {
            let is_empty = section.entries.is_empty() && section.left_out == 0;
            text += &format!("{heading}:{}\n", if is_empty { " nothing" } else { "" });
            text.extend(section.entries.iter().map(Entry::line));
            if section.left_out > 0 {
                text += &format!("- {} more left out; see `{command}`\n", section.left_out);
            }
        }
        if self.owes() { text + "`loom wait` prints what you owe in full.\n" } else { text }
    }
}
