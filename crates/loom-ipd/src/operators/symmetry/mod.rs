//! `local_symmetry`: stretches that equal their own reverse.
//!
//! A window splits into an even part and an odd part about its centre. Its correlation with its
//! reverse is `(even − odd) / (even + odd)` in energy, and in Gaussian noise either part's share
//! of the energy has a beta distribution, which gives each window its chance.

mod ranks;

use std::collections::BTreeMap;

use ranks::Ranks;
use rayon::prelude::*;

use super::findings::{LocalSymmetry, Region, SymmetryKind};
use super::stats::{self, ln_beta_cdf, square};
use super::stream::{DEFAULT_WINDOW_SIZES, Numbers, Prepared, Symbols};

/// The share of noise streams that may show a region.
const FALSE_ALARMS: f64 = 0.01;
/// A shorter window has too few pairs to be told from chance.
const SHORTEST: usize = 4;
/// A correlation of 0.5: a long window can beat chance with less, but does not look symmetric.
const GREATEST_MISFIT: f64 = 0.25;
/// Misfits under this are rounding, and rank as equal.
const LEAST_MISFIT: f64 = 1e-12;
/// A window with less than this share of its energy off its own trend is a ramp.
const LEAST_BEND: f64 = 0.02;
/// A window that has beaten chance needs only this share of the evidence in a second test.
const CONFIRMATION: f64 = 0.75;

struct Found {
    region: Region,
    ln_chance: f64,
}

/// Window sizes do not apply to symbols, whose palindromes are found at their full length.
pub(crate) fn local_symmetry(stream: &Prepared, window_sizes: Option<&[usize]>) -> LocalSymmetry {
    let (length, mut found) = match stream {
        Prepared::Numeric(numbers) => (numbers.raw.len(), symmetric_windows(numbers, window_sizes)),
        Prepared::Symbolic(symbols) => (symbols.codes.len(), palindromes(symbols)),
    };
    found.sort_by(|a, b| a.ln_chance.total_cmp(&b.ln_chance));
    let mut kept: BTreeMap<usize, Region> = BTreeMap::new();
    for Found { region, .. } in found {
        let before = kept.range(..=region.end).next_back();
        if before.is_none_or(|(_, before)| before.end < region.start) {
            kept.insert(region.start, region);
        }
    }
    let weight = |region: &Region| (region.end - region.start + 1) as f64 * region.strength;
    let score = kept.values().map(weight).sum::<f64>() / length.max(1) as f64;
    let regions = kept.into_values().collect();
    LocalSymmetry { symmetry_score: stats::round_decimals(score, 6), regions }
}

fn symmetric_windows(numbers: &Numbers, window_sizes: Option<&[usize]>) -> Vec<Found> {
    let values = &numbers.centred;
    let sizes = window_sizes.unwrap_or(&DEFAULT_WINDOW_SIZES);
    let lengths = sizes.iter().flat_map(|&size| [size, size.saturating_add(1)]);
    let lengths = loom_format::sorted(lengths.filter(|it| (SHORTEST..=values.len()).contains(it)));
    let trials: usize = lengths.iter().map(|length| 2 * (values.len() - length + 1)).sum();
    let ln_allowed = (FALSE_ALARMS / trials.max(1) as f64).ln();

    // Samples drawn from a few levels pair up exactly more often than a density allows. Runs
    // count once, or a flat background would hide every shape that stands on it.
    let levels = values.chunk_by(|a, b| a == b).map(|run| run[0]).filter(|level| level.is_finite());
    let graininess = square(stats::coincidence(levels)) / 2.0;
    let wanders = is_random_walk(values);
    let ranks = Ranks::of_heavy_tailed_noise(values);

    let mut found = Vec::new();
    for length in lengths {
        let kinds = [SymmetryKind::Mirror, SymmetryKind::Point];
        let limits = kinds.map(|kind| greatest_misfit(ln_allowed, kind, length) - graininess);
        let judge = |(start, window): (usize, &[f64])| {
            let misfits = misfits(window);
            let side = (0..2).find(|&side| misfits[side] <= limits[side])?;
            let (kind, misfit) = (kinds[side], misfits[side].max(LEAST_MISFIT));
            let has_centre = kind == SymmetryKind::Mirror && length % 2 == 1;
            let is_chance = |it: &Ranks| it.ln_chance(window, kind) > CONFIRMATION * ln_allowed;
            if has_centre && !mirrors_without_centre(window, graininess, ln_allowed)
                || wanders && ln_chance_in_a_walk(window, kind) > ln_allowed
                || ranks.as_ref().is_some_and(is_chance)
            {
                return None;
            }
            let region =
                Region { kind, start, end: start + length - 1, strength: 1.0 - 2.0 * misfit };
            Some(Found { region, ln_chance: ln_chance(misfit + graininess, kind, length) })
        };
        found.par_extend(values.par_windows(length).enumerate().filter_map(judge));
    }
    // A whole stream that is exactly symmetric was not picked from many, so it needs no test.
    if window_sizes.is_none() && values.len() >= SHORTEST {
        let [mirror, point] = misfits(values).map(|misfit| misfit <= LEAST_MISFIT);
        if mirror || point {
            let kind = if mirror { SymmetryKind::Mirror } else { SymmetryKind::Point };
            let region = Region { kind, start: 0, end: values.len() - 1, strength: 1.0 };
            found.push(Found { region, ln_chance: f64::NEG_INFINITY });
        }
    }
    found
}

/// The share of a window's energy that breaks mirror symmetry, and the share that breaks point
/// symmetry once the trend is out. NaN where the window is flat, has a gap or is a ramp.
fn misfits(window: &[f64]) -> [f64; 2] {
    let length = window.len() as f64;
    let middle = window[window.len() / 2];
    let (mut sum, mut even, mut odd, mut moment) = (0.0, 0.0, 0.0, 0.0);
    for (place, (left, right)) in window.iter().zip(window.iter().rev()).enumerate() {
        let (level, tilt) = ((left - middle) + (right - middle), right - left);
        sum += level;
        even += square(level);
        odd += square(tilt);
        moment += tilt * ((length - 1.0) / 2.0 - place as f64);
    }
    let even = (even - square(sum) / length).max(0.0);
    let trend = square(moment) / (length * (square(length) - 1.0) / 12.0);
    let bend = even + odd - trend;
    [odd / (even + odd), if bend > LEAST_BEND * (even + odd) { even / bend } else { f64::NAN }]
}

/// The centre of an odd window is paired with itself, so one outlier there would pass for a mirror.
fn mirrors_without_centre(window: &[f64], graininess: f64, ln_allowed: f64) -> bool {
    let half = window.len() / 2;
    let sides = [&window[..half], &window[half + 1..]].concat();
    let misfit = misfits(&sides)[0] + graininess;
    ln_chance(misfit, SymmetryKind::Mirror, sides.len()) <= CONFIRMATION * ln_allowed
}

fn ln_chance(misfit: f64, kind: SymmetryKind, length: usize) -> f64 {
    let (even, odd) = ((length.div_ceil(2) - 1) as f64, (length / 2) as f64);
    match kind {
        SymmetryKind::Mirror => ln_beta_cdf(misfit, odd / 2.0, even / 2.0),
        SymmetryKind::Point => ln_beta_cdf(misfit, even / 2.0, (odd - 1.0) / 2.0),
    }
}

/// The greatest misfit whose chance is within `ln_allowed`.
fn greatest_misfit(ln_allowed: f64, kind: SymmetryKind, length: usize) -> f64 {
    let (mut passes, mut fails) = (0.0, GREATEST_MISFIT);
    for _ in 0..100 {
        let misfit = (passes + fails) / 2.0;
        let is_within = ln_chance(misfit, kind, length) <= ln_allowed;
        (passes, fails) = if is_within { (misfit, fails) } else { (passes, misfit) };
    }
    passes
}

/// Whether the steps, and not the samples, are what is independent: then the variance of a
/// difference grows in proportion to its lag.
fn is_random_walk(values: &[f64]) -> bool {
    let variance_per_step = |lag: usize| {
        let differences: Vec<f64> = values.windows(lag + 1).map(|run| run[lag] - run[0]).collect();
        stats::mean_and_variance(&differences).1 / lag as f64
    };
    let one_step = variance_per_step(1);
    (0.75..1.3).contains(&(variance_per_step(2) / one_step))
        && (0.4..2.0).contains(&(variance_per_step(6) / one_step))
}

/// Mirror symmetry makes the steps odd about the centre, and point symmetry makes them even.
fn ln_chance_in_a_walk(window: &[f64], kind: SymmetryKind) -> f64 {
    let steps: Vec<f64> = window.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (even, odd) = (steps.len().div_ceil(2) as f64, (steps.len() / 2) as f64);
    match kind {
        SymmetryKind::Mirror => {
            let pairs = steps.iter().zip(steps.iter().rev());
            let misfit = pairs.map(|(left, right)| square(left + right) / 4.0).sum::<f64>();
            let energy = steps.iter().copied().map(square).sum::<f64>();
            ln_beta_cdf(misfit / energy, even / 2.0, odd / 2.0)
        }
        SymmetryKind::Point => ln_beta_cdf(misfits(&steps)[0], odd / 2.0, (even - 1.0) / 2.0),
    }
}

/// The maximal palindromes that beat chance and hold more than one symbol.
fn palindromes(symbols: &Symbols) -> Vec<Found> {
    let codes = symbols.codes;
    let mut changes_before = vec![0; codes.len()];
    for index in 1..codes.len() {
        changes_before[index] =
            changes_before[index - 1] + usize::from(codes[index] != codes[index - 1]);
    }
    // Where symbols come in long runs, a pair matches about as often as a symbol stays.
    let stays = codes.windows(2).filter(|pair| pair[0].is_some() && pair[0] == pair[1]).count();
    let ln_pair = symbols.coincidence().max(stays as f64 / codes.len().max(1) as f64).ln();
    // A whole number of pairs rounds the chance down, which leaves room for a looser limit.
    let ln_allowed = (4.0 * FALSE_ALARMS / (2 * codes.len()) as f64).ln();
    let judge = |(centre, length): (usize, usize)| {
        let start = (centre - length) / 2;
        let end = (start + length).checked_sub(1).filter(|_| length >= 3)?;
        let ln_chance = (length / 2) as f64 * ln_pair;
        let region = Region { kind: SymmetryKind::Mirror, start, end, strength: 1.0 };
        let stands_out = ln_chance <= ln_allowed || length == codes.len();
        (stands_out && changes_before[end] > changes_before[start])
            .then_some(Found { region, ln_chance })
    };
    palindrome_lengths(codes).into_iter().enumerate().filter_map(judge).collect()
}

/// Manacher's algorithm. Odd centres lie on a symbol and even ones between two. A gap equals
/// nothing, not even itself, so no palindrome holds one.
fn palindrome_lengths(codes: &[Option<u32>]) -> Vec<usize> {
    let mut lengths = vec![0; 2 * codes.len() + 1];
    let (mut anchor, mut reach) = (0, 0);
    for centre in 0..lengths.len() {
        if centre % 2 == 1 && codes[centre / 2].is_none() {
            continue;
        }
        let mirrored = (centre < reach).then(|| lengths[2 * anchor - centre].min(reach - centre));
        let mut length = mirrored.unwrap_or(centre % 2);
        while length < centre
            && let Some(right @ Some(_)) = codes.get((centre + length) / 2)
            && codes[(centre - length) / 2 - 1] == *right
        {
            length += 2;
        }
        lengths[centre] = length;
        if centre + length > reach {
            (anchor, reach) = (centre, centre + length);
        }
    }
    lengths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operators::stream::{Normalization, Stream, normalize};
    use crate::operators::synthetic::{letters, noise, random_text, shaped, walk};

    fn regions(stream: Stream) -> Vec<String> {
        let found = local_symmetry(&normalize(&stream, Normalization::Zscore), None);
        found.regions.iter().map(Region::to_string).collect()
    }

    #[test]
    fn planted_regions_are_found_with_their_kind() {
        let (mut values, jitter) = (noise(1, 400), noise(2, 16));
        for offset in 0..16 {
            values[81 - offset] = values[50 + offset] + 0.1 * jitter[offset];
        }
        values[208] = 0.0;
        for offset in 0..8 {
            values[216 - offset] = -values[200 + offset];
        }
        assert_eq!(regions(Stream::Numeric(values)), ["mirror:50-81", "point:200-216"]);
    }

    #[test]
    fn a_region_is_found_in_heavy_tailed_noise() {
        let mut values = shaped(1, 400, |_, noise| noise.exp());
        for offset in 0..8 {
            values[65 - offset] = values[50 + offset];
        }
        assert_eq!(regions(Stream::Numeric(values)), ["mirror:50-65"]);
    }

    #[test]
    fn the_score_is_the_symmetric_share_of_the_stream() {
        let mut values = walk(4, 160);
        for offset in 0..8 {
            values[55 - offset] = values[40 + offset];
        }
        let found = local_symmetry(&normalize(&Stream::Numeric(values), Normalization::None), None);
        let json = serde_json::to_string(&found).unwrap();
        assert_eq!(json, r#"{"symmetry_score":0.1,"regions":["mirror:40-55"]}"#);
    }

    #[test]
    fn a_short_stream_that_is_wholly_symmetric_is_one_region() {
        assert_eq!(regions(Stream::Numeric(vec![1.0, 2.0, 3.0, 2.0, 1.0])), ["mirror:0-4"]);
        assert_eq!(regions(letters("level")), ["mirror:0-4"]);
    }

    #[test]
    fn noise_and_ramps_rarely_show_a_region() {
        let kinds: [fn(u64) -> Stream; 8] = [
            |seed| Stream::Numeric(shaped(seed, 200, |_, noise| noise.exp())),
            |seed| Stream::Numeric(shaped(seed, 50, |_, noise| f64::from(noise > 1.3))),
            |seed| Stream::Numeric(noise(seed, 200)),
            |seed| Stream::Numeric(walk(seed, 200)),
            |seed| Stream::Numeric(shaped(seed, 200, |_, noise| noise.signum())),
            |seed| Stream::Numeric(shaped(seed, 200, |time, noise| 0.3 * time + noise)),
            |seed| Stream::Numeric(shaped(0, 200, |time, _| 1e9 + 0.1 * seed as f64 * time)),
            |seed| letters(&random_text(seed, 200, 4)),
        ];
        for (index, kind) in kinds.iter().enumerate() {
            let alarms = (0..200).filter(|&seed| !regions(kind(seed)).is_empty()).count();
            assert!(alarms <= 10, "kind {index}: {alarms} of 200");
        }
    }

    #[test]
    fn a_palindrome_is_reported_at_its_full_length() {
        assert_eq!(regions(letters("qwxabcdefgfedcbayzrst")), ["mirror:3-15"]);
        assert_eq!(regions(letters("qwxabcdefg_gfedcbayzrst")), [""; 0]);
        assert_eq!(regions(letters("aaaaaaaaaaaa")), [""; 0]);
    }

    #[test]
    fn palindrome_lengths_agree_with_brute_force() {
        let mut rng = fastrand::Rng::with_seed(1);
        let codes: Vec<_> = (0..300).map(|_| (rng.u8(..12) > 0).then(|| rng.u32(..2))).collect();
        for (centre, found) in palindrome_lengths(&codes).into_iter().enumerate() {
            let is_palindrome = |length: &usize| {
                let run = codes.get((centre - length) / 2..(centre + length) / 2);
                run.is_some_and(|run| !run.contains(&None) && run.iter().eq(run.iter().rev()))
            };
            let longest = (centre % 2..=centre).step_by(2).take_while(is_palindrome).last();
            assert_eq!(found, longest.unwrap_or(0), "centre {centre}");
        }
    }
}
