//! Verdicts, frames and the record.

mod frames;
mod record;
mod verdicts;

use crate::support::*;

const ROSTER: &str = "agents:\n  AZL: {role: architect}\n  BOW: {role: engineer}\n  AUD: {role: auditor}\n  \
    VAL: {role: validator}\n  SUB: {delegate_of: AZL}\n  TUB: {delegate_of: BOW}\nhigh_stakes: [\"Billing*\"]\n";

fn governed() -> Root {
    let root = Root::new();
    root.settings(ROSTER);
    root
}

fn last_line(root: &Root, args: &[&str]) -> String {
    root.loom(args).stdout.lines().last().unwrap_or_default().to_owned()
}

/// A proposal with these further keys, its ACK and its joint. Gives the joint.
fn framed(root: &Root, minute: usize, slug: &str, mode: &str, keys: &str) -> String {
    let terms = terms(&format!("Do {slug}."), mode);
    let proposal = root.put(name("AZL-MSG", minute, slug), &[], &format!("{terms}\n{keys}"));
    let ack = root.put(name("BOW-ACK", minute + 1, slug), &[&proposal], "");
    root.put(name("AZL-BOW-COORD", minute + 2, slug), &[&ack], &terms)
}

const CRITICAL: &str = "intensity: critical\nrisk: Orders are lost.\nrollback: Restore.\n\
    evidence: [\"OBS: the rehearsal passed\", {DER: it takes 40 s}]";
