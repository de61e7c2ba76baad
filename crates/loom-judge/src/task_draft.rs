//! A task is no agreement, so it never gets a row. It has only a draft, which gives the Captain an
//! id to answer and a digest to sign in the same way as for a joint.

use loom_format::artifact::task::Skill;
use loom_format::keystone::Provenance;
use loom_format::text::{clip, tidy};
use loom_format::{Artifact, Mode, Row, Terms, Zone};

const MOST_SUMMARY_CHARS: usize = 160;

/// The topic carries the hash of the file into the digest, so any edit makes a new id.
pub(crate) fn terms(file: &Artifact) -> Option<Terms> {
    let task = file.task.as_ref()?;
    let (from, to, body) = (task.from, task.to?, tidy(&task.body));
    let summary = clip(&body, MOST_SUMMARY_CHARS);
    let mut parties = [from, to].map(|code| format!("{code}-000")).to_vec();
    parties.sort();
    Some(Terms {
        name: file.name.clone(),
        parties,
        agreement: tidy(&match task.skill {
            Skill::Dispatch => format!("{from} asks {to}: {summary}"),
            Skill::Handoff => format!("{from} hands off to {to}: {summary}"),
        }),
        mode: Mode::DirectionChange,
        topic: format!("task {}", task.sha256),
        superseded: Vec::new(),
        scope: None,
    })
}

pub(crate) fn row(file: &Artifact, zone: Zone) -> Option<Row> {
    let provenance = Provenance {
        stamped_at: file.time(zone),
        source_ref: file.path.clone(),
        source_sha256: file.task.as_ref()?.sha256.clone().into(),
        ..Provenance::default()
    };
    Some(Row::new(terms(file)?, provenance, &Default::default()))
}
