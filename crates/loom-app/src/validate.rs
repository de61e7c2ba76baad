//! `validate`: every finding in a root. Nothing is written.

use loom_format::{Finding, Result};
use loom_judge::findings;
use loom_views::hygiene;

use crate::environment::now;
use crate::loom::Loom;
use crate::scope::Scope;
use crate::{documents, signals};

/// Beyond this much of a file, a finding is shown without its line.
pub const MOST_QUOTED_BYTES: u64 = 64 << 20;

impl Loom {
    pub fn validate(&mut self, scope: &Scope, with_hygiene: bool) -> Result<Vec<Finding>> {
        let judgement = self.judge()?;
        let mut findings = findings::all(&judgement);
        if with_hygiene {
            findings.extend(hygiene::findings(&judgement, now()));
        }
        Ok(self.with_signal_findings(findings, scope))
    }

    pub(crate) fn with_signal_findings(
        &self,
        mut findings: Vec<Finding>,
        scope: &Scope,
    ) -> Vec<Finding> {
        let signals = signals::all(&self.tree.files, scope);
        findings.extend(signals.iter().flat_map(|signal| signal.findings(&self.root)));
        findings.extend(self.root.copy_findings());
        let ledger = &self.ledger.ledger;
        let has_documents =
            |&at: &_| !documents::of(&ledger[at]).is_empty() && ledger.is_in_force(at);
        findings.extend(documents::findings(
            &self.root,
            ledger,
            ledger.all().filter(has_documents),
        ));
        findings.retain(|finding| scope.contains(&finding.path));
        findings.sort();
        findings
    }
}
