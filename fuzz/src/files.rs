//! The targets for one file of a root: its name, its keys, and its references to others.

use chrono::DateTime;
use loom_format::artifact::{Content, reference, time};
use loom_format::keystone::notice;
use loom_format::{
    Artifact, Code, Reference, Role, Rule, Stamp, Terms, Zone, notice_id, path, text,
};

use crate::{assert_lines_in, first_line};

/// The input is a file name.
pub fn stamp(input: &[u8]) {
    let name = String::from_utf8_lossy(input);
    if let Ok(stamp) = Stamp::parse(&name) {
        let (codes, extension) = (Code::join(&stamp.codes, "-"), name.rsplit('.').next().unwrap());
        let tail = format!("-{}-{}.{extension}", stamp.moment, stamp.slug);
        assert!(name.ends_with(&tail) && !name.contains(['/', '\\', ' ']));
        assert!(!name.contains(text::is_unsafe));
        assert!(stamp.codes.is_sorted_by(|a, b| a < b) && stamp.moment.in_year(2000).is_some());
        assert_eq!(Stamp::parse(&format!("{codes}-{}-A000{tail}", stamp.kind)), Ok(stamp));
    }
    let file = Artifact::named(name.into(), true);
    file.author();
    let advice =
        file.violations.iter().find_map(|violation| violation.help.strip_prefix("rename it to "));
    if let Some(mended) = advice {
        assert_eq!(Stamp::parse(mended).ok(), file.stamp);
        assert!(Stamp::parse(&text::nfc(mended)).is_ok(), "{mended} is no stamp once it is saved");
    }
    assert!(Stamp::parse(&file.name).is_ok() || !file.violations.is_empty());
    if file.role == Role::Joint && file.violations.is_empty() {
        let (parties, topic) = (file.parties(), file.topic());
        let (agreement, mode) = (String::new(), loom_format::artifact::Mode::DirectionChange);
        let terms = Terms {
            name: file.name,
            parties,
            agreement,
            mode,
            topic,
            superseded: vec![],
            scope: None,
        };
        assert_eq!(notice_id(&notice::name(&terms)), Some(terms.id()));
    }
}

/// The first byte picks a kind of file, and the rest is its content.
pub fn frontmatter(input: &[u8]) {
    const NAMES: [(&str, &str); 10] = [
        ("AZL-MSG", "md"),
        ("AZL-MSG", "json"),
        ("AZL-MSG", "yaml"),
        ("AZL-BOW-COORD", "md"),
        ("AZL-OBJECT", "md"),
        ("AZL-HOLD", "json"),
        ("CAPTAIN-VOID", "yaml"),
        ("CAPTAIN-SEAL", "md"),
        ("AZL-TASK", "md"),
        ("BOW-ACK", "md"),
    ];
    let Some((pick, bytes)) = input.split_first() else { return };
    let (head, extension) = NAMES[usize::from(pick.wrapping_sub(b'0')) % NAMES.len()];
    let path = format!("coord/AZL-BOW/{head}-A000-02-29-13-05-gaps.{extension}");
    let named = Artifact::named(path, head.starts_with("CAPTAIN"));
    let (role, size) = (named.role, bytes.len() as u64);
    let head = &bytes[..named.bytes_needed(size) as usize];
    let file = named.read(Content::Bytes { head, size }, DateTime::UNIX_EPOCH);

    let text = text::decode_lossy(head);
    assert_lines_in(&text, file.violations.iter().filter_map(|violation| violation.line));
    assert!(!role.is_stop() || file.role == role, "a stop became {:?}", file.role);
    let is_told = |rule| file.violations.iter().any(|violation| violation.rule == rule);
    assert!(!file.is_broken || is_told(Rule::Frontmatter) || is_told(Rule::TooLarge));
    assert!(file.agreement().is_none_or(|sentence| text::tidy(sentence) == sentence));
    time::format(file.time(Zone::Named("America/Los_Angeles")));
}

/// The first line is a folder, and the rest is the value of a `back_reference`.
pub fn references(input: &[u8]) {
    let (folder, value) = first_line(input);
    let value = String::from_utf8_lossy(value);
    let targets = reference::targets(&value);
    for target in &targets {
        assert!(text::nfc(target) == **target, "{target:?} is not in NFC");
        let reference = Reference::to(target);
        assert!(!reference.name().contains('/'));
        assert!(reference.id().is_none_or(|id| id.starts_with("AXM-K-") && reference.is_stamped()));
        if let Some(joined) = path::join(&folder, target).filter(|joined| !joined.is_empty()) {
            assert!(joined.split('/').all(|part| !matches!(part, "" | "." | "..")), "{joined:?}");
            assert!(path::is_within(&joined, path::folder(&joined)));
            assert_eq!(path::join(&joined, "."), Some(joined.clone()));
        }
    }
    // In quotes, any value comes through frontmatter as it was.
    let content = format!("---\nback_reference: {}\n---\n", text::quoted(&value));
    if content.len() <= text::fence::MOST_BYTES {
        let content = Content::Bytes { head: content.as_bytes(), size: content.len() as u64 };
        let file = Artifact::named("AZL-MSG-A000-05-23-13-05-gaps.md".into(), false);
        let file = file.read(content, DateTime::UNIX_EPOCH);
        assert_eq!(file.header.cites.into_iter().map(|it| it.text).collect::<Vec<_>>(), targets);
    }
}
