//! The findings of a judgement.

use super::{FileId, Weave};
use loom_format::artifact::{Code, Role};
use loom_format::keystone::Line;
use loom_format::rule::{Finding, Rule, Violation};

impl Weave<'_> {
    /// All that is wrong with one file.
    pub fn findings_of(&self, id: FileId) -> Vec<Finding> {
        let mut violations: Vec<Violation> = Vec::new();
        if self.is_recorded(id) {
            violations.extend(self.change_after_ratification(id));
        } else {
            violations.extend(self.form_violations(id).cloned());
            violations.extend(
                self.link_violations(id).into_iter().map(|violation| self.describe(id, violation)),
            );
            violations
                .extend(self.outcomes.get(&id).into_iter().flat_map(|it| it.violations.clone()));
            violations.extend(self.answer_violation(id));
            violations.extend(self.deescalation(id).filter(|_| !self.is_settled(id)));
            violations.extend(self.loop_violation(id));
            if !violations.is_empty() && self.is_withdrawn(id) {
                violations.clear();
            }
        }
        let (levels, path) = (&self.config().levels, &self.files[id].path);
        let mut findings: Vec<Finding> =
            violations.into_iter().filter_map(|it| levels.finding(path, it)).collect();
        findings.sort();
        findings
    }

    /// The lines of the ledger that are not rows, or not true ones.
    pub fn ledger_findings(&self) -> Vec<Finding> {
        let config = self.config();
        let failure = config
            .trust
            .failure()
            .map(|(message, help)| Rule::SealSignature.at(None, message, help));
        let violations = self.ledger.violations.iter().cloned().chain(failure);
        violations
            .filter_map(|violation| config.levels.finding(&config.paths.keystones, violation))
            .collect()
    }

    /// The finding on a line that has several keystones in force.
    pub fn fork_finding(&self, line: &Line) -> Option<Finding> {
        let fork = self.ledger.fork(line, self.config().zone)?;
        let ids: Vec<&str> = fork.iter().map(|&place| &*self.ledger[place].id).collect();
        let (parties, topic, first) = (Code::join(&line.0, "-"), &line.1, ids[0]);
        let message = format!(
            "{parties} have {} keystones in force on `{topic}`; {first} comes first",
            ids.len()
        );
        let help = format!(
            "agree on one sentence and stamp its joint with `supersedes: [{}]`, \
             or have the Captain void all but one",
            ids.join(", ")
        );
        let path = match self.joint_of(fork[0]) {
            Some(joint) => &self.files[joint].path,
            None => &self.config().paths.keystones,
        };
        self.config().levels.finding(path, Rule::BaselineFork.at(None, message, help))
    }

    pub fn fork_findings(&self) -> Vec<Finding> {
        self.ledger.shared_lines().iter().filter_map(|line| self.fork_finding(line)).collect()
    }

    /// Every finding in the root, in order.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_among(self.files.unordered())
    }

    /// The findings on these files and on the ledger, in order.
    pub fn findings_among(&self, files: impl Iterator<Item = FileId>) -> Vec<Finding> {
        let mut findings: Vec<Finding> = files.flat_map(|id| self.findings_of(id)).collect();
        findings.extend(self.ledger_findings());
        findings.extend(self.fork_findings());
        findings.sort();
        findings
    }

    /// The files whose findings can change though no file that they name does.
    pub fn undecided(&self) -> Vec<FileId> {
        let answers = self.agenda.seals.iter().copied().chain(self.files.in_role(Role::Void));
        self.outcomes.keys().copied().chain(answers).collect()
    }
}
