//! What a reference leads to, and the edges of the thread graph.

use smallvec::SmallVec;

use super::{FileId, Weave};
use loom_format::artifact::{Artifact, Reference, Role, notice_id, path, stamp::split_extension};
use loom_format::keystone::{Row, RowId};
use loom_format::text::nfc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    File(FileId),
    /// A keystone whose joint has been pruned.
    Keystone(RowId),
    /// A pruned consent of this keystone.
    Consent(RowId),
    /// Some other file of the root.
    Other,
}

/// Why a reference leads nowhere.
#[derive(Debug)]
pub(super) enum Break {
    Unresolved,
    Ambiguous(Vec<FileId>),
    Outside,
}

pub(super) type Few<T> = SmallVec<[T; 4]>;

impl Weave<'_> {
    /// Follows a reference that stands in a file of `folder`.
    pub(super) fn resolve(&self, folder: &str, reference: &Reference) -> Result<Target, Break> {
        let name = reference.name();
        let candidates = self.candidates(name);
        let in_folder = |folder: &str| -> Few<FileId> {
            let is_there = |&id: &FileId| nfc(self.files[id].folder()) == nfc(folder);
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
        let is_there = |place: &String| {
            (self.scene.exists)(place) || (self.scene.exists)(&format!("{place}.md"))
        };
        if places.iter().any(is_there) { Ok(Target::Other) } else { Err(Break::Unresolved) }
    }

    /// An absolute path into the root, as a path from the root.
    fn without_location<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = text.strip_prefix("file://").unwrap_or(text);
        text.strip_prefix(self.scene.location)?.strip_prefix('/')
    }

    /// The files with this name; if there are none, those with this stem.
    fn candidates(&self, name: &str) -> Few<FileId> {
        let like = self.files.like(name).iter().copied();
        let mut found: Few<FileId> =
            like.clone().filter(|&id| self.files[id].name == name).collect();
        if found.is_empty() {
            found.extend(like.filter(|&id| split_extension(&self.files[id].name).0 == name));
        }
        found
    }

    fn choose(&self, candidates: &[FileId]) -> Result<Target, Break> {
        if let [only] = candidates {
            return Ok(Target::File(*only));
        }
        let mut found = candidates.to_vec();
        self.files.sort(&mut found);
        // A message outranks the attachments that share its stem.
        if found.iter().any(|&id| self.files[id].role != Role::Attachment) {
            found.retain(|&id| self.files[id].role != Role::Attachment);
        }
        let first = &self.files[found[0]];
        let is_same_thing = |other: &Artifact| {
            let is_copy = first.sha256.is_some() && other.sha256 == first.sha256;
            let is_signal = other.role == Role::Signal && other.folder() == first.folder();
            (other.name == first.name && (is_copy || self.is_ratified(found[0]))) || is_signal
        };
        if found[1..].iter().all(|&id| is_same_thing(&self.files[id])) {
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
        let file = self.derived.get(id).copied().or_else(|| self.files.notices(id).next());
        let file = file.or_else(|| self.task_with(id))?;
        Some(self.subject(Target::File(file)))
    }

    /// The file that a row or a draft came from, wherever it lies now: a joint, or failing that an
    /// adopted one or a task.
    pub(super) fn source_of(&self, row: &Row) -> Option<FileId> {
        let rank = |&id: &FileId| (self.files[id].role != Role::Joint, &self.files[id].path);
        self.files.named(&row.terms.name).min_by_key(rank)
    }

    /// The source of a row, if it is a joint.
    pub fn joint_of(&self, place: RowId) -> Option<FileId> {
        self.source_of(&self.ledger[place]).filter(|&id| self.files[id].role == Role::Joint)
    }

    /// What citing this means: for a notice, its joint; for an adopted joint, its row.
    pub fn subject(&self, target: Target) -> Target {
        let Target::File(id) = target else { return target };
        let file = &self.files[id];
        if file.role == Role::Adopted {
            return self.ledger.of_joint(&file.name).next().map_or(target, Target::Keystone);
        }
        let names = file.header.cites.iter().filter(|_| file.role == Role::Notice);
        let joints = names.flat_map(|reference| self.files.named(reference.name()));
        joints.min_by_key(|&joint| &self.files[joint].path).map_or(target, Target::File)
    }

    /// What a file's back-references lead to. Broken ones are left out.
    pub fn targets(&self, id: FileId) -> Few<Target> {
        let file = &self.files[id];
        let resolved =
            file.header.cites.iter().filter_map(|it| self.resolve(file.folder(), it).ok());
        resolved.map(|target| self.subject(target)).collect()
    }

    /// The files that this one cites.
    pub fn parents(&self, id: FileId) -> Few<FileId> {
        let files = self.targets(id).into_iter();
        files
            .filter_map(|target| if let Target::File(id) = target { Some(id) } else { None })
            .collect()
    }

    /// The files that cite this one, in order of path.
    pub fn children(&self, id: FileId) -> Vec<FileId> {
        let mut children = self.mentioning(id);
        children.retain(|&child| self.parents(child).contains(&id));
        children
    }

    /// At least the files that name this one in any way, in order of path.
    pub(super) fn mentioning(&self, id: FileId) -> Vec<FileId> {
        let file = &self.files[id];
        let mut found = self.files.mentioning(&file.name).to_vec();
        if file.role == Role::Joint {
            for keystone in self.ids_of_joint(&file.name) {
                found.extend(self.files.mentioning(&keystone));
            }
        }
        if let Some(draft) = self.task_draft(id) {
            found.extend(self.files.mentioning(&draft.id));
        }
        self.files.sort(&mut found);
        found
    }

    /// The ids of the notices that a joint of this name has had.
    pub(super) fn noticed_ids(&self, name: &str) -> Vec<String> {
        let files = self.files.mentioning(name).iter().map(|&id| &self.files[id]);
        let is_its_notice = |file: &&Artifact| {
            file.role == Role::Notice && file.header.cites.iter().any(|it| it.name() == name)
        };
        files.filter(is_its_notice).filter_map(|notice| notice_id(&notice.name)).collect()
    }

    /// Every id that a joint of this name has had in a row or a notice, or has now.
    pub fn ids_of_joint(&self, name: &str) -> Vec<String> {
        let noticed = self.noticed_ids(name).into_iter().map(|id| self.stored_id(id));
        let rows = self.ledger.of_joint(name).map(|place| self.ledger[place].id.clone());
        let drafts = self.files.named(name).filter_map(|id| self.draft(id));
        let mut ids: Vec<String> =
            noticed.chain(rows).chain(drafts.map(|row| row.id.clone())).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    /// The id under which the ledger has this keystone, which differs for a row without `v`.
    pub(super) fn stored_id(&self, id: String) -> String {
        self.ledger.keystone(&id).map_or(id, |place| self.ledger[place].id.clone())
    }

    /// Whether this is a joint with a row, on disk or derived just now.
    pub fn is_ratified(&self, id: FileId) -> bool {
        let file = &self.files[id];
        file.role == Role::Joint && self.ledger.of_joint(&file.name).next().is_some()
    }

    /// Whether this is a joint whose row is on disk.
    pub(super) fn is_recorded(&self, id: FileId) -> bool {
        let file = &self.files[id];
        file.role == Role::Joint
            && self.ledger.of_joint(&file.name).any(|at| at < self.first_new_row)
    }
}
