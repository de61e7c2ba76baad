//! The threads that could be pruned. They are reported, and never removed.

use chrono::{DateTime, TimeDelta, Utc};
use foldhash::HashSet;
use loom_format::{Finding, Role, Rule, reach};
use loom_judge::{FileId, Judgement};

use crate::open::{self, TipState};

const LONG_IDLE: TimeDelta = TimeDelta::days(30);

/// One finding for each such thread, on its newest file.
pub fn findings(judgement: &Judgement, now: DateTime<Utc>) -> Vec<Finding> {
    let (files, config) = (judgement.files, judgement.config);
    let is_in_coord = |id: &FileId| !files[*id].is_in_inbox && files[*id].role != Role::Inert;
    let mut seen: HashSet<FileId> = HashSet::default();
    let mut findings = Vec::new();
    for start in files.all().filter(is_in_coord) {
        if seen.contains(&start) {
            continue;
        }
        let mut thread =
            reach([start], |id| judgement.parents(id).into_iter().chain(judgement.children(id)));
        seen.extend(&thread);
        thread.retain(is_in_coord);
        let Some(newest) =
            thread.iter().map(|&id| &files[id]).max_by_key(|it| (it.time(config.zone), &it.path))
        else {
            continue;
        };
        let tips = open::tips(judgement, thread.iter().copied());
        let idle = now - newest.time(config.zone).to_utc();
        let is_unwoven =
            thread.iter().any(|&id| judgement.state(id).is_some() && judgement.is_ratified(id));
        let what = if is_unwoven || tips.iter().any(|tip| tip.state == TipState::AwaitingCaptain) {
            continue;
        } else if tips.is_empty() && thread.iter().any(|&id| judgement.is_ratified(id)) {
            "is settled".to_owned()
        } else if idle > LONG_IDLE {
            format!("has been idle for {} days", idle.num_days())
        } else {
            continue;
        };
        let message =
            format!("this thread {what}, and its {} files in coord could be pruned", thread.len());
        let help = format!("`loom thread {}` lists them; keep the Captain's voids", newest.name);
        findings.extend(config.levels.finding(&newest.path, Rule::Hygiene.at(None, message, help)));
    }
    findings
}
