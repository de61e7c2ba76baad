//! The targets for the signers file and the charter, and for the signatures that are checked against them.

use chrono::DateTime;
use loom_format::trust::charter::Charter;
use loom_format::trust::{Basis, Signers, Trust, armored, bare};
use loom_format::{Ledger, text};

use crate::{assert_lines_in, first_line};

pub(crate) fn trust(file: &[u8]) -> Trust {
    let now = DateTime::from_timestamp(1_780_000_000, 0).unwrap();
    Trust::of_file("allowed_signers", Signers::read(Ok(file.to_vec()), now))
}

/// The first line is a signature, and the rest is the file.
pub fn signers(input: &[u8]) {
    let (signature, file) = first_line(input);
    let (whole, text) = (trust(file), text::decode_lossy(file));
    assert!(whole.is_enrolled());
    assert_eq!(whole.signers.is_empty(), whole.failure().is_some());
    assert!(whole.verify("what nobody has signed", Some(&signature)).is_err());
    assert!(armored(&signature).lines().all(|line| line.chars().count() <= 70));

    // Each line stands alone, and the first that cannot be read is named if none allows a key.
    let alone = |line: &str| trust(format!("# one line\n{line}").as_bytes());
    let lines: Vec<Trust> = text.lines().map(alone).collect();
    let is_bad =
        |line: &Trust| matches!(&line.basis, Basis::Broken(_, error) if error.line.is_some());
    let first_bad = lines.iter().position(is_bad).map(|index| index + 1);
    if let Basis::Broken(_, error) = &whole.basis {
        assert_lines_in(&text, error.line);
        assert_eq!(error.line, first_bad);
    }
    assert!(whole.signers.iter().eq(lines.iter().flat_map(|it| &it.signers)));
}

/// The input is a root's charter, with any stops among its lines.
pub fn charter(input: &[u8]) {
    let pinned = include_bytes!("../../tests/format-2/loom-charter.jsonl");
    let (known, found) = (Charter::read(pinned, pinned), Charter::read(pinned, input));
    assert_eq!(found.signers(), known.signers());
    assert_lines_in(&text::decode_lossy(input), found.violations.iter().filter_map(|it| it.line));
    let trust = Trust::of_charter(&found, &found.next().unwrap());
    let ledger = Ledger::parse(b"", &trust.into()).with_stops(input);
    assert!(ledger.stops().all(|it| it.proof.is_none() || is_in_sample(&it.signature)));
}

/// Nobody but the sample's Captain can have made a signature that counts.
fn is_in_sample(signature: &Option<String>) -> bool {
    let sample = include_str!("../../tests/format-2/keystones/stops.jsonl").replace("\\n", "");
    signature.as_deref().is_none_or(|it| sample.contains(&bare(it)))
}
