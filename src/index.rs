//! A map from hashed keys to small lists, which stores no key.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use smallvec::SmallVec;

/// Two keys may share a list, so callers check each value that they get back.
#[derive(Default)]
pub(crate) struct Index<T> {
    hasher: RandomState,
    lists: HashMap<u64, SmallVec<[T; 4]>>,
}

impl<T: Copy + PartialEq> Index<T> {
    pub(crate) fn insert(&mut self, key: impl Hash, value: T) {
        let list = self.lists.entry(self.hasher.hash_one(key)).or_default();
        if list.last() != Some(&value) {
            list.push(value);
        }
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.lists.reserve(more);
    }

    pub(crate) fn remove(&mut self, key: impl Hash, value: T) {
        let hash = self.hasher.hash_one(key);
        if let Some(list) = self.lists.get_mut(&hash) {
            list.retain(|kept| *kept != value);
            if list.is_empty() {
                self.lists.remove(&hash);
            }
        }
    }

    /// The values that are not alone under their keys.
    pub(crate) fn shared(&self) -> impl Iterator<Item = &T> {
        self.lists.values().filter(|list| list.len() > 1).flatten()
    }

    pub(crate) fn get(&self, key: impl Hash) -> &[T] {
        self.lists.get(&self.hasher.hash_one(key)).map_or(&[], |list| list)
    }
}
