//! What a reference leads to, and the edges of the thread graph.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashMap;
use loom_format::artifact::stamp::split_extension;
use loom_format::text::nfc;
use loom_format::{
    Artifact, KeystoneId, Ledger, Reference, Role, Row, RowId, Time, notice_id, path, sorted,
};
use smallvec::SmallVec;

use super::memo::Memo;
use crate::agenda::Agenda;
use crate::config::Config;
use crate::drift::GuardModels;
use crate::files::{FileId, Files, Target};
use crate::inputs::JudgeInputs;
use crate::outcome::{Outcome, State};
use crate::task_draft;

/// Why a reference leads nowhere.
#[derive(Debug)]
pub(crate) enum Break {
    Unresolved,
    Ambiguous(Vec<FileId>),
    Outside,
}

pub(crate) type Few<T> = SmallVec<[T; 4]>;

/// A file may cite a joint by the id that judging gives it. So the graph also holds what has been
/// decided so far, and grows with that.
pub struct Graph<'a> {
    pub files: &'a Files,
    pub config: &'a Config,
    /// A copy of the root's, with the rows that are due.
    pub ledger: Ledger,
    pub(crate) models: Option<&'a dyn GuardModels>,
    pub(crate) agenda: Agenda,
    /// Of the joints that had no row.
    pub(crate) outcomes: HashMap<FileId, Outcome>,
    /// The ids that they have, or would have if ratified.
    drafted: HashMap<KeystoneId, FileId>,
    /// The rows that the Captain's answers on the agenda carry.
    pub(crate) carried: BTreeMap<KeystoneId, Row>,
    task_drafts: HashMap<FileId, OnceCell<Option<Box<Row>>>>,
    inputs: JudgeInputs<'a>,
    pub(super) memo: Memo,
}

impl std::ops::Index<FileId> for Graph<'_> {
    type Output = Artifact;

    fn index(&self, id: FileId) -> &Artifact {
        &self.files[id]
    }
}

impl<'a> Graph<'a> {
    pub(crate) fn link(inputs: JudgeInputs<'a>, agenda: Agenda) -> Self {
        let JudgeInputs { files, config, models, .. } = inputs;
        let (outcomes, drafted, memo) = Default::default();
        let task_drafts = files.tasks().map(|id| (id, OnceCell::new())).collect();
        let ledger = inputs.ledger.clone();
        let answers =
            agenda.iter().copied().filter(|&id| matches!(files.role(id), Role::Seal | Role::Void));
        let answers =
            files.sorted(answers).into_iter().map(|id| &files[id]).filter(|it| it.is_answer());
        let rows = answers.filter_map(|it| Row::draft(it.header.draft.as_ref()?));
        let carried = rows.map(|row| (row.id.clone(), row)).collect();
        Self {
            files,
            config,
            ledger,
            models,
            agenda,
            outcomes,
            drafted,
            carried,
            task_drafts,
            inputs,
            memo,
        }
    }

    pub(crate) fn add_outcome(&mut self, joint: FileId, outcome: Outcome) {
        if let Some(Row { id, .. }) = &outcome.draft {
            if !self.files.mentioning(id).is_empty() && self.by_id(id) != Some(Target::File(joint))
            {
                self.memo.later = Default::default();
            }
            self.drafted.entry(id.clone()).or_insert(joint);
        }
        self.outcomes.insert(joint, outcome);
    }

    pub(crate) fn add_row(&mut self, row: Row) -> RowId {
        self.memo.later = Default::default();
        self.ledger.push_due(row)
    }

    /// The files on the agenda that have this role, in no order.
    pub fn on_agenda(&self, role: Role) -> impl Iterator<Item = FileId> + '_ {
        self.agenda.iter().copied().filter(move |&id| self.files.role(id) == role)
    }

    /// The joints that had no row, in order of path.
    pub fn judged(&self) -> Vec<FileId> {
        self.files.sorted(self.outcomes.keys().copied())
    }

    /// What became of one of those.
    pub fn state(&self, joint: FileId) -> Option<&State> {
        self.outcomes.get(&joint).map(|outcome| &outcome.state)
    }

    /// Whether it, or a file that stands for its sentence, says `direction-change`.
    pub fn changes_direction(&self, joint: FileId) -> bool {
        self.outcomes.get(&joint).is_some_and(|outcome| outcome.changes_direction)
    }

    pub(crate) fn outcome_of(&self, id: &str) -> Option<&Outcome> {
        self.outcomes.get(self.drafted.get(id)?)
    }

    /// The row that a joint would have, or the draft of a task.
    pub fn draft(&self, file: FileId) -> Option<&Row> {
        self.outcomes.get(&file).map_or_else(|| self.task_draft(file), |it| it.draft.as_ref())
    }

    pub fn task_draft(&self, task: FileId) -> Option<&Row> {
        let make = || task_draft::row(&self[task], self.config.zone).map(Box::new);
        self.task_drafts.get(&task)?.get_or_init(make).as_deref()
    }

    /// The task whose present text has this id.
    pub fn task_with(&self, id: &str) -> Option<FileId> {
        let has_it = |&task: &FileId| self.task_draft(task).is_some_and(|draft| draft.id == id);
        let tasks = self.files.mentioning(id).iter().copied().filter(has_it);
        tasks.min_by_key(|&task| &self[task].path)
    }

    /// The first joint or task whose draft has this id.
    pub fn drafted(&self, id: &str) -> Option<FileId> {
        self.drafted.get(id).copied().or_else(|| self.task_with(id))
    }

    pub fn row_or_draft(&self, id: &str) -> Option<&Row> {
        self.ledger
            .row(id)
            .or_else(|| self.draft(self.drafted(id)?))
            .or_else(|| self.carried.get(id))
    }

    pub fn time(&self, file: &Artifact) -> Time {
        let first_seen = self.inputs.first_seen.filter(|_| file.is_time_local(self.config.zone));
        first_seen
            .and_then(|it| it.time(file, self.config.zone))
            .unwrap_or_else(|| file.time(self.config.zone))
    }

    /// The other files of the root that have been looked for so far, and whether each is there.
    pub fn plain_files(&self) -> Vec<(String, bool)> {
        self.memo.plain_files.borrow().clone().into_iter().collect()
    }
}

impl Graph<'_> {
    /// Follows a reference that stands in a file of `folder`.
    pub(crate) fn resolve(&self, folder: &str, reference: &Reference) -> Result<Target, Break> {
        let name = reference.name();
        let candidates = self.candidates(name);
        let in_folder = |folder: &str| -> Few<FileId> {
            let is_there = |&id: &FileId| nfc(self[id].folder()) == nfc(folder);
            candidates.iter().copied().filter(is_there).collect()
        };
        if name == reference.text
            && let found @ [_, ..] = &in_folder(folder)[..]
        {
            return self.choose(found);
        }

        let text = self.without_location(&reference.text);
        let from_root = path::join("", text.unwrap_or(&reference.text));
        let from_file =
            if text.is_some() { from_root.clone() } else { path::join(folder, &reference.text) };
        let places = [from_file.ok_or(Break::Outside)?].into_iter().chain(from_root);
        let places: Few<String> = places.collect();
        if places.iter().any(|place| path::is_in_lane(place)) {
            return Err(Break::Outside);
        }
        for place in &places {
            if let found @ [_, ..] = &in_folder(path::folder(place))[..] {
                return self.choose(found);
            }
        }

        // A stamped name is found wherever its file has been moved or archived.
        if !candidates.is_empty() && (name == reference.text || reference.is_stamped()) {
            return self.choose(&candidates);
        }
        if let Some(target) = self.in_ledger(reference) {
            return Ok(target);
        }
        let exists = |path: String| {
            let mut known = self.memo.plain_files.borrow_mut();
            let look = |path: &String| self.inputs.plain_files.is_some_and(|it| it.has(path));
            *known.entry(path).or_insert_with_key(look)
        };
        let is_there = |place: &String| exists(place.clone()) || exists(format!("{place}.md"));
        if places.iter().any(is_there) { Ok(Target::Other) } else { Err(Break::Unresolved) }
    }

    /// An absolute path into the root, as a path from the root. Each worktree and each clone has its own
    /// way to coord.
    fn without_location<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = text.strip_prefix("file://").unwrap_or(text);
        let from_root = || text.strip_prefix(self.inputs.location?.to_str()?)?.strip_prefix('/');
        let from_coord =
            || Some(&text[text.rfind(&format!("/{}/", self.config.paths.coord))? + 1..]);
        text.starts_with('/').then(|| from_root().or_else(from_coord))?
    }

    /// The files with this name; if there are none, those with this stem.
    fn candidates(&self, name: &str) -> Few<FileId> {
        let like = self.files.like(name).iter().copied();
        let mut found: Few<FileId> = like.clone().filter(|&id| self[id].name == name).collect();
        if found.is_empty() {
            found.extend(like.filter(|&id| split_extension(&self[id].name).0 == name));
        }
        found
    }

    fn choose(&self, candidates: &[FileId]) -> Result<Target, Break> {
        if let [only] = candidates {
            return Ok(Target::File(*only));
        }
        let mut found = self.files.sorted(candidates.iter().copied());
        // A message outranks the attachments that share its stem.
        if found.iter().any(|&id| self[id].role != Role::Attachment) {
            found.retain(|&id| self[id].role != Role::Attachment);
        }
        let first = &self[found[0]];
        let is_same_thing = |other: &Artifact| {
            let is_copy = first.sha256.is_some() && other.sha256 == first.sha256;
            let is_signal = other.role == Role::Signal && other.folder() == first.folder();
            (other.name == first.name && (is_copy || self.is_ratified(found[0]))) || is_signal
        };
        if found[1..].iter().all(|&id| is_same_thing(&self[id])) {
            Ok(Target::File(found[0]))
        } else {
            Err(Break::Ambiguous(found))
        }
    }

    fn in_ledger(&self, reference: &Reference) -> Option<Target> {
        let id = reference.id();
        if let Some(target) = self.by_id(id.as_deref().unwrap_or(&reference.text)) {
            return Some(target);
        }
        let names = [reference.name().to_owned(), format!("{}.md", reference.name())];
        let mut joints = names.iter().flat_map(|name| self.ledger.of_joint(name));
        let mut consents = names.iter().flat_map(|name| self.ledger.consented_by(name));
        joints.next().map(Target::Keystone).or_else(|| consents.next().map(Target::Consent))
    }

    /// The joint of a keystone, ratified or not yet; failing that, its row or its notice. Or a task.
    pub fn by_id(&self, id: &str) -> Option<Target> {
        if let Some(place) = self.ledger.keystone(id) {
            return Some(self.joint_of(place).map_or(Target::Keystone(place), Target::File));
        }
        let file = self.drafted.get(id).copied().or_else(|| self.files.notices(id).next());
        let file = file.or_else(|| self.task_with(id))?;
        Some(self.subject(Target::File(file)))
    }

    /// The file that a row or a draft came from, wherever it lies now: a joint, or failing that an
    /// adopted one or a task.
    pub fn source_of(&self, row: &Row) -> Option<FileId> {
        let rank = |&id: &FileId| (self[id].role != Role::Joint, &self[id].path);
        self.files.named(&row.terms.name).min_by_key(rank)
    }

    /// The source of a row, if it is a joint.
    pub fn joint_of(&self, place: RowId) -> Option<FileId> {
        self.source_of(&self.ledger[place]).filter(|&id| self[id].role == Role::Joint)
    }

    /// What citing this means: for a notice, its joint; for an adopted joint, its row.
    pub fn subject(&self, target: Target) -> Target {
        let Target::File(id) = target else { return target };
        let file = &self[id];
        if file.role == Role::Adopted {
            return self.ledger.of_joint(&file.name).next().map_or(target, Target::Keystone);
        }
        let names = file.header.cites.iter().filter(|_| file.role == Role::Notice);
        let joints = names.flat_map(|reference| self.files.named(reference.name()));
        joints.min_by_key(|&joint| &self[joint].path).map_or(target, Target::File)
    }

    /// What a file's back-references lead to. Broken ones are left out.
    pub fn targets(&self, id: FileId) -> Few<Target> {
        let file = &self[id];
        let resolved =
            file.header.cites.iter().filter_map(|it| self.resolve(file.folder(), it).ok());
        resolved.map(|target| self.subject(target)).collect()
    }

    /// The files that this one cites.
    pub fn parents(&self, id: FileId) -> Few<FileId> {
        self.targets(id).into_iter().filter_map(Target::file).collect()
    }

    /// The files that cite this one, in order of path.
    pub fn children(&self, id: FileId) -> Vec<FileId> {
        let mut children = self.mentioning(id);
        children.retain(|&child| self.parents(child).contains(&id));
        children
    }

    /// At least the files that name this one in any way, in order of path.
    pub(crate) fn mentioning(&self, id: FileId) -> Vec<FileId> {
        let file = &self[id];
        let mut found = self.files.mentioning(&file.name).to_vec();
        if file.role == Role::Joint {
            for keystone in self.ids_of_joint(&file.name) {
                found.extend(self.files.mentioning(&keystone));
            }
        }
        if let Some(draft) = self.task_draft(id) {
            found.extend(self.files.mentioning(&draft.id));
        }
        self.files.sorted(found)
    }

    /// The ids of the notices that a joint of this name has had.
    pub(crate) fn noticed_ids(&self, name: &str) -> Vec<KeystoneId> {
        let files = self.files.mentioning(name).iter().map(|&id| &self[id]);
        let is_its_notice = |file: &&Artifact| {
            file.role == Role::Notice && file.header.cites.iter().any(|it| it.name() == name)
        };
        files.filter(is_its_notice).filter_map(|notice| notice_id(&notice.name)).collect()
    }

    /// Every id that a joint of this name has had in a row or a notice, or has now.
    pub fn ids_of_joint(&self, name: &str) -> Vec<KeystoneId> {
        let noticed = self.noticed_ids(name).into_iter().map(|id| self.stored_id(id));
        let rows = self.ledger.of_joint(name).map(|place| self.ledger[place].id.clone());
        let drafts = self.files.named(name).filter_map(|id| self.draft(id));
        sorted(noticed.chain(rows).chain(drafts.map(|row| row.id.clone())))
    }

    /// The id under which the ledger has this keystone, which differs for a row without `v`.
    pub(crate) fn stored_id(&self, id: KeystoneId) -> KeystoneId {
        self.ledger.keystone(&id).map_or(id, |place| self.ledger[place].id.clone())
    }

    /// The rows of the joint with this file's name.
    pub fn rows_of(&self, joint: FileId) -> impl Iterator<Item = RowId> + '_ {
        self.ledger.of_joint(&self[joint].name)
    }

    /// Whether a file's author is a party to a joint.
    pub(crate) fn is_by_party(&self, id: FileId, joint: FileId) -> bool {
        self[id].author().is_some_and(|code| self[joint].codes().contains(&code))
    }

    /// Whether this is a joint with a row, on disk or derived just now.
    pub fn is_ratified(&self, id: FileId) -> bool {
        let file = &self[id];
        file.role == Role::Joint && self.ledger.of_joint(&file.name).next().is_some()
    }

    /// Whether this is a joint whose row is on disk.
    pub(crate) fn is_recorded(&self, id: FileId) -> bool {
        let file = &self[id];
        file.role == Role::Joint
            && self.ledger.of_joint(&file.name).any(|at| self.ledger.is_written(at))
    }
}
