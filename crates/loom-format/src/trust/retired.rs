//! The agents that the Captain has retired, and who has taken their places.

use std::collections::BTreeMap;

use crate::artifact::Code;

/// Each retired agent, with its successor if it has one.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Retired(pub BTreeMap<Code, Option<Code>>);

impl Retired {
    pub fn contains(&self, agent: Code) -> bool {
        self.0.contains_key(&agent)
    }

    /// The agent, and then each of its successors. A circle ends after one round.
    fn line(&self, agent: Code) -> impl Iterator<Item = Code> {
        std::iter::successors(Some(agent), |it| *self.0.get(it)?).take(self.0.len() + 1)
    }

    /// Who is in an agent's place now. That is the agent itself, unless it is retired.
    pub fn stand_in(&self, agent: Code) -> Option<Code> {
        self.line(agent).find(|&it| !self.contains(it))
    }

    /// The same for several, sorted.
    pub fn stand_ins(&self, agents: impl IntoIterator<Item = Code>) -> Vec<Code> {
        crate::sorted(agents.into_iter().filter_map(|it| self.stand_in(it)))
    }

    /// Whether `agent` is `other`, or has taken its place.
    pub fn acts_for(&self, agent: Code, other: Code) -> bool {
        self.line(other).any(|it| it == agent)
    }

    /// Whom these parties lack to replace a keystone that had `former` as a party.
    pub fn left_out(&self, former: Code, parties: &[Code]) -> Option<Code> {
        self.stand_in(former).filter(|_| !parties.iter().any(|&it| self.acts_for(it, former)))
    }
}
