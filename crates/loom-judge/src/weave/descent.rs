//! Which keystones a joint follows and supersedes. Neither arrival order nor a clock plays a part.

use foldhash::HashSet;

use super::judge::{Need, State};
use super::links::{Break, Few};
use super::{FileId, Target, Weave};
use loom_format::artifact::{Reference, Role};
use loom_format::keystone::{Line, RowId};
use loom_format::reach::reach;
use loom_format::rule::{Rule, Violation};
use loom_format::text::clip;

/// An earlier joint, with or without a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Ancestor {
    Keystone(RowId),
    Undecided(FileId),
}

impl Weave<'_> {
    /// What stands at the stops of a walk.
    pub(super) fn ancestors_at(&self, stops: &[Target]) -> Few<Ancestor> {
        let mut found = Few::new();
        for &stop in stops {
            let name = match stop {
                Target::File(id) if !self.is_ratified(id) => {
                    found.push(Ancestor::Undecided(id));
                    continue;
                }
                Target::File(id) => &self.files[id].name,
                Target::Keystone(place) => &self.ledger[place].terms.name,
                Target::Consent(_) | Target::Other => continue,
            };
            found.extend(self.ledger.of_joint(name).map(Ancestor::Keystone));
        }
        found
    }

    /// One step further back. A row's `follows` serves unless it is missing or names a joint that
    /// has no row; then the joint's own thread does, where it survives.
    fn before(&self, ancestor: Ancestor) -> Few<Ancestor> {
        let place = match ancestor {
            Ancestor::Keystone(place) => place,
            Ancestor::Undecided(id) => {
                return self
                    .outcomes
                    .get(&id)
                    .map(|it| self.ancestors_at(&it.stops))
                    .unwrap_or_default();
            }
        };
        let row = &self.ledger[place];
        let known = row.follows.iter().filter_map(|id| self.ledger.get(id));
        let mut found: Few<Ancestor> = known.map(Ancestor::Keystone).collect();
        if (row.is_legacy || found.len() < row.follows.len())
            && let Some(joint) = self.joint_of(place)
        {
            found.extend(self.ancestors_at(&self.walk(joint).stops));
        }
        if row.is_legacy {
            found.extend(self.ledger.predecessors(place).map(Ancestor::Keystone));
        }
        found
    }

    /// Whether an ancestor is a keystone, or will be one unless the Captain voids it.
    fn counts(&self, ancestor: Ancestor) -> bool {
        match ancestor {
            Ancestor::Keystone(_) => true,
            Ancestor::Undecided(id) => {
                self.draft(id).is_some()
                    && matches!(self.state(id), Some(State::Pending(_) | State::Waiting(_)))
            }
        }
    }

    /// The nearest ancestors that `matches` accepts, on each path back from `start`.
    fn nearest(
        &self,
        start: &[Ancestor],
        matches: impl Fn(Ancestor) -> bool,
    ) -> Result<Vec<Ancestor>, Need> {
        let (mut found, mut need) = (Vec::new(), None);
        reach(start.iter().copied(), |ancestor| {
            match ancestor {
                Ancestor::Undecided(id) if !self.outcomes.contains_key(&id) => {
                    need = Some(Need::Joint(id))
                }
                _ if self.counts(ancestor) && matches(ancestor) => found.push(ancestor),
                _ => return self.before(ancestor),
            }
            Few::new()
        });
        need.map_or(Ok(found), Err)
    }

    /// The keystones at which a walk stopped, looking through joints that will never be one.
    pub(super) fn followed(&self, stops: &[Target]) -> Result<Vec<Ancestor>, Need> {
        self.nearest(&self.ancestors_at(stops), |_| true)
    }

    /// The nearest keystones on a line, among those that the followed ones are or descend from.
    pub(super) fn nearest_on_line(
        &self,
        followed: &[Ancestor],
        line: &Line,
    ) -> Result<Vec<Ancestor>, Need> {
        if self.ledger.on_line(line).next().is_none() && self.undecided_lines[line] == 1 {
            return Ok(Vec::new());
        }
        let mut found = self.nearest(followed, |ancestor| match ancestor {
            Ancestor::Keystone(at) => {
                self.ledger[at].terms.topic == line.1 && self.ledger[at].terms.codes() == line.0
            }
            Ancestor::Undecided(id) => {
                self.files[id].codes() == line.0 && self.files[id].topic() == line.1
            }
        })?;
        if found.len() > 1 {
            let earlier = reach(found.iter().flat_map(|&it| self.before(it)), |it| self.before(it));
            let earlier: HashSet<Ancestor> = earlier.into_iter().collect();
            found.retain(|ancestor| !earlier.contains(ancestor));
        }
        Ok(found)
    }

    /// What one item of a joint's `supersedes` names, or the fault if that is no keystone.
    pub(super) fn declared(
        &self,
        joint: FileId,
        reference: &Reference,
    ) -> Result<Result<Few<Ancestor>, Violation>, Need> {
        let refuse = |what: &str, help: &str| {
            let message = format!("`supersedes` names `{}`, {what}", clip(&reference.text, 200));
            Ok(Err(Rule::Joint.at(reference.line, message, help)))
        };
        let help = "name a keystone by its id or its joint's file name; `loom query` lists them";
        let id = reference.id().unwrap_or_else(|| reference.text.clone());
        if let Some(place) = self.ledger.keystone(&id) {
            return Ok(Ok(Few::from_slice(&[Ancestor::Keystone(place)])));
        }
        let stop =
            match self.resolve(self.files[joint].folder(), reference).map(|it| self.subject(it)) {
                Ok(Target::File(id)) if self.files[id].name == self.files[joint].name => {
                    return refuse("which is this joint", help);
                }
                Ok(stop @ Target::File(id)) if self.files[id].role == Role::Joint => stop,
                Ok(stop @ Target::Keystone(_)) => stop,
                Err(Break::Unresolved) => {
                    let near = self.suggestion(reference.name(), Some(joint));
                    return refuse(
                        "which is unknown",
                        &near.map_or(help.into(), |it| format!("did you mean {it}?")),
                    );
                }
                _ => return refuse("which is not a keystone", help),
            };
        let found = self.ancestors_at(&[stop]);
        match found[..] {
            [Ancestor::Undecided(id)] if !self.outcomes.contains_key(&id) => Err(Need::Joint(id)),
            [one] if !self.counts(one) => {
                refuse("which has no row: it has an error, or is void or withdrawn", help)
            }
            [one] if reference.id().is_some() && self.id_of(one) != id => {
                refuse("but that joint has changed and has another id", help)
            }
            _ => Ok(Ok(found)),
        }
    }

    pub(super) fn id_of(&self, ancestor: Ancestor) -> String {
        match ancestor {
            Ancestor::Keystone(place) => self.ledger[place].id.clone(),
            Ancestor::Undecided(id) => self.draft(id).map(|row| row.id.clone()).unwrap_or_default(),
        }
    }
}
