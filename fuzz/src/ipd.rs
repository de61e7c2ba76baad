//! The targets for streams and invariants.

use loom_format::text;
use loom_ipd::invariants::{self, Outcome};
use loom_ipd::operators::{Periodicity, Stream};
use loom_ipd::selection::Findings;
use loom_ipd::stream::{self, Binding, Decimal};

use crate::{assert_lines_in, first_line};

/// The first line is a byte that picks the format and the decimal mark, then any `stream_key`. The
/// rest is the file.
pub fn tables(input: &[u8]) {
    const NAMES: [&str; 5] = ["s.csv", "s.txt", "s.jsonl", "s.json", "s.yaml"];
    let Some((pick, input)) = input.split_first() else { return };
    let (pick, (key, file)) = (usize::from(pick.wrapping_sub(b'0')), first_line(input));
    let decimal = [None, Some(Decimal::Point), Some(Decimal::Comma)][pick / NAMES.len() % 3];
    let binding =
        Binding { key: Some(key).filter(|key| !key.is_empty()), decimal, ..Binding::default() };
    let text = text::decode_lossy(file);
    let reading = match stream::from_file(NAMES[pick % NAMES.len()], &text, &binding) {
        Ok(reading) => reading,
        Err(error) => return assert_lines_in(&text, error.line),
    };
    stream::lacks_structure(&reading.stream);
    // Missing times add at most 20 positions for each row.
    assert!(stream::length_and_gaps(&reading.stream).0 <= 20 * text.len() || text.contains('*'));
    match reading.stream {
        Stream::Symbolic { codes, symbols } => {
            let used: std::collections::BTreeSet<u32> = codes.into_iter().flatten().collect();
            assert!(used.into_iter().eq(0..symbols.len() as u32));
            assert!(symbols.iter().all(|symbol| !symbol.is_empty()));
        }
        // Saved again as a plain table, the numbers come back as they are.
        Stream::Numeric(values) if values.iter().all(|value| value.is_finite()) => {
            let rows = values.iter().enumerate().map(|(at, value)| format!("{at},{value:?}\n"));
            let saved = format!("n,load\n{}", rows.collect::<String>());
            let binding = Binding {
                key: Some("load".into()),
                decimal: Some(Decimal::Point),
                ..Binding::default()
            };
            let again = stream::from_file("s.csv", &saved, &binding).map(|it| it.stream);
            assert!(values.is_empty() || again == Ok(Stream::Numeric(values)), "{again:?}");
        }
        Stream::Numeric(_) => {}
    }
}

/// The first line is an invariant, and the rest is numbers with spaces between them.
pub fn invariants(input: &[u8]) {
    let (invariant, numbers) = first_line(input);
    let numbers = String::from_utf8_lossy(numbers);
    let values: Vec<f64> = numbers.split(' ').map(|it| it.parse().unwrap_or(f64::NAN)).collect();
    let findings = Findings {
        periodicity: Some(Periodicity { period: Some(12.0), confidence: 1.0 }),
        patterns: Some(Vec::new()),
        ..Findings::default()
    };
    let stream = Stream::Numeric(values.clone());
    let outcome = |invariant: &str| invariants::check(invariant, &stream, &findings).outcome;
    let found = outcome(&invariant);
    assert_eq!(outcome(&format!(" {invariant} ")), found);
    let symbols = Stream::Symbolic { codes: vec![Some(0), None], symbols: vec!["a".into()] };
    invariants::check(&invariant, &symbols, &Findings::default());
    if stream::lacks_structure(&stream).is_some() {
        return;
    }
    // Of a comparison and its opposite, exactly one holds. Infinities of both signs have no mean.
    let has_mean = !(values.contains(&f64::INFINITY) && values.contains(&f64::NEG_INFINITY));
    let opposites = [(">=", "<"), ("<=", ">"), ("==", "!="), ("≥", "<"), ("≤", ">"), ("≠", "=")];
    if let Some((sign, opposite)) = opposites.iter().find(|it| invariant.contains(it.0))
        && found != Outcome::Unchecked
        && has_mean
    {
        let other = outcome(&invariant.replacen(sign, opposite, 1));
        assert!(other != found && other != Outcome::Unchecked, "{found:?} and {other:?}");
    }
    let present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let is_sorted = present.is_sorted() || present.iter().rev().is_sorted();
    assert_eq!(outcome("monotonic") == Outcome::Held, is_sorted);
    if outcome("finite") == Outcome::Held {
        let least = present.iter().copied().fold(f64::NAN, f64::min);
        let most = present.iter().copied().fold(f64::NAN, f64::max);
        for truth in [
            format!("min == {least:e}"),
            format!("max == {most:e}"),
            format!("mean >= {least:e}"),
            format!("mean <= {most:e}"),
        ] {
            assert_eq!(outcome(&truth), Outcome::Held, "{truth}");
        }
    }
}
