use super::*;
use crate::operators::stats::square;
use crate::operators::synthetic::{letters, noise, random_text, shaped, sine, walk};
use crate::operators::{Normalization, Stream, normalize};

fn find(stream: Stream) -> Periodicity {
    periodicity(&normalize(&stream, Normalization::Zscore))
}

fn period_of(values: Vec<f64>) -> Option<f64> {
    find(Stream::Numeric(values)).period
}

#[track_caller]
fn assert_near(found: Option<f64>, period: f64) {
    assert!(found.is_some_and(|found| (found / period - 1.0).abs() < 0.02), "{found:?}: {period}");
}

const WAVES: [fn(f64, f64) -> f64; 3] = [
    sine,
    |time, period| if time % period < period / 2.0 { 1.0 } else { -1.0 },
    |time, period| 2.0 * (time % period) / period - 1.0,
];

#[test]
fn periods_are_found_under_trend_and_noise() {
    for (seed, wave) in (0..).zip(WAVES) {
        for period in [5.0, 7.5, 37.0, 200.0] {
            let shape = |time, noise| wave(time, period) + 0.01 * time + 0.5 * noise;
            assert_near(period_of(shaped(seed, 1200, shape)), period);
        }
    }
}

#[test]
fn a_few_clean_cycles_are_enough() {
    for wave in WAVES {
        for (period, length) in [(6.0, 18), (7.5, 45), (10.0, 25), (16.0, 48), (50.0, 170)] {
            assert_near(period_of(shaped(0, length, |time, _| wave(time, period))), period);
        }
    }
    assert_eq!(period_of([1.0, 5.0, 2.0, 8.0, 3.0].repeat(2)), Some(5.0));
    assert_eq!(period_of([0.0, 1.0].repeat(3)), Some(2.0));
}

#[test]
fn the_fundamental_wins_over_a_stronger_harmonic_a_wild_sample_and_a_beat() {
    let harmonic = |time, noise| 0.4 * sine(time, 30.0) + sine(time, 15.0) + 0.3 * noise;
    assert_eq!(period_of(shaped(1, 600, harmonic)), Some(30.0));
    let wild = |time, noise| if time == 91.0 { 1e7 } else { sine(time, 13.0) + 0.3 * noise };
    assert_eq!(period_of(shaped(4, 300, wild)), Some(13.0));
    let beat = |time, noise| 2.0 * sine(time, 5.0) + sine(time, 37.0) + 0.1 * noise;
    assert_eq!(period_of(shaped(5, 1500, beat)), Some(5.0));
}

#[test]
fn a_cycle_is_found_on_a_random_walk_and_across_gaps() {
    let baseline = walk(2, 500);
    let mut values = shaped(0, 500, |time, _| 2.0 * sine(time, 11.0) + baseline[time as usize]);
    values[100..140].fill(f64::NAN);
    assert_eq!(period_of(values), Some(11.0));
}

#[test]
fn a_long_stream_gives_its_period() {
    for period in [9.0, 61.7, 4000.0] {
        assert_near(period_of(shaped(3, 20_000, |time, noise| sine(time, period) + noise)), period);
    }
}

#[test]
fn noise_rarely_has_a_period() {
    for kind in [noise, walk] {
        let has_period = |&seed: &u64| period_of(kind(seed, 30 + seed as usize)).is_some();
        assert!((0..200).filter(has_period).count() <= 4);
    }
    let has_period = |&seed: &u64| find(letters(&random_text(seed, 100, 3))).period.is_some();
    assert!((0..50).filter(has_period).count() <= 1);
}

#[test]
fn random_symbols_have_no_period_whatever_their_alphabet() {
    for (alphabet, is_skewed) in [(100, true), (50, false), (500, false)] {
        let has_period = |&seed: &u64| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let codes = (0..600)
                .map(|_| rng.u32(..alphabet))
                .map(|it| Some(if is_skewed { it.min(1) } else { it }));
            find(Stream::Symbolic { codes: codes.collect(), symbols: vec![String::new(); 500] })
                .period
                .is_some()
        };
        assert_eq!((0..12).filter(has_period).count(), 0, "{alphabet}");
    }
    assert_eq!(find(letters(&format!("{}b{0}a", "a".repeat(30)).repeat(2))).period, None);
    assert_eq!(
        find(letters(&format!("{}b", "a".repeat(49)).repeat(6).replacen('a', "b", 1))).period,
        Some(50.0)
    );
}

#[test]
fn a_season_is_found_beside_a_strong_overtone_and_as_it_grows() {
    let overtone =
        |time, noise| sine(time, 2.4) + 0.4 * (sine(time, 12.0) + sine(time, 6.0)) + 0.3 * noise;
    assert_eq!(period_of(shaped(2, 150, overtone)), Some(12.0));
    let growing =
        |time: f64, noise| (time / 30.0).exp() * (3.0 + sine(time + 0.3, 4.0) + 0.1 * noise);
    assert_eq!(period_of(shaped(3, 108, growing)), Some(4.0));
}

#[test]
fn smooth_curves_and_steps_have_no_period() {
    let shapes: [fn(f64, f64) -> f64; 5] = [
        |time, _| 1e9 + 0.1 * time,
        |time, _| time * time,
        |time, _| (time / 40.0).exp(),
        |time, _| (-square((time - 90.0) / 20.0)).exp(),
        |time, noise| f64::from(time > 120.0) * 10.0 + noise,
    ];
    for shape in shapes {
        assert_eq!(period_of(shaped(0, 200, shape)), None);
    }
}

#[test]
fn a_great_change_of_level_hides_no_cycle_in_a_stream_with_gaps() {
    let sample = |hour: u32| match hour % 24 {
        ..6 => f64::NAN,
        _ => sine(f64::from(hour), 24.0) + if hour >= 360 { 20.0 } else { 0.0 },
    };
    assert_eq!(period_of((0..480).map(sample).collect()), Some(24.0));
}

#[test]
fn symbols_have_the_period_of_the_whole_stream() {
    assert_eq!(find(letters("abcabcab")).period, Some(3.0));
    let mut text = "abacabad".repeat(20);
    text.replace_range(17..18, "z");
    text.replace_range(60..61, "_");
    assert_eq!(find(letters(&text)).period, Some(8.0));
}

#[test]
fn a_whole_period_prints_as_an_integer() {
    let json = |values| serde_json::to_string(&find(Stream::Numeric(values))).unwrap();
    let wave = |period| shaped(0, 90, |time, _| sine(time, period));
    assert_eq!(json(wave(9.0)), r#"{"period":9,"confidence":1.0}"#);
    assert_eq!(json(wave(7.5)), r#"{"period":7.5,"confidence":1.0}"#);
    assert_eq!(json(vec![3.0; 50]), r#"{"period":null,"confidence":0.0}"#);
}

#[test]
fn sums_over_multiples_agree_with_brute_force() {
    let values: Vec<f64> = (0..100).map(|index| f64::from(index * index % 17)).collect();
    let mut sums = values.clone();
    candidates::sum_over_multiples(&mut sums);
    assert_eq!(sums[0], values[0]);
    for step in 1..values.len() {
        assert_eq!(sums[step], values[step..].iter().step_by(step).sum::<f64>());
    }
}
