use super::*;
use crate::operators::{self, Motif, Normalization, Pattern, Periodicity};

fn with_transitions(stream: &Stream) -> String {
    let found = operators::transition_topology(&operators::normalize(stream, Normalization::None));
    svg("t", stream, None, &Findings { transition_topology: Some(found), ..Findings::default() })
}

fn labels(values: &[f64]) -> Vec<String> {
    Values::of(values).unwrap().ticks().into_iter().map(|it| it.1).collect()
}

#[test]
fn the_users_text_is_escaped_and_clipped() {
    let symbols = vec!["<b>\0".into(), "w".repeat(500)];
    let stream = Stream::Symbolic { codes: vec![Some(0), Some(1)], symbols };
    let plot = svg("a&b\x1b\u{ffff}</title>", &stream, None, &Findings::default());
    assert!(plot.contains("<title>a&amp;b\\u{1b}\\u{ffff}&lt;/title&gt;</title>"));
    assert!(plot.contains(">&lt;b&gt;\\u{0}<"));
    assert!(plot.contains(&format!(">{}…<", "w".repeat(14))));
}

#[test]
fn a_step_is_marked_where_it_is() {
    let step = (0..100).map(|at| if at < 25 { 0.0 } else { 9.0 }).collect();
    let plot = with_transitions(&Stream::Numeric(step));
    // A quarter of the way along the 800 pixels that start at 140.
    assert!(plot.contains(r#"d="M340.0 87.0v285.0""#), "{plot}");
    assert!(plot.contains(">level at 25<"));
}

#[test]
fn a_gap_breaks_the_line() {
    let plot =
        svg("t", &Stream::Numeric(vec![0.0, 1.0, f64::NAN, 0.0]), None, &Findings::default());
    assert!(plot.contains(r#"d="M240.0 314.0L440.0 58.0M840.0 314.0""#), "{plot}");
}

#[test]
fn ticks_are_round_at_any_magnitude() {
    assert_eq!(labels(&[0.08, 0.33]), ["0.10", "0.15", "0.20", "0.25", "0.30"]);
    assert_eq!(labels(&[0.0, 9e-300]), ["0", "2e-300", "4e-300", "6e-300", "8e-300"]);
    assert_eq!(labels(&[f64::MIN, f64::MAX])[..4], ["-1.5e308", "-1e308", "-5e307", "0"]);
    assert_eq!(labels(&[0.0, 5e-324]), ["0", "5e-324"]);
    assert_eq!(labels(&[7.5, 7.5]), ["7.5"]);
}

#[test]
fn every_coordinate_is_finite() {
    let extremes = [f64::MIN, f64::MAX].repeat(20);
    for values in [vec![], vec![f64::NAN], vec![3.0], vec![1e300; 9], vec![0.0, 5e-324], extremes] {
        let plot = with_transitions(&Stream::Numeric(values));
        assert!(!plot.contains("NaN") && !plot.contains("inf"), "{plot}");
    }
}

#[test]
fn a_long_stream_stays_small_and_keeps_its_one_spike() {
    let value = |at: u32| if at % 11 == 5 { f64::NAN } else { f64::from(at % 7) };
    let mut values: Vec<_> = (0..1_000_000).map(value).collect();
    values[500_001] = 100.0;
    let set = Pattern {
        pattern: Motif::Numeric(vec![0.0; 8]),
        position: 0,
        positions: (0..1_000_000).step_by(2600).collect(),
        similarity_range: [1.0; 2],
        expected_by_chance: 0.0,
    };
    let findings = Findings {
        patterns: Some(vec![set; 2000]),
        periodicity: Some(Periodicity { period: Some(7.0), confidence: 1.0 }),
        ..Findings::default()
    };
    let plot = svg("t", &Stream::Numeric(values), None, &findings);
    assert!(plot.len() < 250_000, "{}", plot.len());
    assert!(plot.contains("L540.5 58.0"));
    assert!(plot.contains(">1985 sets not drawn<"));
    assert!(plot.contains(">one tick every 2000 periods<"));
}

#[test]
fn the_caption_tells_nothing_found_from_not_run() {
    let findings = Findings { patterns: Some(Vec::new()), ..Findings::default() };
    let expected = "1 sample. Nothing found: pattern. \
                    Not run or withheld: periodicity, local_symmetry, transition_topology.";
    assert_eq!(caption(1, &findings), expected);
}
