//! The grammar of stamped names.

use std::fmt;

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use smallvec::SmallVec;
use unicode_normalization::char::is_combining_mark;

/// An agent's code, or a TYPE: `[A-Z][A-Z0-9]{1,15}`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code([u8; 16]);

impl Code {
    pub const CAPTAIN: Self = Self::of("CAPTAIN");
    /// loom itself.
    pub const AXM: Self = Self::of("AXM");

    const fn of(text: &str) -> Self {
        let mut bytes = [0; 16];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(bytes)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let fits = (2..=16).contains(&text.len())
            && text.starts_with(|c: char| c.is_ascii_uppercase())
            && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        fits.then(|| Self::of(text))
    }

    /// The code of a party as people write one: `AZL`, `azl`, `@AZL` or `AZL-000`.
    pub fn of_party(text: &str) -> Option<Self> {
        let code = text.trim().trim_start_matches('@').split('-').next()?;
        Self::parse(&code.to_ascii_uppercase())
    }

    /// The parties of a folder named like `AZL-BOW`. An open room has none.
    pub fn of_folder(name: &str) -> Option<Vec<Self>> {
        let codes: Vec<Self> = name.split('-').map(Self::parse).collect::<Option<_>>()?;
        (codes.len() > 1).then_some(codes)
    }

    pub fn is_reserved(self) -> bool {
        self == Self::CAPTAIN || self == Self::AXM
    }

    pub fn as_str(&self) -> &str {
        let end = self.0.iter().position(|&byte| byte == 0).unwrap_or(16);
        str::from_utf8(&self.0[..end]).unwrap_or_default()
    }

    /// For a screen: the first few, and how many more there are.
    pub fn list(codes: &[Self], separator: &str) -> String {
        match codes.split_at_checked(8) {
            Some((first, rest @ [_, _, ..])) => {
                format!("{} and {} others", Self::join(first, separator), rest.len())
            }
            _ => Self::join(codes, separator),
        }
    }

    pub fn join(codes: &[Self], separator: &str) -> String {
        codes.iter().map(Self::as_str).collect::<Vec<_>>().join(separator)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(from)?).ok_or_else(|| de::Error::custom("this is no code"))
    }
}

/// The date and time in a name. It has no year and no zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment([u8; 4]);

impl Moment {
    pub fn of(time: NaiveDateTime) -> Self {
        Self([time.month(), time.day(), time.hour(), time.minute()].map(|part| part as u8))
    }

    /// `None` for 02-29 in a year without one.
    pub fn in_year(self, year: i32) -> Option<NaiveDateTime> {
        let [month, day, hour, minute] = self.0.map(u32::from);
        NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(hour, minute, 0)
    }

    /// `MMDD-HHMM`, as in a keystone's id.
    pub fn digits(self) -> String {
        let [month, day, hour, minute] = self.0;
        format!("{month:02}{day:02}-{hour:02}{minute:02}")
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [month, day, hour, minute] = self.0;
        write!(formatter, "{month:02}-{day:02}-{hour:02}-{minute:02}")
    }
}

type Codes = SmallVec<[Code; 1]>;

/// A file name that fits the grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// Sorted. One author, or the parties of a joint.
    pub codes: Codes,
    /// The TYPE.
    pub kind: Code,
    pub moment: Moment,
    pub slug: String,
}

impl Stamp {
    /// The error says which part is wrong.
    pub fn parse(name: &str) -> Result<Self, String> {
        let (stem, extension) = split_extension(name);
        let mut parts = stem.split('-').peekable();
        let mut head = SmallVec::<[&str; 4]>::new();
        let is_word = |part: &&str| !part.starts_with(|c: char| c.is_ascii_digit());
        while let Some(word) = parts.next_if(is_word) {
            head.push(word);
        }
        let (codes, kind) = parse_head(&head, parts.peek().is_some())?;
        let moment = parse_moment(&mut parts)?;
        let before_slug = head.iter().map(|word| word.len() + 1).sum::<usize>() + 12;
        let slug = stem.get(before_slug..).unwrap_or_default();
        if slug.is_empty() {
            return Err("the name has no slug after the time".into());
        }
        if let Some(c) = slug.chars().find(|&c| !is_slug_char(c)) {
            let allowed = "letters, digits, `-`, `_` and `.`";
            return Err(format!("the slug has {c:?}; it may have {allowed}"));
        }
        if extension.is_empty() || !extension.chars().all(char::is_alphanumeric) {
            return Err("the name has no extension".into());
        }
        if codes.len() > 1 && !extension.eq_ignore_ascii_case("md") {
            return Err(format!("a joint's extension is `.md`, not `.{extension}`"));
        }
        Ok(Self { codes, kind, moment, slug: slug.to_owned() })
    }

    /// Puts all the parties in the place of the two codes from [`Self::codes_for`].
    pub(super) fn spell_out(&mut self, parties: &[String]) {
        let all = crate::sorted(parties.iter().filter_map(|id| Code::of_party(id)));
        if all.len() > 2 && *self.codes == crate::sorted(shortened(&all)) {
            self.codes = all.into();
        }
    }

    /// What a name has for these parties, who are sorted. Too many for a file system's 255 bytes
    /// become the first and the number of the others, as in `AZL-AND29`.
    pub fn codes_for(parties: &[Code]) -> Vec<Code> {
        if Code::join(parties, "-").len() > 120 { shortened(parties) } else { parties.to_vec() }
    }

    pub fn is_joint(&self) -> bool {
        self.codes.len() > 1
    }
}

fn shortened(parties: &[Code]) -> Vec<Code> {
    vec![parties[0], Code::of(&format!("AND{}", parties.len() - 1))]
}

/// A name's stem and its extension, which is empty if there is none.
pub fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((name, ""))
}

pub fn is_slug_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.') || is_combining_mark(c)
}

/// The slug, cut short enough that any name loom makes from it fits a file system's 255 bytes.
pub fn short_slug(slug: &str) -> &str {
    &slug[..slug.floor_char_boundary(200)]
}

pub(super) fn is_rev(word: &str) -> bool {
    matches!(word.as_bytes(), [b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'])
}

fn parse_head(head: &[&str], has_digits: bool) -> Result<(Codes, Code), String> {
    if head.is_empty() || !(has_digits || head.iter().any(|word| is_rev(word))) {
        return Err("the name is not a stamp".into());
    }
    let word = |what: &str, text: &str| {
        let form = "2 to 16 capitals and digits, starting with a capital";
        Code::parse(text).ok_or_else(|| format!("the {what} `{text}` is not {form}"))
    };
    word("CODE", head[0])?;
    let [codes @ .., kind, rev] = head else { return Err("the name has no TYPE and REV".into()) };
    if !is_rev(rev) {
        return Err(if has_digits {
            format!("the REV before the date is `{rev}`, not a capital and three digits as in A000")
        } else {
            "the name has no date and time after its REV".into()
        });
    }
    if codes.is_empty() {
        return Err("the name has no TYPE between its CODE and its REV".into());
    }
    let mut codes: Codes = codes.iter().map(|code| word("CODE", code)).collect::<Result<_, _>>()?;
    let kind = word("TYPE", kind)?;
    codes.sort_unstable();
    if codes.len() > 1 {
        if kind.as_str() != "COORD" {
            return Err(format!("several codes make a joint, whose TYPE is COORD, not `{kind}`"));
        }
        if let Some(pair) = codes.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!("the CODE `{}` stands twice among the parties", pair[0]));
        }
        if let Some(code) = codes.iter().find(|code| code.is_reserved()) {
            return Err(format!("the CODE `{code}` is reserved, and cannot be a party"));
        }
    }
    Ok((codes, kind))
}

fn parse_moment<'a>(parts: &mut impl Iterator<Item = &'a str>) -> Result<Moment, String> {
    let mut numbers = [0; 4];
    for (number, what) in numbers.iter_mut().zip(["month", "day", "hour", "minute"]) {
        let part = parts.next().ok_or_else(|| format!("the name has no {what}"))?;
        let [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = part.as_bytes() else {
            return Err(format!("the {what} `{part}` is not two digits"));
        };
        *number = (tens - b'0') * 10 + ones - b'0';
    }
    let [month, day, hour, minute] = numbers;
    const LEAP_YEAR: i32 = 2000;
    if Moment([month, day, 0, 0]).in_year(LEAP_YEAR).is_none() {
        return Err(format!("the date {month:02}-{day:02} (month, then day) does not exist"));
    }
    if hour > 23 || minute > 59 {
        return Err(format!("the time {hour:02}-{minute:02} (hour, then minute) does not exist"));
    }
    Ok(Moment(numbers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joint_has_sorted_parties() {
        let stamp = Stamp::parse("BOW-AZL-COORD-A000-05-23-13-41-gap-overlap.md").unwrap();
        assert_eq!(Code::join(&stamp.codes, " "), "AZL BOW");
        assert_eq!((stamp.moment.digits(), stamp.slug), ("0523-1341".into(), "gap-overlap".into()));
    }

    #[test]
    fn names_near_the_edge_are_stamps() {
        for (name, slug) in [
            ("AZL-COORD-A000-02-29-23-59-x.md", "x"),
            ("A000-B111-Z999-12-31-00-00-01-02.tar.gz", "01-02.tar"),
            ("ABCDEFGHIJKLMNOP-MSG-A000-01-01-00-00-हिन्दी_計画.txt", "हिन्दी_計画"),
        ] {
            let stamp = Stamp::parse(name).unwrap();
            assert_eq!((stamp.slug.as_str(), stamp.is_joint()), (slug, false));
        }
    }

    #[test]
    fn the_wrong_part_is_named() {
        for (name, part) in [
            ("notes.md", "not a stamp"),
            ("azl-MSG-A000-05-23-13-05-x.md", "CODE `azl`"),
            ("A-MSG-A000-05-23-13-05-x.md", "CODE `A`"),
            ("ABCDEFGHIJKLMNOPQ-MSG-A000-05-23-13-05-x.md", "CODE"),
            ("AZL-msg-A000-05-23-13-05-x.md", "TYPE `msg`"),
            ("AZL-A000-05-23-13-05-x.md", "no TYPE"),
            ("AZL-MSG-A00-05-23-13-05-x.md", "REV"),
            ("AZL-MSG-A000-x.md", "no date"),
            ("AZL-MSG-A000-5-23-13-05-x.md", "month `5`"),
            ("AZL-MSG-A000-02-30-13-05-x.md", "date 02-30"),
            ("AZL-MSG-A000-05-23-24-00-x.md", "time 24-00"),
            ("AZL-MSG-A000-05-23-13-05.md", "no slug"),
            ("AZL-MSG-A000-05-23-13-05-a b.md", "slug has ' '"),
            ("AZL-MSG-A000-05-23-13-05-x", "no extension"),
            ("AZL-BOW-MSG-A000-05-23-13-05-x.md", "COORD"),
            ("AZL-AZL-COORD-A000-05-23-13-05-x.md", "twice"),
            ("AZL-CAPTAIN-COORD-A000-05-23-13-05-x.md", "reserved"),
            ("AZL-BOW-COORD-A000-05-23-13-05-x.json", "`.md`"),
        ] {
            let error = Stamp::parse(name).unwrap_err();
            assert!(error.contains(part), "{name}: {error}");
        }
    }
}
