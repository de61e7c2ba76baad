//! What is in force for some files, in a bounded number of characters.

use loom_judge::code::Governor;
use loom_judge::code::claims::Claim;
use serde::Serialize;

use crate::entries::{Entry, FRAME_BYTES, MOST_BYTES, MOST_ENTRY_CHARS, Section};

#[derive(Serialize)]
pub struct Context {
    in_force: Section,
    claims: Section,
}

impl Context {
    /// Sentences and conditions are shortened only if that lets more of them in.
    pub fn of(governors: &[Governor<'_>], claims: &[Claim], is_all: bool) -> Self {
        let with = |most_chars: usize| {
            let entry = |it: &Governor<'_>| {
                let state = if it.locks() {
                    "locked"
                } else if it.row.is_sealed {
                    "sealed"
                } else {
                    "in-force"
                };
                Entry::of_row_within(most_chars, state, it.row, None)
            };
            if is_all {
                return Self {
                    in_force: Section::whole(governors, entry),
                    claims: Section::whole(claims, Entry::of_claim),
                };
            }
            let mut this = Self {
                in_force: Section::of(governors, entry),
                claims: Section::of(claims, Entry::of_claim),
            };
            let mut room = MOST_BYTES - FRAME_BYTES;
            this.claims.trim(room / 4, &mut room);
            this.in_force.trim(room, &mut room);
            this
        };
        Some(with(usize::MAX))
            .filter(|it| it.in_force.is_whole())
            .unwrap_or_else(|| with(MOST_ENTRY_CHARS))
    }

    pub fn is_empty(&self) -> bool {
        self.in_force.is_empty() && self.claims.is_empty()
    }

    /// How many of the keystones it has room for.
    pub fn shown(&self) -> usize {
        self.in_force.entries.len()
    }

    /// The keystones, for an agent that is about to edit their files.
    pub fn quoted(&self) -> String {
        let heading = "These agreements govern what you are editing, and loom holds commits to them. The words in quotes are their parties' own";
        if self.in_force.is_empty() {
            String::new()
        } else {
            self.in_force.text(heading, "loom context --all PATH", true)
        }
    }

    pub fn text(&self) -> String {
        let sections = [
            (&self.in_force, "In force for these files", "loom context --all"),
            (&self.claims, "Claimed", "loom claims"),
        ];
        sections
            .into_iter()
            .filter(|it| !it.0.is_empty())
            .map(|(it, heading, command)| it.text(heading, command, false))
            .collect()
    }
}
