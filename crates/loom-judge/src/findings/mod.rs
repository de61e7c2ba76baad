//! The findings of a judgement.

mod answers;
mod links;
mod ratified;

pub use answers::idle_answer;
use loom_format::text::clip;
use loom_format::trust::charter;
use loom_format::{Code, Finding, Ledger, Line, Role, Rule, Severity};

use crate::config::{self, Config};
use crate::files::FileId;
use crate::judgement::Judgement;
use crate::outcome::State;
use crate::stages::{frames, signatures};
use crate::{code, loops, proposal};

/// All that is wrong with one file.
pub fn of(judgement: &Judgement, id: FileId) -> Vec<Finding> {
    let (file, mut violations) = (&judgement[id], Vec::new());
    if judgement.is_recorded(id) {
        violations.extend(ratified::change(judgement, id));
    } else {
        violations.extend(judgement.form_violations(id).cloned());
        let bad_links = judgement.bad_links(id).into_iter();
        violations.extend(bad_links.map(|it| links::describe(judgement, id, it)));
        violations
            .extend(judgement.outcomes.get(&id).into_iter().flat_map(|it| it.violations.clone()));
        violations.extend(idle_answer(judgement, id));
        violations
            .extend(frames::deescalation(judgement, id).filter(|_| !judgement.is_settled(id)));
        violations.extend(loops::violation(judgement, id));
        let stated = file.header.frame.as_ref().map(|it| &it.bounds).filter(|it| {
            (it.paths.is_some() || it.forbid.is_some())
                && proposal::is_one(judgement, id)
                && !judgement.is_in_row(id)
        });
        violations.extend(stated.and_then(code::bounds::stated));
        let is_dismissed =
            || judgement.state(id) == Some(&State::Voided) && judgement.draft(id).is_none();
        if !violations.is_empty() && (judgement.is_withdrawn(id) || is_dismissed()) {
            violations.clear();
        }
    }
    let finding = |violation| judgement.config.levels.finding(&file.path, violation);
    let mut findings: Vec<Finding> = violations.into_iter().filter_map(finding).collect();
    let as_warning = |it| Finding { severity: Severity::Warning, ..it };
    findings.extend(signatures::unsigned(judgement, id).and_then(finding).map(as_warning));
    // A row stands whatever the encoding of the files that it rests on.
    if file.is_garbled && judgement.is_settled(id) {
        let cause = file.violations.iter().find(|it| it.rule == Rule::Unreadable).cloned();
        findings.extend(cause.and_then(finding).map(as_warning));
    }
    findings.sort();
    findings
}

/// What is wrong with the ledger, the stops and the charter.
pub fn of_record(config: &Config, ledger: &Ledger) -> Vec<Finding> {
    let failure =
        config.trust.failure().map(|(cause, help)| Rule::SealSignature.at(None, cause, help));
    let of_ledger =
        [ledger.violations.clone(), ledger.unsigned_consents(), Vec::from_iter(failure)].concat();
    let files = [
        (&*config.paths.keystones, of_ledger),
        (&config.stops_path(), ledger.stop_violations.clone()),
        (charter::FILE_NAME, config.charter_violations()),
    ];
    let findings = files.into_iter().flat_map(|(path, all)| {
        all.into_iter().filter_map(move |it| config.levels.finding(path, it))
    });
    findings.collect()
}

/// The same, and a warning of any edit that would loosen the charter.
pub fn of_ledger(judgement: &Judgement) -> Vec<Finding> {
    let amendment = judgement.config.amendment.as_ref().map(|it| Finding {
        path: config::FILE_NAME.into(),
        line: None,
        rule: Rule::Charter,
        severity: Severity::Warning,
        message: format!(
            "an edit has no effect until the Captain seals it. It would {}",
            clip(&it.changes.join("; "), 600)
        ),
        help: "undo it, or ask the Captain, who finds it in `loom inbox`".into(),
    });
    of_record(judgement.config, &judgement.ledger).into_iter().chain(amendment).collect()
}

/// The findings on those of these lines that have several keystones in force.
pub fn of_forks(judgement: &Judgement, lines: impl IntoIterator<Item = Line>) -> Vec<Finding> {
    let (ledger, config) = (&judgement.ledger, judgement.config);
    let of_line = |line: Line| {
        let fork = ledger.fork(&line, config.zone)?;
        let ids: Vec<&str> = fork.iter().map(|&place| &*ledger[place].id).collect();
        let (parties, topic, count, first) = (Code::join(&line.0, "-"), &line.1, ids.len(), ids[0]);
        let message =
            format!("{parties} have {count} keystones in force on `{topic}`; {first} comes first");
        let help = format!(
            "agree on one sentence and stamp its joint with `supersedes: [{}]`, \
             or have the Captain void all but one",
            ids.join(", ")
        );
        let path =
            judgement.joint_of(fork[0]).map_or(&*config.paths.keystones, |id| &judgement[id].path);
        config.levels.finding(path, Rule::BaselineFork.at(None, message, help))
    };
    lines.into_iter().filter_map(of_line).collect()
}

/// Every finding in the root, in order.
pub fn all(judgement: &Judgement) -> Vec<Finding> {
    among(judgement, judgement.files.unordered())
}

/// The findings on these files and on the ledger, in order.
pub(crate) fn among(judgement: &Judgement, files: impl Iterator<Item = FileId>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = files.flat_map(|id| of(judgement, id)).collect();
    findings.extend(of_ledger(judgement));
    findings.extend(of_forks(judgement, judgement.ledger.shared_lines()));
    findings.sort();
    findings
}

/// The files whose findings can change though no file that they name does.
pub fn undecided(judgement: &Judgement) -> Vec<FileId> {
    let roles = [Role::Joint, Role::Seal, Role::Void];
    roles.into_iter().flat_map(|it| judgement.on_agenda(it)).collect()
}
