//! A record's status, and the records that it supersedes or yields to. What is unclear is not guessed.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::outline::{Line, Outline};
use super::{dates, pattern, stem};
use crate::text::{clip, nfc};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Accepted,
    Superseded,
    /// With the reason that it is neither.
    Other(String),
}

/// How one record names another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mention {
    /// A file's name, without its extension.
    Stem(String),
    Number(u64),
}

const ACCEPTED: &str = "accepted|approved|adopted|agreed|decided";
const SUPERSEDED: &str = "super[sc]ee?ded|replaced by";
const NEITHER: &str = "proposed|proposal|pending|draft|rejected|declined|deprecated|obsolete|withdrawn|abandoned|reverted|revoked|retired|on hold";

static PARTLY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(parts?|partly|partial|partially|mostly|largely|except)\b"));

/// The words of a line, without dates or the titles of the records that it links to.
fn words(line: &Line) -> String {
    let text = dates::without(&line.text).to_lowercase();
    text.trim_start_matches(|c: char| !c.is_alphabetic() && !"{<[".contains(c)).to_owned()
}

/// `None` if the line states no status.
fn stated(line: &Line) -> Option<Status> {
    static WORDS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
        [
            format!(r"^\[?({ACCEPTED})\b"),
            format!(r"^(?:\[?(?:{ACCEPTED}|deprecated|obsolete)\b\W*(?:(?:on|and|but|then|now|later|since)\b\W*)*)?\[?(?:{SUPERSEDED})\b"),
            format!(r"\b(?:{SUPERSEDED}|{NEITHER}|not|no longer|if|unless|until|but|subject to|provisional\w*|conditional\w*|tentative\w*|or)\b|[|?/]"),
            format!(r"^\W*(?:\w+ ){{0,2}}(?:{ACCEPTED}|{SUPERSEDED}|{NEITHER})\b"),
            r"\b(super[sc]edes|replaces|amends|amended by|see)\b.*".to_owned(),
            format!(r"^.*?\b(?:{SUPERSEDED})\b"),
            r"\(|[;.] | [-–—]+ |—".to_owned(),
            format!(r"\b(?:{SUPERSEDED}|pending|provisional\w*|conditional\w*|tentative\w*|subject to|in part|partly|partially|not yet (?:{ACCEPTED})|(?:now|later|since|then) (?:{NEITHER}))\b|^\W*(?:rejected|deprecated|obsolete|withdrawn|abandoned|reverted|revoked|retired|on hold|draft)\b"),
        ]
        .map(|it| pattern(&it))
    });
    let [accepted, superseded, doubt, any, relation, up_to_superseded, aside, doubtful_aside] =
        &*WORDS;
    let text = words(line);
    let own = relation.replace(&text, "");
    let after = up_to_superseded.replace(&own, "");
    // The title of the successor may have any word in it.
    let is_partial = PARTLY.is_match(if line.links.is_empty() {
        &own
    } else {
        after.split(" by ").next().unwrap_or_default()
    }) || own.trim_end_matches(['.', ')']).ends_with("in part");
    // A remark in brackets or after a dash is prose, in which fewer words cast doubt.
    let (head, remark) = own.split_at(aside.find(&own).map_or(own.len(), |it| it.start()));
    if superseded.is_match(&own) && !is_partial && !own.contains('|') {
        Some(Status::Superseded)
    } else if accepted.is_match(head)
        && !doubt.is_match(head)
        && !PARTLY.is_match(head)
        && !doubtful_aside.is_match(remark)
    {
        Some(Status::Accepted)
    } else {
        let is_status = any.is_match(&own) || own.contains("superseded by");
        is_status.then(|| other(line))
    }
}

fn other(line: &Line) -> Status {
    Status::Other(format!("its status is \"{}\"", clip(&line.text, 80)))
}

pub(super) fn read(outline: &Outline) -> Status {
    let lines = Vec::from_iter(outline.values("status").chain(outline.values("state")));
    let Some(first) = lines.first() else { return Status::Other("it states no status".into()) };
    let mut found = Vec::from_iter(lines.iter().filter_map(|it| stated(it)));
    // "Supersedes 4" may come first, but no other unknown words.
    if stated(first).is_none() && relation(first, "").is_none() && !words(first).is_empty() {
        return other(first);
    }
    found.extend((!relations(outline).1.is_empty()).then_some(Status::Superseded));
    let is_unclear = |it: &&Status| matches!(it, Status::Other(_));
    match found.iter().find(is_unclear) {
        Some(only) if found.iter().all(|it| is_unclear(&it)) => only.clone(),
        Some(_) => {
            let all = Vec::from_iter(
                lines.iter().filter(|it| stated(it).is_some()).map(|it| clip(&it.text, 60)),
            );
            Status::Other(format!("its status is unclear: \"{}\"", all.join("\", \"")))
        }
        None if found.contains(&Status::Superseded) => Status::Superseded,
        None => found.pop().unwrap_or_else(|| other(first)),
    }
}

/// Whether a line says that this record is superseded or that it supersedes, and its words after that.
fn relation(line: &Line, key: &str) -> Option<(bool, String)> {
    static VERB: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)(?:^|[,;.(:–—-]|\b(?:and|but|then|now|later|this (?:adr|decision|record)(?: is| was| has been)?))\s*(?:(super[sc]ee?ded(?:\s+on)?\s+by|replaced by)|super[sc]edes|replaces)\b:?(.*)",
        )
    });
    let is_verb = key.starts_with("super") || key.starts_with("replace");
    let text = format!(
        "{} {}",
        if is_verb { key.replace('_', " ") } else { String::new() },
        dates::without(&line.text)
    );
    let found = VERB.captures(text.trim_start_matches(|c: char| !c.is_alphanumeric()))?;
    let rest = found[2].trim().to_owned();
    let is_partial = match line.links.is_empty() {
        true => PARTLY.is_match(&text),
        false => rest.starts_with("part") || rest.trim_end_matches(['.', ')']).ends_with("in part"),
    };
    (!is_partial).then(|| (found.get(1).is_some(), rest))
}

fn mentions(line: &Line, words: &str) -> Vec<Mention> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(\d{8}-[\w-]+)|\b(?:adr|decision|record)[-_ #]*(\d+)|#(\d+)|\b(0\d+)|^\W*(\d+)(?:[-.:\])]|\W*$)",
        )
    });
    let linked = |link: &String| {
        let file = percent_decode_str(link.split(['#', '?']).next().unwrap_or_default())
            .decode_utf8_lossy();
        Some(nfc(stem(file.trim_end_matches('/'))).into_owned())
            .filter(|it| !it.is_empty())
            .map(Mention::Stem)
    };
    let named = |found: regex::Captures<'_>| match found.get(1) {
        Some(name) => Some(Mention::Stem(name.as_str().into())),
        None => found.iter().skip(2).flatten().next()?.as_str().parse().ok().map(Mention::Number),
    };
    let links = Vec::from_iter(line.links.iter().filter_map(linked));
    if links.is_empty() {
        let pieces = words.split(',').flat_map(|it| it.split(" and "));
        pieces.flat_map(|it| NAMED.captures_iter(it)).filter_map(named).collect()
    } else {
        links
    }
}

/// The records that it supersedes, and those that supersede it.
pub(super) fn relations(outline: &Outline) -> (Vec<Mention>, Vec<Mention>) {
    let (mut lists, mut open) = (<[Vec<Mention>; 2]>::default(), None);
    for (key, line) in outline.facts() {
        // A verb with nothing after it is followed by a line or a list of what it names.
        let Some((is_passive, words)) =
            relation(line, key).or_else(|| Some((open?, line.text.clone())))
        else {
            continue;
        };
        let found = mentions(line, &words);
        open = (words.is_empty()
            || (open.is_some() && !found.is_empty() && !line.text.contains(" by ")))
        .then_some(is_passive);
        lists[usize::from(is_passive)].extend(found);
    }
    lists.into()
}
