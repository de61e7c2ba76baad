//! What the daemon says: each effect once, and each finding once it has stood for a moment.

use std::io::Write;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use loom_app::{Loom, Root};
use loom_format::text::{label, safe_json, visible};
use loom_format::{Error, Finding, Reference, Role, RootPath, Rule, path};
use loom_judge::plan::{Action, Effect};
use loom_judge::{FileId, Judgement, findings};
use serde::Serialize;

/// Files of one thread arrive in any order, and some are written in several goes. A finding that
/// is gone within this time was never news.
const GRACE: Duration = Duration::from_millis(500);
/// Of the files with findings, each report looks at this many again.
const MOST_REVIEWED: usize = 100;

#[derive(Default)]
pub(super) struct Journal {
    prints_json: bool,
    /// The findings that have been logged and still stand, by path.
    logged: HashMap<RootPath, Vec<Finding>>,
    /// The paths that changed, and when.
    suspects: HashMap<String, Instant>,
    suspects_all: bool,
    next_report: Option<Instant>,
    /// Files outside coord that are cited and missing. No watch would see them come.
    awaited: HashSet<String>,
    failure: Option<Error>,
}

pub(super) fn print(value: &impl Serialize) {
    // A reader that has gone is no reason to stop weaving.
    let _ = serde_json::to_string(value)
        .map(|json| writeln!(std::io::stdout(), "{}", safe_json(&json)));
}

pub(super) fn failure(error: &Error, consequence: &str) {
    tracing::error!(help = &*error.help, "{}{consequence}", visible(&error.message));
}

pub(super) fn finding(finding: &Finding, prints_json: bool) {
    let Finding { path, line, rule, message, help, .. } = finding;
    let (path, rule, message, help) = (&**path, rule.name(), visible(message), help.as_str());
    if finding.is_error() {
        tracing::error!(rule, path, line, help, "{message}");
    } else {
        tracing::warn!(rule, path, line, help, "{message}");
    }
    if prints_json {
        print(finding);
    }
}

impl Journal {
    pub(super) fn new(prints_json: bool) -> Self {
        Self { prints_json, ..Self::default() }
    }

    pub(super) fn effect(&self, effect: &Effect) {
        let (id, path, agreement) =
            (effect.id.as_str(), &*effect.path, effect.agreement.as_deref());
        match effect.action {
            Action::Filed => {}
            Action::Routed => tracing::info!(id, agreement, notice = path, "routed to the Captain"),
            action => tracing::info!(id, agreement, "{}", label(action)),
        }
        if self.prints_json {
            print(effect);
        }
    }

    /// Logs a failure when it starts or changes, and again when it ends.
    pub(super) fn outcome(&mut self, error: Option<Error>) {
        match &error {
            _ if error == self.failure => {}
            Some(error) => failure(error, "; loom keeps trying"),
            None => tracing::info!("caught up"),
        }
        self.failure = error;
    }

    /// Logs the warnings of joints that are getting their rows, and will not be judged again.
    pub(super) fn note_ratified(&mut self, judgement: &Judgement<'_>) {
        for joint in judgement.judged().into_iter().filter(|&joint| judgement.is_ratified(joint)) {
            self.log(&judgement[joint].path, findings::of(judgement, joint));
        }
    }

    pub(super) fn suspect(&mut self, path: &str) {
        let now = Instant::now();
        self.suspects.insert(path.to_owned(), now);
        self.next_report.get_or_insert(now + GRACE);
    }

    pub(super) fn suspect_everything(&mut self) {
        self.suspects_all = true;
        self.next_report.get_or_insert(Instant::now() + GRACE);
    }

    pub(super) fn next_report(&self) -> Option<Instant> {
        self.next_report
    }

    pub(super) fn awaits_files(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub(super) fn awaited_file_arrived(&mut self, root: &Root) -> bool {
        let has_arrived = self.awaited.iter().any(|path| root.has_file(path));
        if has_arrived {
            self.awaited.clear();
            self.suspect_everything();
        }
        has_arrived
    }

    /// Reports on the whole root at once.
    pub(super) fn report_all(&mut self, loom: &mut Loom) {
        (self.suspects, self.suspects_all) = (HashMap::default(), true);
        self.report(loom);
    }

    /// Whether a report was due, and was made.
    pub(super) fn report_due(&mut self, loom: &mut Loom, is_postponed: bool) -> bool {
        let is_due = self.next_report.is_some_and(|when| when <= Instant::now());
        match (is_due, is_postponed) {
            (true, true) => self.next_report = Some(Instant::now() + GRACE),
            (true, false) => self.report(loom),
            (false, _) => {}
        }
        is_due && !is_postponed
    }

    fn report(&mut self, loom: &mut Loom) {
        let due: Vec<String> =
            self.suspects.extract_if(|_, when| when.elapsed() >= GRACE).map(|it| it.0).collect();
        self.suspects.shrink_to_fit();
        let oldest = self.suspects.values().min();
        self.next_report = oldest.map(|&when| (when + GRACE).max(Instant::now() + GRACE / 2));
        let is_whole = std::mem::take(&mut self.suspects_all);
        let logged = self.logged.keys().take(MOST_REVIEWED).map(|it| &**it);
        let names = Vec::from_iter(due.iter().map(|it| &**it).chain(logged).map(path::name));
        // A ledger that cannot be read has been reported by the pass.
        let judged = if is_whole { loom.judge() } else { loom.judge_changes(&names) };
        let Ok(judgement) = judged else { return };
        self.review(&judgement, &due, is_whole);
        if is_whole {
            self.awaited.clear();
        }
        let cited = judgement.plain_files();
        let missing =
            cited.iter().filter(|(path, is_there)| !is_there && !loom.root.is_woven(path));
        let unstamped = missing.map(|it| &it.0).filter(|path| !Reference::to(path).is_stamped());
        self.awaited.extend(unstamped.take(1000 - self.awaited.len()).cloned());
    }

    fn review(&mut self, judgement: &Judgement<'_>, due: &[String], is_whole: bool) {
        let files = judgement.files;
        let mut ids: Vec<FileId> =
            if is_whole { files.unordered().collect() } else { findings::undecided(judgement) };
        ids.extend(self.logged.keys().take(MOST_REVIEWED).filter_map(|path| files.at(path)));
        for path in due {
            ids.extend(files.at(path));
            ids.extend(files.mentioning(path::name(path)).iter().copied());
        }
        ids.retain(|&id| !self.suspects.contains_key(&*files[id].path));
        let ids = files.sorted(ids);
        let ledger_path = &judgement.config.paths.keystones;
        self.logged.retain(|path, _| files.at(path).is_some() || **path == **ledger_path);

        let joints = ids.iter().map(|&id| &files[id]).filter(|file| file.role == Role::Joint);
        let rows = joints.flat_map(|joint| judgement.ledger.of_joint(&joint.name));
        let lines = rows.map(|place| judgement.ledger[place].terms.line());
        let lines = if is_whole { judgement.ledger.shared_lines() } else { lines.collect() };
        let forks = findings::of_forks(judgement, lines);
        let mut by_path: HashMap<RootPath, Vec<Finding>> = HashMap::default();
        for finding in forks.into_iter().chain(findings::of_ledger(judgement)) {
            by_path.entry(finding.path.clone()).or_default().push(finding);
        }
        for id in ids {
            let mut findings = findings::of(judgement, id);
            findings.extend(by_path.remove(&files[id].path).into_iter().flatten());
            self.log(&files[id].path, findings);
        }
        for (path, findings) in by_path {
            self.log(&path, findings);
        }
    }

    fn log(&mut self, path: &str, mut findings: Vec<Finding>) {
        findings.retain(|finding| finding.rule != Rule::BeingWritten);
        let before = self.logged.remove(path).unwrap_or_default();
        let is_same = |old: &Finding, new: &Finding| {
            (old.rule, old.line, &old.message) == (new.rule, new.line, &new.message)
        };
        for new in findings.iter().filter(|new| !before.iter().any(|old| is_same(old, new))) {
            finding(new, self.prints_json);
        }
        if !findings.is_empty() {
            self.logged.insert(path.into(), findings);
        }
    }
}
