//! The proposals that the agents have not decided in time, or that are held.

use loom_format::text::{clip, tidy};
use loom_format::{Code, Mode, Time};
use loom_judge::round::Round;
use loom_judge::{FileId, Judgement, proposal};

pub struct Stalled {
    pub proposal: FileId,
    pub round: Round,
    pub reason: String,
}

/// Those that are stalled at `now`, and when the next one will be.
pub fn at(judgement: &Judgement, now: Time) -> (Vec<Stalled>, Option<Time>) {
    let (mut stalled, mut later) = (Vec::new(), Vec::new());
    for (id, round) in proposal::open_among(judgement, judgement.files.all()) {
        // Its joint is in the inbox as stuck.
        if round.has_joint && judgement[id].header.mode == Some(Mode::DirectionChange) {
            continue;
        }
        match proposal::due(judgement, id, &round) {
            Some(due) if due > now => later.push(due),
            _ => {
                stalled.push(Stalled { proposal: id, reason: reason(judgement, id, &round), round })
            }
        }
    }
    (stalled, later.into_iter().min())
}

fn reason(judgement: &Judgement, id: FileId, round: &Round) -> String {
    let said = |stop: FileId, verb: &str| {
        let file = &judgement[stop];
        let words = file.header.words.as_ref().map(|it| format!(": {}", clip(&tidy(it), 200)));
        format!("{} {verb}{}", Code::join(file.codes(), ", "), words.unwrap_or_default())
    };
    let holds = proposal::holds(judgement, id).into_iter();
    let mut parts = Vec::from_iter(
        holds.map(|it| said(it, if judgement[it].is_veto() { "vetoed it" } else { "held it" })),
    );
    parts.extend(round.objections.iter().map(|&it| said(it, "objects")));
    if !proposal::permits(judgement, id).is_empty() {
        parts.push("it asks for a permit".into());
    } else if proposal::lacks_partner(judgement, id, round) {
        parts.push("no other agent is left to agree to it".into());
    } else if !round.missing.is_empty() {
        parts.push(format!("it lacks the consent of {}", Code::list(&round.missing, ", ")));
    } else if round.parties.len() > 1 {
        parts.push("all have consented, but it has no sound joint".into());
    } else {
        parts.push("nobody has consented".into());
    }
    parts.join("; ")
}
