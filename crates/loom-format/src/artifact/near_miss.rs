//! What a name that is nearly a stamp was meant to be.

use std::sync::LazyLock;

use regex::Regex;

use super::stamp::{Stamp, is_rev, is_slug_char, split_extension};

static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^ \s*
        ( (?: [A-Za-z][A-Za-z0-9]* [-_\ –]+ )+ )         # codes, TYPE, perhaps REV
        (?: ( [0-9]{3} ) [-_\ ] )?                       # a REV without its letter
        (?: 20[0-9]{2} [-_.]? )?                         # a year
        (?: ([0-9]{1,2}) [-_.] ([0-9]{1,2}) | ([0-9]{2}) ([0-9]{2}) ) [-_\ T]
        (?: ([0-9]{1,2}) [-_.:] ([0-9]{1,2}) | ([0-9]{2}) ([0-9]{2}) ) [-_\ ]+
        ( .+ ) $";
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The stamp that a bad name comes close to: other case, separators or padding, a year, no REV.
pub(super) fn mend(name: &str) -> Option<String> {
    let (stem, extension) = match split_extension(name.trim()) {
        (stem, "") => (stem, "md"),
        split => split,
    };
    let found = LOOSE.captures(stem)?;
    let mut head = words(&found[1]);
    let has_type = head.len() > 2;
    let last = head.last_mut()?;
    let number = last.get(1..).and_then(|digits| digits.parse::<u16>().ok());
    match number {
        _ if is_rev(last) => {}
        Some(number) if has_type => *last = format!("{}{number:03}", &last[..1]),
        _ => head.push(format!("A{}", found.get(2).map_or("000", |digits| digits.as_str()))),
    }
    let is_joint = head.len() > 3;
    let digits = (3..=10).filter_map(|group| found.get(group));
    head.extend(digits.map(|part| format!("{:0>2}", part.as_str())));
    let slug = found[11].split(|c| !is_slug_char(c)).filter(|word| !word.is_empty());
    head.extend(slug.map(str::to_owned));
    let mended = format!("{}.{}", head.join("-"), if is_joint { "md" } else { extension });
    Stamp::parse(&mended).is_ok().then_some(mended)
}

/// The runs of letters and digits in a name, in capitals.
pub(super) fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_uppercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_get_the_right_name() {
        let meant = "AZL-MSG-A000-05-23-13-05-gap-overlap.md";
        for name in [
            "azl-msg-a000-05-23-13-05-gap-overlap.md",
            "AZL_MSG_A000_05_23_13_05_gap-overlap.md",
            "AZL-MSG-A000-5-23-13-5-gap overlap.md",
            "AZL-MSG-05-23-13-05-gap-overlap.md",
            "AZL-MSG-000-05-23-13-05-gap-overlap.md",
            "AZL-MSG-A0-05-23-13:05-gap-overlap.md",
            "AZL-MSG-A000-2026-05-23-13-05-gap-overlap.md",
            "AZL-MSG-A000-20260523-1305-gap-overlap.md",
            "AZL-MSG-A000-0523-1305-gap-overlap",
        ] {
            assert_eq!(mend(name).as_deref(), Some(meant), "{name}");
        }
    }

    #[test]
    fn nothing_is_made_up() {
        assert_eq!(mend("notes.md"), None);
        assert_eq!(mend("AZL-MSG-A000-02-30-13-05-x.md"), None);
    }
}
