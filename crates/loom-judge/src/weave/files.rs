//! The files of coord and the inbox, indexed so that one can come or go in constant time.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use foldhash::{HashMap, HashSet};

use super::agenda::Agenda;
use super::stub::{Stub, mark};
use loom_format::artifact::{Artifact, Role, path};
use loom_format::index::Index;
use loom_format::keystone::Ledger;
use loom_format::text::nfc;

/// A file's place in one [`Files`]. It says nothing of order, and is reused after a removal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub fn place(self) -> usize {
        self.0 as usize
    }
}

/// The roles whose files can be listed.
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

/// Reads the file at a path.
pub type Reader = Box<dyn Fn(&str) -> Artifact + Send>;

enum Slot {
    Free,
    Whole(Box<Artifact>),
    Deferred(Box<Deferred>),
}

/// A file that is known by its stub, and read when it is first looked at.
struct Deferred {
    path: String,
    stub: Stub,
    file: OnceCell<Box<Artifact>>,
}

#[derive(Default)]
pub struct Files {
    slots: Vec<Slot>,
    free: Vec<FileId>,
    reader: Option<Reader>,
    by_path: Index<FileId>,
    by_folder: BTreeMap<String, HashSet<FileId>>,
    by_mark: Index<FileId>,
    /// From the mark of a reference to the files that make it.
    mentions: Index<FileId>,
    brakes_by_folder: Index<FileId>,
    by_role: HashMap<Role, BTreeSet<FileId>>,
    critical: BTreeSet<FileId>,
    tasks: BTreeSet<FileId>,
    agenda: RefCell<Agenda>,
}

impl Files {
    /// Files that can take stubs, with room for this many.
    pub fn deferring(reader: Reader, room: usize) -> Self {
        let mut files = Self { reader: Some(reader), ..Self::default() };
        // Some room is left for the files that have no stub.
        let room = room + room / 8;
        files.slots.reserve(room);
        for index in [&mut files.by_path, &mut files.by_mark, &mut files.mentions] {
            index.reserve(room);
        }
        files
    }

    /// Adds a file, in place of any at its path.
    pub fn insert(&mut self, file: impl Into<Box<Artifact>>) -> FileId {
        let file = file.into();
        self.remove(&file.path);
        let id = self.enter(&file.path, &Stub::of(&file));
        self.slots[id.place()] = Slot::Whole(file);
        id
    }

    /// Adds a file that is not there yet, without reading it.
    pub fn defer(&mut self, path: String, stub: Stub) -> FileId {
        let id = self.enter(&path, &stub);
        self.slots[id.place()] =
            Slot::Deferred(Deferred { path, stub, file: OnceCell::new() }.into());
        id
    }

    fn enter(&mut self, path: &str, stub: &Stub) -> FileId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::Free);
            FileId(self.slots.len() as u32 - 1)
        });
        let folder = path::folder(path);
        self.by_path.insert(path, id);
        match self.by_folder.get_mut(folder) {
            Some(others) => _ = others.insert(id),
            None => _ = self.by_folder.insert(folder.to_owned(), HashSet::from_iter([id])),
        }
        if stub.role != Role::Inert {
            self.by_mark.insert(stub.mark, id);
        }
        for &mark in &stub.mentions {
            self.mentions.insert(mark, id);
        }
        if stub.role.is_stop() {
            self.brakes_by_folder.insert(folder, id);
        }
        for list in self.lists(stub) {
            list.insert(id);
        }
        id
    }

    /// The lists that such a file is on.
    fn lists(&mut self, stub: &Stub) -> impl Iterator<Item = &mut BTreeSet<FileId>> {
        let of_role =
            LISTED.contains(&stub.role).then(|| self.by_role.entry(stub.role).or_default());
        let (critical, tasks) = (
            stub.is_critical.then_some(&mut self.critical),
            stub.is_task.then_some(&mut self.tasks),
        );
        [of_role, critical, tasks, self.agenda.get_mut().list(stub.role)].into_iter().flatten()
    }

    pub fn remove(&mut self, path: &str) {
        let Some(id) = self.at(path) else { return };
        let (stub, folder) = (self.stub(id), path::folder(path));
        self.slots[id.place()] = Slot::Free;
        self.free.push(id);
        self.by_path.remove(path, id);
        if self
            .by_folder
            .get_mut(folder)
            .is_some_and(|others| others.remove(&id) && others.is_empty())
        {
            self.by_folder.remove(folder);
        }
        self.by_mark.remove(stub.mark, id);
        for &mark in &stub.mentions {
            self.mentions.remove(mark, id);
        }
        if stub.role.is_stop() {
            self.brakes_by_folder.remove(folder, id);
        }
        for list in self.lists(&stub) {
            list.remove(&id);
        }
    }

    pub fn stub(&self, id: FileId) -> Stub {
        match &self.slots[id.place()] {
            Slot::Deferred(it) => it.stub.clone(),
            _ => Stub::of(&self[id]),
        }
    }

    /// Unlike indexing, this never has the file read.
    pub fn path(&self, id: FileId) -> &str {
        match &self.slots[id.place()] {
            Slot::Deferred(it) => &it.path,
            _ => &self[id].path,
        }
    }

    /// Nor does this.
    pub fn name(&self, id: FileId) -> Cow<'_, str> {
        match &self.slots[id.place()] {
            Slot::Deferred(it) => nfc(path::name(&it.path)),
            _ => self[id].name.as_str().into(),
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn at(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).iter().copied().find(|&id| self.path(id) == path)
    }

    /// Every file, in order of path.
    pub fn all(&self) -> impl Iterator<Item = FileId> + '_ {
        let mut all = self.unordered().collect();
        self.sort(&mut all);
        all.into_iter()
    }

    pub fn unordered(&self) -> impl Iterator<Item = FileId> + '_ {
        let places = 0..self.slots.len() as u32;
        places.filter(|&place| !matches!(self.slots[place as usize], Slot::Free)).map(FileId)
    }

    /// The file at this path, or the files below it, in no order.
    pub fn within(&self, path: &str) -> Vec<FileId> {
        let after = self.by_folder.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        let alike = after.take_while(|(folder, _)| folder.starts_with(path));
        let below = alike.filter(|(folder, _)| path::is_within(folder, path)).flat_map(|it| it.1);
        self.at(path).into_iter().chain(below.copied()).collect()
    }

    /// The files in one of the [`LISTED`] roles, in no order.
    pub fn in_role(&self, role: Role) -> impl Iterator<Item = FileId> + '_ {
        self.by_role.get(&role).into_iter().flatten().copied()
    }

    /// See [`Agenda::update`].
    pub(super) fn agenda(&self, ledger: &Ledger, decided: &str) -> Agenda {
        self.agenda.borrow_mut().update(self, ledger, decided);
        self.agenda.borrow().clone()
    }

    pub(super) fn critical(&self) -> impl Iterator<Item = FileId> + '_ {
        self.critical.iter().copied()
    }

    /// The tasks, in no order.
    pub fn tasks(&self) -> impl Iterator<Item = FileId> + '_ {
        self.tasks.iter().copied()
    }

    /// The files with exactly this name.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = FileId> + 'a {
        self.like(name).iter().copied().filter(move |&id| self.name(id) == name)
    }

    /// At least the files that have this name, with or without an extension added.
    pub fn like(&self, name: &str) -> &[FileId] {
        self.by_mark.get(mark(name))
    }

    /// loom's notices for a keystone, open or decided.
    pub fn notices(&self, id: &str) -> impl Iterator<Item = FileId> + '_ {
        self.like(id).iter().copied().filter(|&file| self[file].role == Role::Notice)
    }

    /// At least the files that cite or withdraw this name or id.
    pub fn mentioning(&self, name: &str) -> &[FileId] {
        self.mentions.get(mark(name))
    }

    /// The objections, holds and voids directly in a folder.
    pub(super) fn brakes_in(&self, folder: &str) -> &[FileId] {
        self.brakes_by_folder.get(folder)
    }

    /// Puts files in order of path, each once.
    pub fn sort(&self, ids: &mut Vec<FileId>) {
        ids.sort_unstable_by_key(|&id| self.path(id));
        ids.dedup();
    }
}

impl std::ops::Index<FileId> for Files {
    type Output = Artifact;

    #[inline]
    fn index(&self, id: FileId) -> &Artifact {
        match (&self.slots[id.place()], &self.reader) {
            (Slot::Whole(file), _) => file,
            (Slot::Deferred(it), Some(read)) => it.file.get_or_init(|| read(&it.path).into()),
            _ => unreachable!("ids do not outlive their files, and stubs come with a reader"),
        }
    }
}
