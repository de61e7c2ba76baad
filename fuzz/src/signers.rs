//! The target for the signers file, and for the signatures that are checked against it.

use chrono::DateTime;
use loom_format::text;
use loom_format::trust::{Basis, Signers, Trust, armored};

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
