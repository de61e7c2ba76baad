//! Reachability in a graph of any depth.

use std::hash::Hash;

use foldhash::HashSet;

/// The `start` nodes and all that `next` leads to from them, each once, nearest first.
pub fn reach<N, I>(start: impl IntoIterator<Item = N>, mut next: impl FnMut(N) -> I) -> Vec<N>
where
    N: Copy + Eq + Hash,
    I: IntoIterator<Item = N>,
{
    let mut seen = HashSet::default();
    let mut found: Vec<N> = start.into_iter().filter(|&node| seen.insert(node)).collect();
    let mut visited = 0;
    while let Some(&node) = found.get(visited) {
        found.extend(next(node).into_iter().filter(|&node| seen.insert(node)));
        visited += 1;
    }
    found
}
