//! Questions to the ledger. They need none of the bodies.

use loom_format::artifact::time::Stated;
use loom_format::keystone::Sieve;
use loom_format::text::{count, nfc, tidy};
use loom_format::{Code, Error, Ledger, Mode, Result, Row, RowId, Zone};
use loom_judge::config::Config;
use regex::{Regex, RegexBuilder, bytes};

use crate::lookup;
use crate::store::{LedgerFile, Root, ledger_scan};

/// Every condition that is set must hold.
#[derive(Default)]
pub struct Filter {
    pub text: Option<String>,
    pub is_regex: bool,
    pub parties: Vec<String>,
    pub topic: Option<String>,
    pub mode: Option<Mode>,
    pub is_sealed: Option<bool>,
    pub since: Option<Stated>,
    pub until: Option<Stated>,
    pub in_force: bool,
    pub id: Option<String>,
}

/// The ledger as it stood at a time: without the rows stamped later.
pub fn as_of(ledger: &Ledger, when: Stated, zone: Zone) -> Ledger {
    let end = when.end(zone);
    ledger.filtered(|row| row.time(zone).is_none_or(|time| time <= end))
}

impl Filter {
    fn pattern(&self) -> Result<Option<Regex>> {
        let Some(text) = &self.text else { return Ok(None) };
        let pattern =
            if self.is_regex { nfc(text).into_owned() } else { regex::escape(&tidy(text)) };
        let built = RegexBuilder::new(&pattern).case_insensitive(true).build();
        built.map(Some).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::failed(format!("`{text}` is not a pattern: {cause}"), "mend it, or drop --regex")
        })
    }

    /// The conditions that a row meets or fails by itself.
    fn test(&self, zone: Zone) -> Result<impl Fn(&Row) -> bool + Sync> {
        let pattern = self.pattern()?;
        let topic = self.topic.as_ref().map(|topic| tidy(&topic.to_lowercase()));
        let (since, until) =
            (self.since.map(|it| it.start(zone)), self.until.map(|it| it.end(zone)));
        let has_party = |row: &Row, party: &String| {
            let is_code = |id: &String| {
                Code::of_party(id).is_some_and(|it| party.eq_ignore_ascii_case(it.as_str()))
            };
            row.terms.parties.iter().any(|id| id.eq_ignore_ascii_case(party) || is_code(id))
        };
        Ok(move |row: &Row| {
            let terms = &row.terms;
            let is_found =
                |it: &Regex| it.is_match(&tidy(&terms.agreement)) || it.is_match(&terms.topic);
            pattern.as_ref().is_none_or(is_found)
                && topic.as_ref().is_none_or(|topic| *topic == terms.topic)
                && self.parties.iter().all(|party| has_party(row, party))
                && self.mode.is_none_or(|mode| mode == terms.mode)
                && self.is_sealed.is_none_or(|is_sealed| is_sealed == row.is_sealed)
                && since.is_none_or(|since| row.time(zone).is_some_and(|time| time >= since))
                && until.is_none_or(|until| row.time(zone).is_some_and(|time| time <= until))
        })
    }

    /// As much of the ledger as [`Self::run`] needs, and about how many rows the whole has.
    pub fn read(&self, root: &Root) -> Result<(Ledger, usize)> {
        let zone = root.config.zone;
        let text = self.text.as_deref().map(tidy).filter(|text| !self.is_regex && !text.is_empty());
        let pattern = text.map(|text| bytes::RegexBuilder::new(&regex::escape(&text)));
        let needle = pattern.and_then(|mut it| it.case_insensitive(true).build().ok());
        let sieve = Sieve { needle, wants: &self.test(zone)?, zone };
        // Only all the ids together show whether the start of one is ambiguous.
        let excerpt = self.id.is_none().then(|| ledger_scan::excerpt(root, &sieve)).transpose()?;
        if let Some(excerpt) = excerpt.flatten() {
            return Ok(excerpt);
        }
        let whole = LedgerFile::read(root)?.ledger;
        let rows = whole.len() + whole.unverified.len();
        Ok((whole, rows))
    }

    /// The rows that match, oldest first.
    pub fn run(&self, ledger: &Ledger, zone: Zone) -> Result<Vec<RowId>> {
        let test = self.test(zone)?;
        let ids = self.id.as_ref().map(|id| lookup::rows(ledger, id)).transpose()?;
        let matches = |&place: &RowId| {
            test(&ledger[place])
                && ids.as_ref().is_none_or(|ids| ids.contains(&ledger[place].id))
                && (!self.in_force || ledger.is_in_force(place))
        };
        let mut places: Vec<RowId> = ledger.all().filter(matches).collect();
        ledger.sort_by_age(&mut places, zone);
        Ok(places)
    }
}

/// The newest keystones that their parties ratified alone and that are not revoked, newest first.
pub fn lately_self_ratified(ledger: &Ledger, zone: Zone, most: usize) -> Vec<RowId> {
    let mut places: Vec<RowId> =
        ledger.all().filter(|&at| !ledger[at].is_sealed && ledger.has_effect(at)).collect();
    ledger.sort_by_age(&mut places, zone);
    places.into_iter().rev().take(most).collect()
}

/// What to tell a reader if some of the ledger's lines are left out.
pub fn ledger_warning(config: &Config, ledger: &Ledger) -> Option<String> {
    let path = &config.paths.keystones;
    let mut findings =
        ledger.violations.iter().filter_map(|it| config.levels.finding(path, it.clone()));
    let first = findings.next()?;
    let (line, all) = (first.line.unwrap_or_default(), count(findings.count() + 1, "line"));
    Some(format!("{path}:{line}: {} ({all} in all; see `loom validate`)", first.message))
}
