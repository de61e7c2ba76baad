//! The settings that protect a root. Where the charter and the root's files differ, the tighter holds.

use loom_format::Rule;
use loom_format::text::{clip, label};
use serde_json::{Map, Value, json};

use super::Config;
use super::drift::{Override, Settings};
use super::roster::Agent;

impl Config {
    /// Those settings in the form of `loom.yaml`, as a charter keeps them.
    pub fn protection(&self) -> Value {
        let level = |(rule, level): (&Rule, &Option<_>)| {
            (rule.name().to_owned(), level.map_or("off".into(), label).into())
        };
        let drift = |it: &Settings| {
            let (embedding, nli) = it.models.as_ref().map(|it| (&it.embedding, &it.nli)).unzip();
            json!({"embedding": embedding, "nli": nli, "locale": it.locale, "bands": it.overrides})
        };
        let mut settings = json!({
            "paths": self.paths,
            "agents": self.roster,
            "high_stakes": self.high_stakes,
            "ignore": self.ignore,
            "rules": Map::from_iter(self.levels.0.iter().map(level)),
            "drift": self.drift.as_ref().map_or("off".into(), drift),
        });
        if !self.retired.0.is_empty() {
            settings["retired"] = json!(self.retired);
        }
        settings
    }

    /// Undoes whatever in these settings is looser than in `signed`, and says what that was.
    pub(super) fn tighten_to(&mut self, signed: &Self) -> Vec<String> {
        let mut undone = Vec::new();
        if self.paths != signed.paths {
            undone.push(format!("move the folders to {}", json!(self.paths)));
            self.paths = signed.paths.clone();
        }
        let dropped = signed.high_stakes.beyond(&self.high_stakes);
        undone.extend(dropped.iter().map(|it| format!("drop `{it}` from high_stakes")));
        self.high_stakes = self.high_stakes.edited(|globs| globs.extend(dropped));
        let added = self.ignore.beyond(&signed.ignore);
        undone.extend(added.iter().map(|it| format!("ignore `{it}`")));
        self.ignore = self.ignore.edited(|globs| globs.retain(|it| !added.contains(it)));
        undone.extend(
            self.adopted
                .extract_if(.., |it| !signed.adopted.contains(it))
                .map(|it| format!("adopt {it}, which then has no effect")),
        );
        for &rule in Rule::ALL {
            let (now, before) = (self.levels.severity(rule), signed.levels.severity(rule));
            if before.is_some_and(|before| now.is_none_or(|now| now > before)) {
                undone.push(format!(
                    "lower the rule {} to {}",
                    rule.name(),
                    now.map_or("off".into(), label)
                ));
                self.levels.0.insert(rule, before);
            }
        }
        if let Some(before) = signed
            .drift
            .as_ref()
            .filter(|before| !self.drift.as_ref().is_some_and(|now| now.is_as_tight_as(before)))
        {
            undone.push(match self.drift {
                Some(_) => format!(
                    "set the drift guard to {}",
                    clip(&self.protection()["drift"].to_string(), 2000)
                ),
                None => "turn the drift guard off".into(),
            });
            self.drift = Some(before.clone());
        }
        let retiring = self.retired.0.extract_if(.., |&agent, _| !signed.retired.contains(agent));
        undone.extend(retiring.map(|(agent, successor)| match successor {
            Some(successor) => format!("retire {agent}, and put {successor} in its place"),
            None => format!("retire {agent}"),
        }));
        undone.extend(self.tighten_roster_to(signed));
        undone
    }

    /// With no roster anyone may take part, so a first one tightens. So does making an agent a delegate.
    fn tighten_roster_to(&mut self, signed: &Self) -> Vec<String> {
        let mut undone = Vec::new();
        for code in loom_format::sorted(self.roster.keys().chain(signed.roster.keys()).copied()) {
            let before =
                signed.roster.get(&code).cloned().or(signed.roster.is_empty().then(Agent::default));
            undone.push(match (self.roster.get(&code), &before) {
                (Some(now), Some(before))
                    if now.role == before.role
                        && before.delegate_of.is_none_or(|it| now.delegate_of == Some(it)) =>
                {
                    continue;
                }
                (Some(now), Some(_)) => format!("change the agent {code} to {}", json!(now)),
                (Some(now), None) => format!(
                    "add the agent {code}{}",
                    now.role.map(|it| format!(" as {}", label(it))).unwrap_or_default()
                ),
                (None, _) => format!("take {code} off the roster"),
            });
            match before {
                Some(before) => self.roster.insert(code, before),
                None => self.roster.remove(&code),
            };
        }
        undone
    }
}

impl Settings {
    /// Models only tighten, and so does a band that only raises `entailment`.
    fn is_as_tight_as(&self, before: &Self) -> bool {
        let least =
            before.overrides.iter().filter_map(|it| Some(it.entailment?.0)).fold(0.6, f64::max);
        let only_raises = |it: &Override| {
            [it.delta_p_norm, it.delta_embed, it.delta_tools] == [None; 3]
                && it.entailment.is_none_or(|it| it.0 >= least)
        };
        (before.models.is_none() || self.models == before.models)
            && self.locale == before.locale
            && self
                .overrides
                .strip_prefix(&before.overrides[..])
                .is_some_and(|more| more.iter().all(only_raises))
    }
}
