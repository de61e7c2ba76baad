//! Small tools for lists.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use smallvec::{SmallVec, smallvec};

/// A map from hashed keys to small lists, which stores no key. Two keys may share a list, so callers
/// check each value that they get back.
#[derive(Clone, Default)]
pub struct Index<T> {
    hasher: RandomState,
    /// Most keys have one value, and take half the room for it here.
    single: HashMap<u64, T>,
    several: HashMap<u64, SmallVec<[T; 4]>>,
}

impl<T: Copy + PartialEq> Index<T> {
    pub fn insert(&mut self, key: impl Hash, value: T) {
        let hash = self.hasher.hash_one(key);
        match (self.several.get_mut(&hash), self.single.entry(hash)) {
            (Some(list), _) => list.extend((list.last() != Some(&value)).then_some(value)),
            (None, Entry::Vacant(place)) => _ = place.insert(value),
            (None, Entry::Occupied(only)) if *only.get() == value => {}
            (None, Entry::Occupied(only)) => {
                _ = self.several.insert(hash, smallvec![only.remove(), value])
            }
        }
    }

    pub fn reserve(&mut self, more: usize) {
        self.single.reserve(more);
    }

    pub fn remove(&mut self, key: impl Hash, value: T) {
        let hash = self.hasher.hash_one(key);
        if self.single.get(&hash) == Some(&value) {
            self.single.remove(&hash);
        } else if let Some(list) = self.several.get_mut(&hash) {
            list.retain(|kept| *kept != value);
            if list.is_empty() {
                self.several.remove(&hash);
            }
        }
    }

    /// At least the values that are not alone under their keys.
    pub fn shared(&self) -> impl Iterator<Item = &T> {
        self.several.values().flatten()
    }

    pub fn get(&self, key: impl Hash) -> &[T] {
        if self.single.is_empty() && self.several.is_empty() {
            return &[];
        }
        let hash = self.hasher.hash_one(key);
        let several = || self.several.get(&hash).map_or(&[][..], |list| list);
        self.single.get(&hash).map_or_else(several, std::slice::from_ref)
    }
}

/// In order, and each once.
pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
