use serde_json::json;

use super::TransitionKind::{Collapse, Level, Slope, Variance};
use super::*;
use crate::operators::synthetic::{letters, noise, shaped, sine, walk};
use crate::operators::{Normalization, Stream, normalize};

fn map(stream: Stream) -> Topology {
    transition_topology(&normalize(&stream, Normalization::Zscore))
}

#[track_caller]
fn assert_changes(values: Vec<f64>, expected: &[(TransitionKind, usize)], margin: usize) {
    let found = map(Stream::Numeric(values)).transitions;
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (transition, &(kind, location)) in found.iter().zip(expected) {
        assert_eq!(transition.kind, kind, "{found:?}");
        assert!(transition.location.abs_diff(location) <= margin, "{found:?}");
        assert!(transition.confidence > 0.9, "{found:?}");
    }
}

#[test]
fn every_step_of_a_staircase_is_found() {
    let steps: Vec<_> = (1..8).map(|step| (Level, 20 * step)).collect();
    for sigma in [0.0, 0.05] {
        let values = shaped(1, 160, |time, noise| (time / 20.0).floor() + sigma * noise);
        assert_changes(values, &steps, 0);
    }
    assert_changes(vec![1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0], &[(Level, 3), (Level, 6)], 0);
}

#[test]
fn a_step_is_placed_exactly_beside_a_larger_one_and_in_a_long_stream() {
    let shape =
        |time, noise| f64::from(time >= 100.0) * 10.0 + f64::from(time >= 200.0) * 100.0 + noise;
    assert_changes(shaped(2, 300, shape), &[(Level, 100), (Level, 200)], 0);
    let shape = |time, noise| f64::from((7001.0..7040.0).contains(&time)) * 8.0 + noise;
    assert_changes(shaped(6, 12_000, shape), &[(Level, 7001), (Level, 7040)], 0);
}

#[test]
fn a_change_of_spread_is_a_variance_transition() {
    let shape = |time, noise| if (150.0..300.0).contains(&time) { 4.0 * noise } else { noise };
    assert_changes(shaped(3, 450, shape), &[(Variance, 150), (Variance, 300)], 5);
}

#[test]
fn a_corner_is_a_slope_transition() {
    for sigma in [0.0, 1.0] {
        let shape = |time: f64, noise| 0.5 * (time.clamp(100.0, 200.0) - 100.0) + sigma * noise;
        assert_changes(shaped(4, 300, shape), &[(Slope, 100), (Slope, 200)], 5);
    }
}

#[test]
fn a_stream_that_goes_still_has_collapsed() {
    let noisy = shaped(5, 200, |time, noise| if time < 120.0 { noise } else { 0.0 });
    assert_changes(noisy, &[(Collapse, 120)], 1);
    let cyclic = shaped(5, 300, |time, _| if time < 200.0 { sine(time, 20.0) } else { 0.0 });
    assert_changes(cyclic, &[(Collapse, 200)], 1);
}

#[test]
fn noise_rarely_has_a_transition_even_if_it_is_skewed() {
    let alarm = |values: &Vec<f64>| !map(Stream::Numeric(values.clone())).transitions.is_empty();
    let gaussian = (0..200).map(|seed| noise(seed, 20 + seed as usize));
    assert!(gaussian.filter(alarm).count() <= 10);
    let skewed = (0..100).map(|seed| shaped(seed, 200, |_, noise| (0.7 * noise).exp()));
    assert!(skewed.filter(alarm).count() <= 5);
}

#[test]
fn a_random_walk_has_no_transition_but_a_leap_in_it_is_found() {
    let alarm =
        |seed: &u64| !map(Stream::Numeric(walk(*seed, 50 + *seed as usize))).transitions.is_empty();
    assert!((0..150).filter(alarm).count() <= 10);
    let leaping =
        walk(1, 300).into_iter().zip(0..).map(|(value, at)| value + f64::from(at >= 150) * 20.0);
    assert!(
        map(Stream::Numeric(leaping.collect())).transitions.iter().any(|it| it.location == 150)
    );
}

#[test]
fn cycles_ramps_and_spikes_are_not_transitions() {
    let shapes: [fn(f64, f64) -> f64; 6] = [
        |time, _| sine(time, 50.0),
        |time, _| time % 40.0,
        |time, _| f64::from(time % 30.0 < 15.0),
        |time, noise| sine(time, 60.0) + 0.02 * time + 0.1 * noise,
        |time, _| 1e9 + 0.1 * time,
        |time, noise| if time == 77.0 { 1e7 } else { noise },
    ];
    for shape in shapes {
        assert_changes(shaped(7, 600, shape), &[], 0);
    }
}

#[test]
fn like_segments_share_a_state() {
    let mut values = [vec![1.0; 10], vec![5.0; 14], vec![1.0; 9], vec![5.0; 20]].concat();
    values[10] = f64::NAN;
    let found = serde_json::to_value(map(Stream::Numeric(values))).unwrap();
    let step = json!({"type": "level", "location": 11, "confidence": 1.0});
    assert_eq!(found["transitions"][0], step);
    let third =
        json!({"start": 24, "end": 32, "state": "S0", "mean": 1.0, "slope": 0.0, "deviation": 0.0});
    assert_eq!(found["segments"][2], third);
    let edge = |from, to, count| json!({"from": from, "to": to, "count": count});
    assert_eq!(found["edges"], json!([edge("S0", "S1", 2), edge("S1", "S0", 1)]));
}

#[test]
fn symbols_give_their_transition_graph() {
    let found = map(letters("aab_bcab"));
    let locations: Vec<usize> = found.transitions.iter().map(|change| change.location).collect();
    assert_eq!(locations, [2, 5, 6, 7]);
    let edges: Vec<_> = found.edges.iter().map(|it| (&*it.from, &*it.to, it.count)).collect();
    assert_eq!(edges, [("a", "b", 2), ("b", "c", 1), ("c", "a", 1)]);
}
