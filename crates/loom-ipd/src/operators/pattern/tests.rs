use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::progress::Progress;
use super::screen::{Detail, Screen};
use super::settings::{Metric, TIE};
use super::*;
use crate::operators::synthetic::{letters, noise, random_text, shaped, sine, walk};
use crate::operators::{Normalization, Stream, normalize};

fn sized(size: usize) -> PatternSettings {
    PatternSettings { window_sizes: Some(vec![size]), ..PatternSettings::default() }
}

fn find(values: Vec<f64>, settings: &PatternSettings) -> Vec<Pattern> {
    pattern(&normalize(&Stream::Numeric(values), Normalization::Zscore), settings)
}

fn bytes(patterns: &[Pattern]) -> String {
    serde_json::to_string(patterns).unwrap()
}

fn mean_over(window: &[f64], level: f64) -> f64 {
    window.iter().map(|value| value - level).sum::<f64>() / window.len() as f64
}

/// `None` compares symbols.
fn plain_similarity(a: &[f64], b: &[f64], metric: Option<Metric>) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let cosine = |a: &[f64], b: &[f64]| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    let centred = |window: &[f64]| -> Vec<f64> {
        let mean = mean_over(window, window[0]);
        window.iter().map(|value| value - window[0] - mean).collect()
    };
    let (pairs, size) = (a.iter().zip(b), a.len() as f64);
    match metric {
        Some(Metric::Cosine) => cosine(a, b),
        Some(Metric::Correlation) => cosine(&centred(a), &centred(b)),
        Some(Metric::Euclidean) => {
            (1.0 - pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>() / (2.0 * size)).max(0.0)
        }
        None => pairs.filter(|(a, b)| a == b).count() as f64 / size,
    }
}

fn first_of_the_best(scored: Vec<(usize, f64)>) -> Option<(usize, f64)> {
    let best = scored.iter().map(|entry| entry.1).reduce(f64::max)?;
    scored.into_iter().find(|entry| entry.1 >= best - TIE)
}

/// The definition, step by step, over the whole matrix of similarities.
fn oracle(stream: &Prepared, size: usize, settings: &PatternSettings) -> Vec<search::Set> {
    let (values, metric): (Vec<f64>, _) = match stream {
        Prepared::Numeric(numbers) => (numbers.normalized.clone(), Some(settings.metric)),
        Prepared::Symbolic(symbols) => {
            (symbols.codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect(), None)
        }
    };
    let windows: Vec<&[f64]> = values.windows(size).collect();
    let row = |a: &&[f64]| windows.iter().map(|b| plain_similarity(a, b, metric)).collect();
    let matrix: Vec<Vec<f64>> = windows.iter().map(row).collect();
    let within_drift = |a: usize, b: usize| {
        let drift = mean_over(windows[a], windows[a][0]) - mean_over(windows[b], windows[a][0]);
        metric.is_none() || settings.max_drift.is_none_or(|most| drift.abs() <= most + TIE)
    };
    let mut free: Vec<usize> = (0..windows.len()).collect();
    free.retain(|&at| windows[at].iter().all(|value| value.is_finite()));
    free.retain(|&at| windows[at].iter().any(|&value| value != windows[at][0]));
    let (mut sets, mut retired) = (Vec::new(), vec![false; windows.len()]);
    while sets.len() < settings.max_sets {
        let matches = |a: usize| {
            let clear = free.iter().filter(move |b| a.abs_diff(**b) >= size);
            let row = &matrix[a];
            clear.map(|&b| (b, row[b])).filter(|entry| entry.1 >= settings.min_similarity - TIE)
        };
        let best = |&a: &usize| Some((a, matches(a).map(|entry| entry.1).reduce(f64::max)?));
        let scored = free.iter().filter(|&&a| !retired[a]).filter_map(best).collect();
        let Some((representative, _)) = first_of_the_best(scored) else { break };
        let (mut positions, mut range) = (vec![representative], [f64::MAX, f64::MIN]);
        loop {
            let fits =
                |b: usize| positions.iter().all(|&a| a.abs_diff(b) >= size && within_drift(a, b));
            let open = matches(representative).filter(|entry| fits(entry.0)).collect();
            let Some((member, similarity)) = first_of_the_best(open) else { break };
            positions.push(member);
            range = [range[0].min(similarity), range[1].max(similarity)];
        }
        retired[representative] = true;
        if positions.len() >= settings.min_repetition {
            free.retain(|&a| positions.iter().all(|&b| a.abs_diff(b) >= size));
            positions.sort_unstable();
            sets.push(search::Set { representative, positions, similarity_range: range });
        }
    }
    sets
}

fn assert_agrees_with_the_oracle(stream: &Prepared, settings: &PatternSettings) {
    let size = settings.window_sizes.as_ref().unwrap()[0];
    let (found, expected) = (pattern(stream, settings), oracle(stream, size, settings));
    assert_eq!(bytes(&pattern_with(Kernel::PORTABLE, stream, settings)), bytes(&found));
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found.position, expected.representative);
        assert_eq!(found.positions, expected.positions);
        for (found, expected) in found.similarity_range.iter().zip(expected.similarity_range) {
            assert!((found - expected).abs() < 1e-6);
        }
        assert!(found.expected_by_chance.is_finite());
    }
}

fn assert_bounds_hold(values: Vec<f64>, metric: Metric, size: usize) {
    let series = Series::new(&normalize(&Stream::Numeric(values), Normalization::None), metric);
    let windows = Windows::new(&series, size);
    for kernel in [Kernel::fastest(), Kernel::PORTABLE] {
        let screen = Screen::new(kernel, &windows);
        let bounds = [Detail::Leaders, Detail::All]
            .map(|detail| screen.bounds(0.5, detail, &Progress::default()));
        for window in (0..windows.usable.len()).filter(|&window| windows.usable[window]) {
            let best = screen.matches(window, 0.0).iter().map(|found| found.1).fold(0.0, f64::max);
            assert!(bounds.iter().all(|bounds| bounds[window] >= best), "{kernel:?} at {window}");
        }
    }
}

prop_compose! {
    fn any_settings()(
        size in 2..12usize,
        (_, metric) in prop::sample::select(&Metric::ALL),
        min_similarity in prop::sample::select(&[0.0, 0.5, 0.8, 0.95, 1.0]),
        min_repetition in 2..6usize,
        max_drift in prop::option::weighted(0.3, 0.0..0.5),
    ) -> PatternSettings {
        PatternSettings { metric, min_similarity, min_repetition, max_drift, ..sized(size) }
    }
}

prop_compose! {
    fn awkward_values()(
        seed: u64,
        length in 30..130usize,
        base in 0..4,
        [flat, gaps, offset, spike] in any::<[bool; 4]>(),
    ) -> Vec<f64> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut values = match base {
            0 => noise(seed, length),
            1 => walk(seed, length),
            2 => shaped(seed, length, |_, noise| noise.round()),
            _ => shaped(seed, length, |time, _| sine(time, 9.0)),
        };
        if flat {
            values[rng.usize(..length - 15)..][..15].fill(0.5);
        }
        if spike {
            values[rng.usize(..length)] = 1e7;
        }
        if gaps {
            (0..3).for_each(|_| values[rng.usize(..length)] = f64::NAN);
        }
        values.iter().map(|value| if offset { value + 1e9 } else { *value }).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn numbers_agree_with_the_oracle(
        values in awkward_values(),
        (_, normalization) in prop::sample::select(&Normalization::ALL),
        settings in any_settings(),
    ) {
        assert_agrees_with_the_oracle(&normalize(&Stream::Numeric(values), normalization), &settings);
    }

    /// Results hide a bound that is slightly too low, unless it falls on a winner.
    #[test]
    fn no_bound_is_under_an_exact_score(values in awkward_values(), settings in any_settings()) {
        assert_bounds_hold(values, settings.metric, settings.window_sizes.unwrap()[0]);
    }

    #[test]
    fn symbols_agree_with_the_oracle(
        seed: u64,
        alphabet in 2..5u8,
        gap in 0..70usize,
        settings in any_settings(),
    ) {
        let mut text = random_text(seed, 70, alphabet);
        text.insert(gap, '_');
        assert_agrees_with_the_oracle(&normalize(&letters(&text), Normalization::None), &settings);
    }
}

#[test]
fn a_stream_of_several_blocks_agrees_with_the_oracle() {
    let mut values = walk(3, 1200);
    values[600] = 1e7;
    let stream = Stream::Numeric(values);
    for (_, metric) in Metric::ALL {
        let settings = PatternSettings { metric, ..sized(10) };
        assert_agrees_with_the_oracle(&normalize(&stream, Normalization::None), &settings);
    }
}

#[test]
fn bounds_hold_where_most_rows_are_not_followed_to_their_columns() {
    let offset = walk(2, 1100).iter().map(|value| value + 1e9).collect();
    let periodic = shaped(3, 1100, |time, noise| sine(time, 37.3) + 0.01 * noise);
    for values in [noise(1, 1100), offset, periodic] {
        for (_, metric) in Metric::ALL {
            assert_bounds_hold(values.clone(), metric, 6);
        }
    }
}

#[test]
fn progress_ends_at_one_whether_or_not_any_size_fits() {
    for length in [3, 200] {
        let settings = PatternSettings::default();
        assert_eq!(settings.progress.fraction(), 0.0);
        find(noise(1, length), &settings);
        assert_eq!(settings.progress.fraction(), 1.0);
    }
}

#[test]
fn a_planted_motif_is_found_and_beats_chance() {
    let mut values = noise(1, 1000);
    let motif = values[100..132].to_vec();
    values[400..432].copy_from_slice(&motif);
    values[777..809].copy_from_slice(&motif);
    let found = find(values, &sized(32));
    assert_eq!(found[0].positions, [100, 400, 777]);
    assert_eq!(found[0].pattern, Motif::Numeric(motif));
    assert_eq!(found[0].similarity_range, [1.0, 1.0]);
    assert!(found[0].expected_by_chance < 1e-9);
}

/// For the best pair in noise a true estimate is exponentially distributed, with median ln 2.
#[test]
fn the_best_match_in_noise_is_about_what_chance_gives() {
    for (_, metric) in Metric::ALL {
        for normalization in [Normalization::Zscore, Normalization::Minmax] {
            let settings = PatternSettings { metric, min_similarity: 0.5, max_sets: 1, ..sized(8) };
            let streams = (0..41).map(|seed| Stream::Numeric(noise(seed, 300)));
            let found = streams.map(|it| pattern(&normalize(&it, normalization), &settings));
            let median = stats::median(found.map(|sets| sets[0].expected_by_chance).collect());
            assert!((0.3..2.0).contains(&median), "{metric:?} {normalization:?}: {median}");
        }
    }
}

#[test]
fn the_thread_count_does_not_change_the_result() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let pools = [1, 2].map(pool);
    for values in [noise(5, 2000), walk(5, 2000), shaped(0, 2000, |time, _| sine(time, 50.0))] {
        for (_, metric) in Metric::ALL {
            let settings = PatternSettings { metric, min_similarity: 0.7, ..sized(16) };
            let [one, two] =
                pools.each_ref().map(|pool| pool.install(|| find(values.clone(), &settings)));
            assert!(!one.is_empty());
            assert_eq!(bytes(&one), bytes(&two));
        }
    }
}

#[test]
fn a_short_stream_uses_a_third_of_its_length_unless_sizes_are_configured() {
    let values = [1.0, 5.0, 2.0].repeat(3);
    assert_eq!(find(values.clone(), &PatternSettings::default())[0].positions, [0, 3, 6]);
    assert_eq!(find(values, &sized(8)), []);
}
