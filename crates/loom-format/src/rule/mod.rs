//! Rules, and the findings that they raise.

mod definitions;

use std::collections::BTreeMap;

pub use definitions::{Explanation, Rule, Severity};
use serde::{Serialize, Serializer};

use crate::ids::RootPath;
use crate::text::TextError;

impl Rule {
    pub fn name(self) -> &'static str {
        self.explanation().name
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|rule| rule.name())
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = crate::text::keyword(name).replace('_', "-");
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// This rule, broken at a line of a file or by the file as a whole.
    pub fn at(
        self,
        line: impl Into<Option<usize>>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Violation {
        Violation { line: line.into(), rule: self, message: message.into(), help: help.into() }
    }

    /// A reader's error under this rule, or under `too-large` if it is about a limit.
    pub fn for_text(self, error: TextError) -> Violation {
        let rule = if error.too_large { Self::TooLarge } else { self };
        rule.at(error.line, error.message, error.help)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A broken rule, before the root's settings give it a severity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub line: Option<usize>,
    pub rule: Rule,
    pub message: String,
    pub help: String,
}

/// A violation as it is reported. Findings sort by file, then line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub path: RootPath,
    pub line: Option<usize>,
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub help: String,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The warnings that a root has raised to errors or turned off (`None`).
#[derive(Clone, Debug, Default)]
pub struct Levels(pub BTreeMap<Rule, Option<Severity>>);

impl Levels {
    pub fn severity(&self, rule: Rule) -> Option<Severity> {
        self.0.get(&rule).copied().unwrap_or(Some(rule.explanation().severity))
    }

    pub fn is_error(&self, violation: &Violation) -> bool {
        self.severity(violation.rule) == Some(Severity::Error)
    }

    pub fn finding(&self, path: &str, violation: Violation) -> Option<Finding> {
        let Violation { line, rule, message, help } = violation;
        let severity = self.severity(rule)?;
        Some(Finding { path: path.into(), line, rule, severity, message, help })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Run with `LOOM_BLESS=1` to write the page anew.
    #[test]
    #[allow(clippy::disallowed_methods, reason = "the page is a file")]
    fn the_rules_page_is_made_from_the_definitions() {
        let mut page = "# Rules\n\nEvery finding names one of these, and `loom explain RULE` \
            prints its entry. `rules:` in `loom.yaml` can\nraise a warning to `error` or turn it \
            `off`. This page is made from `crates/loom-format/src/rule/definitions.rs` by\n`LOOM_BLESS=1 cargo test \
            rules_page`.\n"
            .to_owned();
        for rule in Rule::ALL {
            let Explanation { name, severity, summary, reason, bad, good } = rule.explanation();
            page += &format!("\n## {name}\n\n**{}.** {summary} {reason}\n\n", severity.as_str());
            page += &format!("```text\n# raises it\n{bad}\n\n# does not\n{good}\n```\n");
        }
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
        if std::env::var_os("LOOM_BLESS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), page);
    }
}
