//! The files of coord and the inbox, indexed so that one can come or go in constant time.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use foldhash::{HashMap, HashSet};
use loom_format::text::nfc;
use loom_format::{Artifact, Index, Role, RowId, path};

use crate::stub::{Stub, mark};

/// A file's place in one [`Files`]. It says nothing of order, and is reused after a removal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

impl FileId {
    pub fn place(self) -> usize {
        self.0 as usize
    }
}

/// What a reference leads to.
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

impl Target {
    pub fn file(self) -> Option<FileId> {
        if let Self::File(id) = self { Some(id) } else { None }
    }

    pub fn keystone(self) -> Option<RowId> {
        if let Self::Keystone(place) = self { Some(place) } else { None }
    }
}

/// A file that has come or gone.
pub struct Change {
    pub(crate) id: FileId,
    pub(crate) path: String,
    pub(crate) stub: Stub,
}

/// The roles whose files can be listed.
const LISTED: [Role; 6] =
    [Role::Claim, Role::Inert, Role::Notice, Role::Note, Role::Seal, Role::Signal];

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
    by_role: HashMap<Role, BTreeSet<FileId>>,
    critical: BTreeSet<FileId>,
    tasks: BTreeSet<FileId>,
    stops: BTreeSet<FileId>,
    changes: Option<Vec<Change>>,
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

        for list in self.lists(stub) {
            list.insert(id);
        }
        self.note_change(id, path, stub);
        id
    }

    fn note_change(&mut self, id: FileId, path: &str, stub: &Stub) {
        if let Some(changes) = &mut self.changes {
            changes.push(Change { id, path: path.to_owned(), stub: stub.clone() });
        }
    }

    /// What has come and gone since the last call. `None` at the first call.
    pub fn take_changes(&mut self) -> Option<Vec<Change>> {
        self.changes.replace(Vec::new())
    }

    /// The lists that such a file is on.
    fn lists(&mut self, stub: &Stub) -> impl Iterator<Item = &mut BTreeSet<FileId>> {
        let of_role =
            LISTED.contains(&stub.role).then(|| self.by_role.entry(stub.role).or_default());
        let critical = stub.is_critical.then_some(&mut self.critical);
        let tasks = stub.is_task.then_some(&mut self.tasks);
        [of_role, critical, tasks, stub.may_stop.then_some(&mut self.stops)].into_iter().flatten()
    }

    pub fn remove(&mut self, path: &str) {
        let Some(id) = self.at(path) else { return };
        let (stub, folder) = (self.stub(id), path::folder(path));
        self.slots[id.place()] = Slot::Free;
        self.free.push(id);
        self.by_path.remove(path, id);
        let others = self.by_folder.get_mut(folder);
        if others.is_some_and(|others| others.remove(&id) && others.is_empty()) {
            self.by_folder.remove(folder);
        }
        self.by_mark.remove(stub.mark, id);
        for &mark in &stub.mentions {
            self.mentions.remove(mark, id);
        }

        for list in self.lists(&stub) {
            list.remove(&id);
        }
        self.note_change(id, path, &stub);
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

    /// Nor does this.
    pub(crate) fn role(&self, id: FileId) -> Role {
        match &self.slots[id.place()] {
            Slot::Deferred(it) => it.stub.role,
            _ => self[id].role,
        }
    }

    pub(crate) fn is_task(&self, id: FileId) -> bool {
        self.tasks.contains(&id)
    }

    pub(crate) fn contains(&self, id: FileId) -> bool {
        !matches!(self.slots[id.place()], Slot::Free)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn at(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).iter().copied().find(|&id| self.path(id) == path)
    }

    /// Every file, in order of path.
    pub fn all(&self) -> impl Iterator<Item = FileId> + '_ {
        self.sorted(self.unordered()).into_iter()
    }

    pub fn unordered(&self) -> impl Iterator<Item = FileId> + '_ {
        (0..self.slots.len() as u32).map(FileId).filter(|&id| self.contains(id))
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

    pub(crate) fn critical(&self) -> impl Iterator<Item = FileId> + '_ {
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

    /// At least the files that cite, withdraw or supersede this name or id, or are the task with it.
    pub fn mentioning(&self, name: &str) -> &[FileId] {
        self.mentions.get(mark(name))
    }

    /// See [`Stub::may_stop`].
    pub(crate) fn may_stop(&self, id: FileId) -> bool {
        self.stops.contains(&id)
    }

    /// At least the files that have or mention a name that such a file mentions.
    pub(crate) fn linked_to<'a>(&'a self, stub: &'a Stub) -> impl Iterator<Item = FileId> + 'a {
        let lists =
            stub.mentions.iter().flat_map(|it| [self.by_mark.get(it), self.mentions.get(it)]);
        lists.flatten().copied()
    }

    /// In order of path, and each once.
    pub fn sorted(&self, ids: impl IntoIterator<Item = FileId>) -> Vec<FileId> {
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable_by_key(|&id| self.path(id));
        ids.dedup();
        ids
    }

    /// The Captain's own words in these answers.
    pub fn words_of(&self, answers: &[FileId]) -> Option<String> {
        let mut words =
            Vec::from_iter(answers.iter().filter_map(|&id| self[id].header.words.as_deref()));
        words.dedup();
        (!words.is_empty()).then(|| words.join("\n"))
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
