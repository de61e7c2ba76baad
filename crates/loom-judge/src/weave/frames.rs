//! The frame rules. Each wakes only on a symptom, so routine work meets none of them.

use super::links::Few;
use super::{FileId, Target, Weave};
use loom_format::artifact::frame::{Frame, Intensity};
use loom_format::artifact::{Reference, Role, is_same_sentence};
use loom_format::keystone::Row;
use loom_format::reach::reach;
use loom_format::rule::{Rule, Violation};
use loom_format::text::clip;

impl Weave<'_> {
    /// These last words, and the proposals that those of them which are ACKs stand for.
    pub(super) fn with_proposals(&self, words: &[FileId], sentence: &str) -> Vec<FileId> {
        let echoes = |id: &FileId| {
            let file = &self.files[*id];
            file.role != Role::Joint
                && file
                    .agreement()
                    .map_or(file.role == Role::Ack, |it| is_same_sentence(it, sentence))
        };
        reach(words.iter().copied(), |id| {
            self.parents(id)
                .into_iter()
                .filter(move |it| self.files[id].role == Role::Ack && echoes(it))
        })
    }

    /// The last words that a row names, as far as they survive.
    pub(super) fn words_of_row(&self, row: &Row, folder: &str) -> Vec<FileId> {
        let found = row
            .consent_refs
            .iter()
            .filter_map(|name| self.resolve(folder, &Reference::to(name)).ok());
        found
            .filter_map(|target| if let Target::File(id) = target { Some(id) } else { None })
            .collect()
    }

    /// A joint's own frame, with those of its consents and of the proposal that they stand for.
    pub(super) fn frame(&self, joint: FileId, words: &[FileId]) -> Frame {
        let sources = self.with_proposals(words, self.files[joint].agreement().unwrap_or_default());
        let mut frame = Frame::default();
        for own in
            [joint].iter().chain(&sources).filter_map(|&id| self.files[id].header.frame.as_ref())
        {
            frame.merge(own);
        }
        frame
    }

    /// The frame of a row or a draft, if its joint survives.
    pub fn frame_of_row(&self, row: &Row) -> Frame {
        self.source_of(row)
            .map(|id| self.frame(id, &self.words_of_row(row, self.files[id].folder())))
            .unwrap_or_default()
    }

    /// The fault of critical work that does not say what it must.
    pub fn critical_violation(&self, frame: &Frame, topic: &str) -> Option<Violation> {
        let why = match frame.intensity {
            Some(Intensity::Critical) => "the work is `intensity: critical`".to_owned(),
            _ if self.config().is_high_stakes(topic) => {
                format!("the topic `{topic}` is high-stakes")
            }
            _ => return None,
        };
        let lacks = Some(frame.lacks()).filter(|lacks| !lacks.is_empty())?.join(", no ");
        let help = "on the proposal or the joint, give `risk`, `rollback`, and `evidence` with an item such as \"OBS: what was seen\"";
        Some(Rule::FrameCritical.at(None, format!("{why}, and has no {lacks}"), help))
    }

    pub(super) fn frame_violations(&self, joint: FileId, frame: &Frame) -> Vec<Violation> {
        let file = &self.files[joint];
        let mut violations = Vec::from_iter(self.critical_violation(frame, &file.topic()));
        if let Some(item) = frame.open("Blocking").first() {
            let message = format!("an open item is Blocking: {}", clip(item, 200));
            let help =
                "resolve it, then propose the agreement again without it, or with it as Deferred";
            violations.push(Rule::FrameBlocking.at(None, message, help));
        }
        let principal = |code| self.config().roster.get(code)?.delegate_of;
        if let Some([first, ..]) =
            file.codes().iter().map(principal).collect::<Option<Vec<_>>>().as_deref()
        {
            let help = format!("add a party who is no delegate, such as {first}");
            violations.push(Rule::FrameSelfAccept.at(
                None,
                "every party is a delegate, and delegates cannot accept their own work",
                help,
            ));
        }
        violations
    }

    /// A warning if a file states a lower intensity than was last stated before it, and no reason.
    pub(super) fn deescalation(&self, id: FileId) -> Option<Violation> {
        let intensity = |id: FileId| self.files[id].header.frame.as_ref()?.intensity;
        let own = intensity(id)
            .filter(|&own| own < Intensity::Critical && self.files[id].header.words.is_none())?;
        let ends = |at: FileId| intensity(at).is_some() || self.files[at].role == Role::Joint;
        let earlier =
            reach(self.parents(id), |at| if ends(at) { Few::new() } else { self.parents(at) });
        let stated = |at: FileId| {
            let of_row = || {
                self.ledger
                    .of_joint(&self.files[at].name)
                    .find_map(|it| self.frame_of_row(&self.ledger[it]).intensity)
            };
            Some((intensity(at).or_else(of_row)?, &self.files[at].name))
        };
        let (higher, name) =
            earlier.into_iter().filter_map(stated).max().filter(|(it, _)| *it > own)?;
        let message = format!(
            "the intensity falls from {} in {name} to {}, with no `reason`",
            higher.as_str(),
            own.as_str()
        );
        Some(Rule::FrameDeescalation.at(None, message, "add `reason:`, saying which risk is gone"))
    }
}
