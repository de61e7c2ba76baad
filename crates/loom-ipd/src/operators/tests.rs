//! What holds for all four operators.

use serde_json::{Value, json};

use super::synthetic::{letters, shaped, sine};
use super::*;

fn run_all(stream: &Stream, normalization: Normalization, metric: Metric) -> Value {
    let prepared = normalize(stream, normalization);
    json!({
        "patterns": pattern(&prepared, &PatternSettings { metric, ..PatternSettings::default() }),
        "periodicity": periodicity(&prepared),
        "symmetry": local_symmetry(&prepared, None),
        "topology": transition_topology(&prepared),
    })
}

#[test]
fn a_stream_without_structure_gives_empty_results() {
    let numeric = [vec![], vec![1.0], vec![0.1; 100], vec![f64::NAN; 40], vec![f64::MAX; 40]];
    let symbolic = ["", "a", "____", "aaaaaaaaaaaaaaaaaaaaaaaa"].map(letters);
    for stream in numeric.map(Stream::Numeric).iter().chain(&symbolic) {
        let found = run_all(stream, Normalization::Zscore, Metric::Cosine);
        assert_eq!(found["patterns"], json!([]));
        assert_eq!(found["periodicity"], json!({"period": null, "confidence": 0.0}));
        assert_eq!(found["symmetry"].to_string(), r#"{"symmetry_score":0.0,"regions":[]}"#);
        assert_eq!(found["topology"]["transitions"], json!([]));
    }
}

/// JSON has no NaN or infinity, so either would show as a null.
#[test]
fn extreme_values_give_finite_results() {
    let extremes = [0.0, 1.0, -1.0, 1e-300, 5e-324, 1e300, f64::MAX, f64::MIN, f64::NAN];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..600 {
        let palette: Vec<f64> = (0..3).filter_map(|_| rng.choice(extremes)).collect();
        let values = (0..rng.usize(..50)).map(|_| palette[rng.usize(..3)]).collect();
        let normalization = rng.choice([Normalization::None, Normalization::Zscore]).unwrap();
        let metric = rng.choice([Metric::Cosine, Metric::Euclidean, Metric::Correlation]).unwrap();
        let stream = Stream::Numeric(values);
        let text = run_all(&stream, normalization, metric).to_string();
        assert!(!text.replace(r#""period":null"#, "").contains("null"), "{stream:?}: {text}");
    }
}

#[test]
fn magnitude_does_not_change_what_is_found() {
    let found_at = |scale: f64| {
        let shape = |time, noise| sine(time, 10.0) + f64::from(time >= 90.0) * 9.0 + 0.1 * noise;
        let values = shaped(1, 200, shape).iter().map(|value| value * scale).collect();
        let found = run_all(&Stream::Numeric(values), Normalization::None, Metric::Correlation);
        let parts = ["/patterns/0/positions", "/periodicity", "/symmetry", "/topology/transitions"];
        parts.map(|part| found.pointer(part).unwrap().clone())
    };
    let ordinary = found_at(1.0);
    assert_eq!(ordinary[1]["period"], 10);
    assert_eq!(ordinary[3][0]["location"], 90);
    assert_eq!(found_at(1e300), ordinary);
    assert_eq!(found_at(1e-300), ordinary);
}
