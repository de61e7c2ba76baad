//! `events:` in `loom.yaml`: which role listens to which events from outside.

use schemars::JsonSchema;
use serde::Deserialize;

use super::globs::TopicGlobs;
use super::roster::AgentRole::{self, Architect, Auditor, Engineer, Validator};

const USUAL: [(AgentRole, [&str; 3]); 4] = [
    (Architect, ["git.pull_request", "provider.outage", "health.critical"]),
    (Engineer, ["git.push", "container.health_check_failed", "resource.disk_critical"]),
    (Auditor, ["git.push", "health.warning", "deploy.completed"]),
    (
        Validator,
        ["deploy.canary_unhealthy", "container.health_check_failed", "telegram.command:/deploy"],
    ),
];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Events {
    architect: Option<TopicGlobs>,
    engineer: Option<TopicGlobs>,
    auditor: Option<TopicGlobs>,
    validator: Option<TopicGlobs>,
}

impl Events {
    pub fn reaches(&self, event: &str, role: AgentRole) -> bool {
        let stated = match role {
            Architect => &self.architect,
            Engineer => &self.engineer,
            Auditor => &self.auditor,
            Validator => &self.validator,
        };
        let is_usual = || USUAL.iter().any(|it| it.0 == role && it.1.contains(&event));
        stated.as_ref().map_or_else(is_usual, |globs| globs.is_match(event))
    }

    /// Those of the usual table.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        USUAL.into_iter().flat_map(|it| it.1)
    }

    pub fn is_known(&self, event: &str) -> bool {
        self.names().any(|it| it == event) || USUAL.iter().any(|it| self.reaches(event, it.0))
    }
}
