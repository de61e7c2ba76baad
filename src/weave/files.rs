//! The files of coord and the inbox, indexed so that one can come or go in constant time.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use foldhash::HashMap;

use crate::artifact::{Artifact, Role, notice_id};
use crate::index::Index;

/// A file's place in one [`Files`]. It says nothing of order, and is reused after a removal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u32);

/// The roles whose files every judgement looks at.
const LISTED: [Role; 8] = [
    Role::Inert,
    Role::Hold,
    Role::Joint,
    Role::Notice,
    Role::Note,
    Role::Seal,
    Role::Void,
    Role::Signal,
];

#[derive(Default)]
pub(crate) struct Files {
    slots: Vec<Option<Artifact>>,
    free: Vec<FileId>,
    by_path: BTreeMap<String, FileId>,
    by_key: Index<FileId>,
    /// From the key of a reference to the files that make it.
    mentions: Index<FileId>,
    brakes_by_folder: Index<FileId>,
    by_role: HashMap<Role, BTreeSet<FileId>>,
    critical: BTreeSet<FileId>,
    tasks: BTreeSet<FileId>,
}

/// What a name has in common with every way to cite it: with or without its extension, and for a
/// notice by its keystone's id.
fn key(name: &str) -> Cow<'_, str> {
    notice_id(name).map_or_else(|| name.split('.').next().unwrap_or(name).into(), Cow::Owned)
}

fn mentioned(file: &Artifact) -> impl Iterator<Item = Cow<'_, str>> {
    file.header.cites.iter().chain(&file.header.withdraws).map(|reference| key(reference.name()))
}

impl Files {
    /// Adds a file, in place of any at its path.
    pub(crate) fn insert(&mut self, file: Artifact) -> FileId {
        self.remove(&file.path);
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            FileId(self.slots.len() as u32 - 1)
        });
        self.by_path.insert(file.path.clone(), id);
        if file.role != Role::Inert {
            self.by_key.insert(key(&file.name), id);
        }
        for key in mentioned(&file) {
            self.mentions.insert(key, id);
        }
        if file.role.is_brake() {
            self.brakes_by_folder.insert(file.folder(), id);
        }
        if file.is_critical {
            self.critical.insert(id);
        }
        if file.task.is_some() {
            self.tasks.insert(id);
        }
        if LISTED.contains(&file.role) {
            self.by_role.entry(file.role).or_default().insert(id);
        }
        self.slots[id.0 as usize] = Some(file);
        id
    }

    pub(crate) fn remove(&mut self, path: &str) {
        let Some(id) = self.by_path.remove(path) else { return };
        let Some(file) = self.slots[id.0 as usize].take() else { return };
        self.free.push(id);
        self.critical.remove(&id);
        self.tasks.remove(&id);
        self.by_key.remove(key(&file.name), id);
        for key in mentioned(&file) {
            self.mentions.remove(key, id);
        }
        if file.role.is_brake() {
            self.brakes_by_folder.remove(file.folder(), id);
        }
        if let Some(listed) = self.by_role.get_mut(&file.role) {
            listed.remove(&id);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.by_path.len()
    }

    pub(crate) fn at(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    /// Every file, in order of path.
    pub(crate) fn all(&self) -> impl Iterator<Item = FileId> + '_ {
        self.by_path.values().copied()
    }

    /// The file at this path, or the files below it.
    pub(crate) fn within(&self, path: &str) -> Vec<FileId> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let after = self.by_path.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let below = after.take_while(|(path, _)| path.starts_with(&prefix));
        self.at(path).into_iter().chain(below.map(|(_, &id)| id)).collect()
    }

    /// The files in one of the [`LISTED`] roles, in no order.
    pub(crate) fn in_role(&self, role: Role) -> impl Iterator<Item = FileId> + '_ {
        self.by_role.get(&role).into_iter().flatten().copied()
    }

    pub(super) fn critical(&self) -> impl Iterator<Item = FileId> + '_ {
        self.critical.iter().copied()
    }

    /// The tasks, in no order.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = FileId> + '_ {
        self.tasks.iter().copied()
    }

    /// The files with exactly this name.
    pub(crate) fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = FileId> + 'a {
        self.like(name).iter().copied().filter(move |&id| self[id].name == name)
    }

    /// At least the files that have this name, with or without an extension added.
    pub(crate) fn like(&self, name: &str) -> &[FileId] {
        self.by_key.get(key(name))
    }

    /// loom's notices for a keystone, open or decided.
    pub(crate) fn notices(&self, id: &str) -> impl Iterator<Item = FileId> + '_ {
        self.like(id).iter().copied().filter(|&file| self[file].role == Role::Notice)
    }

    /// At least the files that cite or withdraw this name or id.
    pub(crate) fn mentioning(&self, name: &str) -> &[FileId] {
        self.mentions.get(key(name))
    }

    /// The objections, holds and voids directly in a folder.
    pub(super) fn brakes_in(&self, folder: &str) -> &[FileId] {
        self.brakes_by_folder.get(folder)
    }

    /// Puts files in order of path, each once.
    pub(crate) fn sort(&self, ids: &mut Vec<FileId>) {
        ids.sort_unstable_by_key(|&id| &self[id].path);
        ids.dedup();
    }
}

impl std::ops::Index<FileId> for Files {
    type Output = Artifact;

    fn index(&self, id: FileId) -> &Artifact {
        self.slots[id.0 as usize].as_ref().expect("ids do not outlive their files")
    }
}
