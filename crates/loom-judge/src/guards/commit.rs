//! What a commit brings: the difference between the judgements before and after it.

use foldhash::{HashMap, HashSet};
use loom_format::artifact::signed::substance_hash;
use loom_format::keystone::{Stop, ledger_text, rows_in};
use loom_format::receipt::{recorded_hashes, row_hash, text_hashes};
use loom_format::{
    Artifact, Digest, Finding, Ledger, Reference, Role, RootPath, Row, Rule, Severity, Violation,
    path, text,
};

use crate::files::FileId;
use crate::findings;
use crate::judgement::Judgement;
use crate::plan::{self, Action, Effect};
use crate::vicinity::{Member, Vicinity};

/// A committed file of coord or the inbox that the commit edits, moves or deletes.
pub struct Departure {
    pub from: RootPath,
    /// Where the file of that name is now.
    pub to: Option<RootPath>,
    pub edit: Edit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    None,
    /// What a formatter does: white space, quotes and the spelling of markup.
    Layout,
    /// From this line on.
    Content(Option<usize>),
    /// It was a signal whose pass could not complete, or only its encoding has changed.
    Repair,
}

impl Edit {
    pub fn between(name: &str, old: &[u8], new: &[u8]) -> Self {
        if substance_hash(name, old).is_some_and(|it| Some(it) == substance_hash(name, new)) {
            return Self::Layout;
        }
        let (Ok(old), Ok(new)) = (text::decode(old), text::decode(new)) else {
            // Saving a garbled file in another encoding does not edit it.
            let is_resaved = recorded_hashes(name, old).contains(&text_hashes(new)[1]);
            return if is_resaved && text::decode(new).is_ok() {
                Self::Repair
            } else {
                Self::Content(None)
            };
        };
        let is_binary = old.contains('\0') || new.contains('\0');
        let marks = |text: &str| text.chars().filter(|c| !c.is_whitespace()).collect::<String>();
        if !is_binary && marks(&old) == marks(&new) {
            return Self::Layout;
        }
        let same =
            old.lines().zip(new.lines()).take_while(|(old, new)| old.trim() == new.trim()).count();
        Self::Content((!is_binary).then_some(same + 1))
    }
}

/// What a finding is, wherever its file or line has moved.
type Identity = (String, Rule, Severity, String);

fn identity(finding: &Finding) -> Identity {
    (path::name(&finding.path).to_owned(), finding.rule, finding.severity, finding.message.clone())
}

/// A departing file as it was.
struct Former {
    file: Artifact,
    findings: usize,
    is_sound: bool,
    /// For a stop that still stands, the names of what it cites.
    stops: Vec<String>,
}

/// The files that a commit can bear on, if it only adds files and rows.
pub struct Nearby {
    paths: Vec<String>,
    /// Nothing is wrong there and nothing is due, so the commit brings no finding.
    pub is_quiet: bool,
}

impl Nearby {
    pub fn of(after: &Judgement, paths: &[&str], rows: &[Row]) -> Self {
        let (mut near, undecided) =
            (Vicinity::new(after.files, &after.ledger), findings::undecided(after));
        paths.iter().for_each(|path| near.add_name(&text::nfc(path::name(path))));
        rows.iter().for_each(|row| near.add_names_in(row));
        undecided.iter().filter_map(|&id| after.draft(id)).for_each(|row| near.add_name(&row.id));
        // No name leads to an inert file, such as a link.
        near.add_files(paths.iter().filter_map(|path| after.files.at(path)).chain(undecided));
        let files = near.filter_map(|it| if let Member::File(id) = it { Some(id) } else { None });
        let files = Vec::from_iter(files);
        Self {
            is_quiet: findings::among(after, files.iter().copied()).is_empty()
                && plan::all(after).is_empty(),
            paths: files.into_iter().map(|id| after.files.path(id).to_owned()).collect(),
        }
    }
}

fn findings_in(judgement: &Judgement, nearby: Option<&Nearby>) -> Vec<Finding> {
    match nearby {
        Some(near) => {
            findings::among(judgement, near.paths.iter().filter_map(|it| judgement.files.at(it)))
        }
        None => findings::all(judgement),
    }
}

/// What has to be remembered of the root before the commit.
pub struct Before {
    nearby: Option<Nearby>,
    findings: HashMap<Identity, usize>,
    due: HashSet<(Action, String)>,
    formers: HashMap<RootPath, Former>,
}

impl Before {
    /// `others` are the findings that the judge does not make itself.
    pub fn of(
        judgement: &Judgement,
        nearby: Option<Nearby>,
        others: &[Finding],
        departures: &[Departure],
    ) -> Self {
        let all = [&findings_in(judgement, nearby.as_ref())[..], others].concat();
        let mut findings = HashMap::default();
        for finding in &all {
            *findings.entry(identity(finding)).or_default() += 1;
        }
        let former = |id: FileId| {
            let file = judgement[id].clone();
            let mut own = findings::of(judgement, id);
            own.extend(others.iter().filter(|finding| finding.path == file.path).cloned());
            let has_hidden_error = judgement.is_withdrawn(id) && judgement.has_error(id);
            let is_sound =
                file.stamp.is_some() && !has_hidden_error && !own.iter().any(Finding::is_error);
            let stands = file.role.is_stop() && !judgement.is_withdrawn(id);
            let cited =
                judgement.parents(id).into_iter().filter(|&it| stands && !judgement.is_settled(it));
            let stops = cited.map(|it| judgement[it].name.clone()).collect();
            (file.path.clone(), Former { file, findings: own.len(), is_sound, stops })
        };
        let due = plan::all(judgement).into_iter().map(|it| (it.action, it.id)).collect();
        let formers = departures.iter().filter_map(|it| judgement.files.at(&it.from)).map(former);
        Self { nearby, findings, due, formers: formers.collect() }
    }

    /// The findings of a commit that leaves the root as `after`, and touches the `changed` paths.
    pub fn brought(
        mut self,
        after: &Judgement,
        others: Vec<Finding>,
        departures: &[Departure],
        changed: &dyn Fn(&str) -> bool,
    ) -> Vec<Finding> {
        let mut findings = [findings_in(after, self.nearby.as_ref()), others].concat();
        findings.retain(|finding| match self.findings.get_mut(&identity(finding)) {
            Some(count) if *count > 0 => {
                *count -= 1;
                false
            }
            _ => true,
        });
        let respaced = departures.iter().filter(|it| it.edit == Edit::Layout);
        let respaced: HashSet<&RootPath> = respaced.filter_map(|it| it.to.as_ref()).collect();
        findings.retain(|finding| {
            finding.rule != Rule::BodyChanged || !respaced.contains(&finding.path)
        });
        for loosening in findings.iter_mut().filter(|it| it.rule == Rule::Charter) {
            loosening.severity = Severity::Error;
        }
        // An objection or a withdrawal must be free to land, though it leaves a joint in error.
        let is_of_consent = |finding: &Finding| finding.rule.name().starts_with("consent-");
        let has_lost_consent = findings.iter().any(|it| is_of_consent(it) && !changed(&it.path));
        for finding in findings.iter_mut().filter(|finding| !changed(&finding.path)) {
            if is_of_consent(finding) || (has_lost_consent && finding.rule == Rule::Authority) {
                finding.severity = Severity::Warning;
            }
        }

        let violations = departures.iter().filter_map(|departure| {
            let violation = immutable(self.formers.get(&departure.from)?, departure, after)?;
            Some((departure.to.as_ref().unwrap_or(&departure.from).clone(), violation))
        });
        let violations = violations.chain(self.unwoven(after));
        findings.extend(violations.filter_map(|(path, it)| after.config.levels.finding(&path, it)));
        findings
    }

    fn unwoven(&self, after: &Judgement) -> Vec<(RootPath, Violation)> {
        let effects = plan::all(after).into_iter();
        let new = effects.filter(|it| !self.due.contains(&(it.action, it.id.clone())));
        let violation = |effect: Effect| {
            let what = match effect.action {
                Action::Ratified | Action::Sealed => "its row",
                Action::Revoked => "the row that revokes it",
                Action::Routed => "its notice",
                Action::Held => "the drift guard's hold",
                Action::Voided | Action::Escalated | Action::Filed => return None,
            };
            let help = format!("run `loom weave`, and add {}", effect.path);
            let message = format!("this joint is committed without {what}");
            Some((effect.source_ref?, Rule::Unwoven.at(None, message, help)))
        };
        new.filter_map(violation).collect()
    }
}

fn texts(references: &[Reference]) -> Vec<&str> {
    references.iter().map(|reference| &*reference.text).collect()
}

/// What no repair of a sound file may change.
pub fn says_the_same(old: &Artifact, new: &Artifact) -> bool {
    (old.agreement(), old.header.mode, old.role, texts(&old.header.cites))
        == (new.agreement(), new.header.mode, new.role, texts(&new.header.cites))
}

/// In YAML, white space alone can bring a key in or put it out of sight.
fn has_the_same_reach(old: &Artifact, new: &Artifact) -> bool {
    let [old, new] = [&old.header, &new.header].map(|it| {
        let by = it.by.as_ref().map(|by| &by.value);
        let parties = it.parties.as_ref().map(|parties| &parties.value);
        let tools = it.frame.as_ref().map(|frame| &frame.tools);
        let links = [&it.withdraws, &it.supersedes].map(|it| texts(it));
        (links, &it.topic, &it.to, it.to_all, by, parties, tools)
    });
    old == new
}

fn immutable(former: &Former, departure: &Departure, after: &Judgement) -> Option<Violation> {
    let old = &former.file;
    if !former.is_sound || matches!(old.role, Role::Notice | Role::Adopted) {
        return None;
    }
    let Some(id) = departure.to.as_ref().and_then(|path| after.files.at(path)) else {
        return deletion(former, after);
    };
    let new = &after[id];
    let means_the_same = says_the_same(old, new);
    let line = match departure.edit {
        Edit::None | Edit::Repair => return None,
        Edit::Layout if means_the_same && has_the_same_reach(old, new) => return None,
        Edit::Layout => new.agreement_line(),
        Edit::Content(_)
            if means_the_same
                && old.header.signature.is_none()
                && after.signed_word(id).is_some() =>
        {
            return None;
        }
        // Heeding a warning is a repair too.
        Edit::Content(_) if means_the_same && findings::of(after, id).len() < former.findings => {
            return None;
        }
        Edit::Content(line) => line,
    };
    let help = "restore it with `git restore --source=HEAD --staged --worktree`, and say the new \
        thing in a new file that cites it";
    Some(Rule::Immutable.at(line, "a sound stamped file that is committed may not be edited", help))
}

/// Files that others cite leave errors behind. These leave none, and would free what they stop.
fn deletion(former: &Former, after: &Judgement) -> Option<Violation> {
    if former.file.is_answer() {
        let help = "restore it; a seal that cites a void replaces it";
        return (former.file.role == Role::Void).then(|| {
            Rule::Immutable.at(None, "the Captain's void is a record, and may not be deleted", help)
        });
    }
    let stopped = former.stops.iter().find(|name| after.files.named(name).next().is_some())?;
    let message =
        format!("taking this file away breaks an open thread: it stands against {stopped}");
    Some(Rule::Immutable.at(None, message, "restore it; its author can withdraw it in a new file"))
}

fn canonical_lines(bytes: &[u8]) -> HashSet<Digest> {
    ledger_text(bytes)
        .lines()
        .map(|line| row_hash(line.trim().trim_start_matches('\u{feff}')))
        .collect()
}

/// The rows of `old` that are not among the lines of `new`. `counted` is the ledger that `old` gives:
/// a row that has no effect for want of a signature may go.
pub fn rows_lost(counted: &Ledger, old: &[u8], new: &[u8]) -> Vec<Row> {
    if new.starts_with(old) {
        return Vec::new();
    }
    let kept = canonical_lines(new);
    let counts = |row: &Row| {
        let answered = || counted.row(row.keystone_id()).unwrap_or(row);
        counted.row(&row.id).is_some_and(|it| it.lacks_signature.is_none())
            && (!row.is_sealed || row.proof_by(answered(), &counted.trust).is_ok())
    };
    rows_in(old).filter(|row| !kept.contains(&row.hash()) && counts(row)).collect()
}

/// A violation for each of those.
pub fn lost_rows(counted: &Ledger, old: &[u8], new: &[u8]) -> Vec<Violation> {
    let ids = std::cell::LazyCell::new(|| HashSet::from_iter(rows_in(new).map(|it| it.id)));
    let violation = |row: Row| {
        let what = if ids.contains(&row.id) { "changed" } else { "removed or changed" };
        let message =
            format!("the row {} was {what}: \"{}\"", row.id, text::clip(&row.terms.agreement, 200));
        let help =
            "put the row back; rows are only appended. To end a keystone, supersede or void it";
        Rule::Ledger.at(None, message, help)
    };
    rows_lost(counted, old, new).into_iter().map(violation).collect()
}

/// The stops of `old` that `new` lacks.
pub fn stops_lost<'a>(old: &'a Ledger, new: &Ledger) -> Vec<&'a Stop> {
    let is_lost = |stop: &&Stop| !new.stops_under(&stop.file).any(|it| it.line() == stop.line());
    old.stops()
        .filter(|it| it.proof.is_some() || it.effective_at.is_some())
        .filter(is_lost)
        .collect()
}

/// A violation for each of those.
pub fn lost_stops(old: &Ledger, new: &Ledger) -> Vec<Violation> {
    let violation = |stop: &Stop| {
        let message =
            format!("the record of {} was removed or changed", text::clip(&stop.file, 255));
        Rule::Ledger.at(None, message, "put the line back; stops are only appended")
    };
    stops_lost(old, new).into_iter().map(violation).collect()
}
