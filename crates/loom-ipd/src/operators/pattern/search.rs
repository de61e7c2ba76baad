//! Chooses representatives and their sets. Bounds from the screen only order the work: every
//! choice rests on exact scores.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::kernel::Kernel;
use super::progress::Progress;
use super::screen::{Detail, Screen};
use super::settings::{FEWEST_REPEATS, PatternSettings, TIE};
use super::windows::Windows;
use crate::operators::stats::{NO_RANGE, widened};

pub(super) struct Set {
    pub(super) representative: usize,
    pub(super) positions: Vec<usize>,
    pub(super) similarity_range: [f64; 2],
}

/// A free window that has not been retired.
#[derive(Clone, Copy)]
struct Candidate {
    window: usize,
    /// No free neighbour is more similar than this. Masking only removes neighbours, so it holds.
    bound: f64,
    /// Whether the bound is the best free neighbour's similarity itself.
    exact: bool,
}

struct Search<'a> {
    windows: &'a Windows<'a>,
    screen: Screen<'a>,
    free: Vec<bool>,
    /// In stream order.
    candidates: Vec<Candidate>,
    least_similarity: f64,
    max_drift: f64,
    /// How many windows can be scored one by one for the price of a pass over all pairs. Paying
    /// for a pass only after that many is never much worse than the better of the two.
    patience: usize,
    /// Windows scored since the last pass.
    scored: usize,
    masked_since_pass: bool,
    detail: Detail,
}

pub(super) fn find_sets(kernel: Kernel, windows: &Windows, settings: &PatternSettings) -> Vec<Set> {
    let wanted = settings.min_repetition.max(FEWEST_REPEATS);
    let mut sets = Vec::new();
    if settings.max_sets == 0 || wanted > windows.series.values.len() / windows.size {
        return sets;
    }
    let mut search = Search::new(kernel, windows, settings);
    search.tighten_bounds(&settings.progress);
    let mut retired_in_a_row = 0;
    while sets.len() < settings.max_sets
        && let Some(representative) = search.take_representative()
    {
        let set = search.gather(representative);
        if set.positions.len() >= wanted {
            search.mask(&set);
            sets.push(set);
            retired_in_a_row = 0;
        } else {
            retired_in_a_row += 1;
            if retired_in_a_row == search.patience {
                search.retire_hopeless(wanted - 1);
            }
        }
    }
    sets
}

impl<'a> Search<'a> {
    fn new(kernel: Kernel, windows: &'a Windows<'a>, settings: &PatternSettings) -> Self {
        let free = windows.usable.clone();
        let unscored = |window| Candidate { window, bound: 1.0, exact: false };
        Self {
            windows,
            screen: Screen::new(kernel, windows),
            candidates: (0..free.len()).filter(|&window| free[window]).map(unscored).collect(),
            patience: patience(&free, windows.size),
            free,
            least_similarity: settings.min_similarity - TIE,
            max_drift: settings.max_drift.map_or(f64::INFINITY, |drift| drift + TIE),
            scored: 0,
            masked_since_pass: false,
            detail: Detail::Leaders,
        }
    }

    fn tighten_bounds(&mut self, progress: &Progress) {
        let bounds = self.screen.bounds(self.least_similarity, self.detail, progress);
        for candidate in self.candidates.iter_mut().filter(|candidate| !candidate.exact) {
            candidate.bound = candidate.bound.min(bounds[candidate.window]);
        }
        self.candidates.retain(|candidate| candidate.bound >= self.least_similarity);
        (self.scored, self.masked_since_pass) = (0, false);
    }

    /// Removes and returns the first candidate whose best neighbour ties with the best of all.
    fn take_representative(&mut self) -> Option<usize> {
        loop {
            let can_tighten = self.masked_since_pass || self.detail == Detail::Leaders;
            if self.scored >= self.patience && can_tighten {
                if !self.masked_since_pass {
                    self.detail = Detail::All;
                }
                self.tighten_bounds(&Progress::default());
            }
            // The best of all lies between `reached` and `ceiling`.
            let (mut top, mut ceiling, mut reached) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
            for (index, candidate) in self.candidates.iter().enumerate() {
                if candidate.bound > ceiling {
                    (top, ceiling) = (index, candidate.bound);
                }
                if candidate.exact {
                    reached = reached.max(candidate.bound);
                }
            }
            let first = self.candidates.iter().position(|other| other.bound >= reached - TIE)?;
            let Candidate { bound, exact, .. } = self.candidates[first];
            if exact && bound >= ceiling - TIE {
                return Some(self.candidates.remove(first).window);
            }
            self.score(if !exact && reached >= ceiling - TIE { first } else { top });
        }
    }

    fn score(&mut self, index: usize) {
        let window = self.candidates[index].window;
        let matches = self.screen.matches(window, self.least_similarity);
        match matches.iter().map(|&(_, similarity)| similarity).reduce(f64::max) {
            Some(bound) => self.candidates[index] = Candidate { window, bound, exact: true },
            None => drop(self.candidates.remove(index)),
        }
        self.scored += 1;
    }

    /// The representative with its non-overlapping matches, taken best first.
    fn gather(&self, representative: usize) -> Set {
        let drift = |window| self.windows.drift(representative, window);
        let mut matches = self.screen.matches(representative, self.least_similarity);
        matches.retain(|&(window, _)| drift(window).abs() <= self.max_drift);
        matches.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));

        let mut positions = vec![representative];
        let mut similarity_range = NO_RANGE;
        let mut drift_range = [0.0, 0.0];
        let mut open = self.free.clone();
        let (mut best, mut queued, mut tied) = (0, 0, BinaryHeap::new());
        while let Some(&(best_window, best_similarity)) = matches.get(best) {
            let eligible = |window: usize| {
                let [low, high] = widened(drift_range, drift(window));
                open[window] && high - low <= self.max_drift
            };
            if !eligible(best_window) {
                best += 1;
                continue;
            }
            while matches.get(queued).is_some_and(|next| next.1 >= best_similarity - TIE) {
                tied.push(Reverse((matches[queued].0, queued)));
                queued += 1;
            }
            if let Some(Reverse((window, rank))) = tied.pop()
                && eligible(window)
            {
                positions.push(window);
                similarity_range = widened(similarity_range, matches[rank].1);
                drift_range = widened(drift_range, drift(window));
                close_overlapping(&mut open, window, self.windows.size);
            }
        }
        positions.sort_unstable();
        Set { representative, positions, similarity_range }
    }

    fn mask(&mut self, set: &Set) {
        for &position in &set.positions {
            close_overlapping(&mut self.free, position, self.windows.size);
        }
        self.screen.restrict(&self.free);
        self.candidates.retain(|candidate| self.free[candidate.window]);
        self.candidates.iter_mut().for_each(|candidate| candidate.exact = false);
        self.masked_since_pass = true;
        self.patience = patience(&self.free, self.windows.size);
    }

    /// Retires in one pass the candidates that would each be tried and retired in turn.
    fn retire_hopeless(&mut self, matches: usize) {
        let hopeless = self.screen.short_of_matches(matches, self.least_similarity, self.max_drift);
        self.candidates.retain(|candidate| hopeless.binary_search(&candidate.window).is_err());
    }
}

fn patience(free: &[bool], size: usize) -> usize {
    1 + free.iter().filter(|&&free| free).count() / (4 * size + 128)
}

fn close_overlapping(open: &mut [bool], window: usize, size: usize) {
    let end = (window + size).min(open.len());
    open[(window + 1).saturating_sub(size)..end].fill(false);
}
