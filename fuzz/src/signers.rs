//! The target for the signers file, and for the signatures that are checked against it.

use chrono::DateTime;
use loom_format::keystone::{Trust, armored};
use loom_format::text;
use ssh_key::PublicKey;

use crate::{assert_lines_in, first_line};

pub(crate) fn trust(file: &[u8]) -> Trust {
    let now = DateTime::from_timestamp(1_780_000_000, 0).unwrap();
    Trust::of("allowed_signers", Ok(file.to_vec()), now)
}

fn keys(trust: &Trust) -> &[PublicKey] {
    if let Trust::Signers { keys, .. } = trust { keys } else { &[] }
}

/// The first line is a signature, and the rest is the file.
pub fn signers(input: &[u8]) {
    let (signature, file) = first_line(input);
    let (whole, text) = (trust(file), text::decode_lossy(file));
    assert!(whole.needs_signatures());
    assert_eq!(keys(&whole).is_empty(), whole.failure().is_some());
    assert!(whole.verify(|| "what nobody has signed".into(), Some(&signature)).is_err());
    assert!(armored(&signature).lines().all(|line| line.chars().count() <= 70));

    // Each line stands alone, and the first that cannot be read fails the file.
    let alone = |line: &str| trust(format!("# one line\n{line}").as_bytes());
    let lines: Vec<Trust> = text.lines().map(alone).collect();
    let is_bad = |line: &Trust| matches!(line, Trust::Nobody(_, error) if error.line.is_some());
    let first_bad = lines.iter().position(is_bad).map(|index| index + 1);
    if let Trust::Nobody(_, error) = &whole {
        assert_lines_in(&text, error.line);
        assert_eq!(error.line, first_bad);
    }
    let allowed = lines.iter().flat_map(keys).filter(|_| first_bad.is_none());
    assert!(keys(&whole).iter().eq(allowed));
}
