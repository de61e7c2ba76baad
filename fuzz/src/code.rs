//! The targets for what binds the code: globs, spans of time, and decision records.

use chrono::DateTime;
use loom_format::Zone;
use loom_format::adr::Record;
use loom_format::artifact::MOST_AGREEMENT_CHARS;
use loom_format::artifact::when::{self, Due, When};
use loom_format::text::{self, nfc};
use loom_judge::code::Globs;

use crate::{assert_lines_in, first_line};

/// The first line is a path, which is also read as a time. Each other line is a glob.
pub fn globs(input: &[u8]) {
    let (first, rest) = first_line(input);
    let (now, zone) =
        (DateTime::from_timestamp(1_780_000_000, 0).unwrap(), Zone::Named("Asia/Tehran"));
    when::span(&first);
    When::parse(&first).map(|it| it.seen_from(now, zone).end(zone));
    Due::parse(&first).map(|it| it.counted_from(zone.at(now), zone));

    let (path, rest) = (nfc(&first), String::from_utf8_lossy(rest));
    let is_path = path.split('/').all(|name| !["", ".", ".."].contains(&name));
    let texts = Vec::from_iter(rest.lines().take(3));
    let each = Vec::from_iter(texts.iter().filter_map(|it| Globs::parse(&[it]).ok()));
    if let Ok(all) = Globs::parse(&texts)
        && !all.take_any_out()
    {
        assert_eq!(all.cover(&path), each.iter().any(|it| it.cover(&path)));
    }
    // If two claims that cover one file did not overlap, both would be granted.
    if let [one, other, ..] = &each[..] {
        assert_eq!(one.overlap(other), other.overlap(one));
        assert!(one.overlap(other) || !(is_path && one.cover(&path) && other.cover(&path)));
    }
}

/// The first line is the file's name, and the rest is the record.
pub fn decisions(input: &[u8]) {
    let (name, file) = first_line(input);
    let record = match Record::read(&name, file) {
        Ok(record) => record,
        Err(error) => return assert_lines_in(&text::decode_lossy(file), error.line),
    };
    assert!(record.sentence.chars().count() <= MOST_AGREEMENT_CHARS);
    assert!(!record.sentence.contains('\n'));
    if let Some(plain) =
        str::from_utf8(file).ok().filter(|it| !it.contains(['\r', '\0', '\u{feff}']))
    {
        let as_on_windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        assert_eq!(Record::read(&name, as_on_windows.as_bytes()).ok(), Some(record));
    }
}
