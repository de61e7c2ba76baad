//! The threads that could be pruned. They are reported, and never removed.

use chrono::{DateTime, TimeDelta, Utc};
use loom_format::{Finding, Role, Rule};
use loom_judge::{FileId, Judgement};

use crate::open::{self, TipState};
use crate::prunable;

const LONG_IDLE: TimeDelta = TimeDelta::days(30);

/// One finding for each such thread, on its newest file.
pub fn findings(judgement: &Judgement, now: DateTime<Utc>) -> Vec<Finding> {
    let (files, config) = (judgement.files, judgement.config);
    let is_in_coord = |id: &FileId| !files[*id].is_in_inbox && files[*id].role != Role::Inert;
    let mut findings = Vec::new();
    let starts = files.all().filter(is_in_coord).filter(|&id| files[id].role != Role::Attachment);
    for mut thread in prunable::threads(judgement, starts) {
        let is_settled = prunable::is_settled(judgement, &thread);
        thread.retain(is_in_coord);
        let Some(newest) =
            thread.iter().map(|&id| &files[id]).max_by_key(|it| (it.time(config.zone), &it.path))
        else {
            continue;
        };
        let tips = open::tips(judgement, thread.iter().copied());
        let idle = now - newest.time(config.zone).to_utc();
        let has_keystone = thread.iter().any(|&id| judgement.is_ratified(id));
        let what = if is_settled && has_keystone {
            "is settled".to_owned()
        } else if idle > LONG_IDLE
            && !has_keystone
            && tips.iter().all(|tip| tip.state != TipState::AwaitingCaptain)
        {
            format!("has been idle for {} days", idle.num_days())
        } else {
            continue;
        };
        let message =
            format!("this thread {what}, and its {} files in coord could be pruned", thread.len());
        let help = format!(
            "`loom thread {}` lists them, and `loom prune` removes the threads that nothing needs",
            newest.name
        );
        findings.extend(config.levels.finding(&newest.path, Rule::Hygiene.at(None, message, help)));
    }
    findings
}
