//! Questions to the ledger. They need none of the bodies.

use foldhash::HashMap;
use loom_format::artifact::time::Stated;
use loom_format::keystone::{Sieve, Stop};
use loom_format::receipt::{Intent, ReceiptFile};
use loom_format::text::{count, nfc, tidy};
use loom_format::{Code, Digest, Error, Ledger, Mode, Part, Result, Row, RowId, Time, Zone};
use loom_judge::config::Config;
use regex::{Regex, RegexBuilder, bytes};

use crate::store::{Root, ledger_scan, read_whole};
use crate::{lookup, receipts};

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
    /// The record is read as it stood then.
    pub as_of: Option<Stated>,
}

/// Whether a row had taken effect by a time. A row of format 1 does not say when it did, so that
/// comes from its receipt.
fn had_effect(root: &Root, end: Time) -> Result<impl Fn(&Row) -> bool + Sync + use<>> {
    let (zone, mut times) = (root.config.zone, HashMap::<Digest, Time>::default());
    let is_of_old_row =
        |line: &str| line.contains("\"row_sha256\":\"") && !line.contains("\"effective_at\":\"");
    for receipt in receipts::read(root, is_of_old_row)? {
        // An adopted row's receipt was written later, but knows when the Captain's answer was.
        let is_answer = |it: &&ReceiptFile| match receipt.request.intent {
            Intent::Seal => matches!(it.role, Part::Seal | Part::Overrule),
            intent => intent == Intent::Void && it.role == Part::Void,
        };
        let answered = receipt.loom.files.iter().find(is_answer).map(|it| &it.stamped_at);
        let time = if receipt.loom.adopted { answered } else { Some(&receipt.timestamp) };
        if let Some(Ok(time)) = time.map(|it| it.parse::<Time>()) {
            times.entry(receipt.loom.key).and_modify(|it| *it = time.min(*it)).or_insert(time);
        }
    }
    Ok(move |row: &Row| {
        let recorded = || (!times.is_empty()).then(|| times.get(&row.hash()).copied())?;
        let own = row.effective_at.as_ref().and_then(|it| it.parse().ok());
        own.or_else(recorded).or_else(|| row.time(zone)).is_none_or(|time| time <= end)
    })
}

impl Filter {
    /// The words of the text, the longest first.
    fn words(&self) -> Vec<String> {
        let text = self.text.as_deref().filter(|_| !self.is_regex).map(tidy).unwrap_or_default();
        let mut words = Vec::from_iter(text.split_whitespace().map(str::to_owned));
        words.sort_by_key(|it| std::cmp::Reverse(it.len()));
        words
    }

    /// Each must be found in a row. The flag says that it may be found in the id.
    fn patterns(&self) -> Result<Vec<(Regex, bool)>> {
        let may_be_id = |word: &str| {
            word.len() >= 4
                && (word.to_uppercase().starts_with("AXM-")
                    || word.bytes().all(|it| it.is_ascii_hexdigit()))
        };
        let words = self.words().into_iter().map(|it| (regex::escape(&it), may_be_id(&it)));
        let own =
            self.text.iter().filter(|_| self.is_regex).map(|it| (nfc(it).into_owned(), false));
        let compile = |(pattern, may_be_id): (String, bool)| {
            let built = RegexBuilder::new(&pattern).case_insensitive(true).build();
            built.map(|it| (it, may_be_id)).map_err(|error| {
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::failed(
                    format!("`{pattern}` is not a pattern: {cause}"),
                    "mend it, or drop --regex",
                )
            })
        };
        words.chain(own).map(compile).collect()
    }

    /// The conditions that a row meets or fails by itself.
    fn test(&self, config: &Config) -> Result<impl Fn(&Row) -> bool + Sync> {
        let (patterns, zone) = (self.patterns()?, config.zone);
        let topic = self.topic.as_ref().map(|topic| tidy(&topic.to_lowercase()));
        let (since, until) =
            (self.since.map(|it| it.start(zone)), self.until.map(|it| it.end(zone)));
        let has_party = move |row: &Row, party: &String| {
            let is_code = |id: &String| {
                Code::of_party(id)
                    .zip(Code::parse(&party.to_uppercase()))
                    .is_some_and(|(own, asked)| config.retired.acts_for(asked, own))
            };
            row.terms.parties.iter().any(|id| id.eq_ignore_ascii_case(party) || is_code(id))
        };
        Ok(move |row: &Row| {
            let terms = &row.terms;
            let is_found = |(pattern, may_be_id): &(Regex, bool)| {
                let said =
                    [&row.conditions, &row.reason, &row.carried.revises].into_iter().flatten();
                let mut texts = [&terms.agreement, &terms.topic]
                    .into_iter()
                    .chain(said)
                    .chain(&row.scope.paths);
                texts.any(|it| pattern.is_match(&tidy(it)))
                    || (*may_be_id && pattern.is_match(&row.id))
            };
            patterns.iter().all(is_found)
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
        let needle = |word: &String| {
            bytes::RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok()
        };
        let needles =
            self.words().iter().filter(|it| !it.contains('\\')).filter_map(needle).collect();
        let end = self.as_of.map(|when| when.end(zone));
        let had_effect = end.map(|end| had_effect(root, end)).transpose()?;
        let keeps = |row: &Row| had_effect.as_ref().is_none_or(|it| it(row));
        let sieve = Sieve { needles, wants: &self.test(&root.config)?, keeps: &keeps, zone };
        // Only all the ids together show whether the start of one is ambiguous.
        let excerpt = self.id.is_none().then(|| ledger_scan::excerpt(root, &sieve)).transpose()?;
        let whole = || {
            let bytes = read_whole(root, &root.config.paths.keystones)?.0;
            let whole = Ledger::parse_where(&bytes, &root.config.trust, &keeps);
            let rows = whole.len() + whole.unverified.len();
            Ok((whole, rows.max(usize::from(end.is_some() && !bytes.is_empty()))))
        };
        let (ledger, rows) = excerpt.flatten().map_or_else(whole, Ok::<_, Error>)?;
        let was_given = |stop: &Stop| {
            end.zip(stop.effective_at.as_ref().and_then(|it| it.parse::<Time>().ok()))
                .is_none_or(|(end, time)| time <= end)
        };
        Ok((
            ledger.with_stops_where(&read_whole(root, &root.config.stops_path())?.0, was_given),
            rows,
        ))
    }

    /// The rows that match, oldest first.
    pub fn run(&self, ledger: &Ledger, config: &Config) -> Result<Vec<RowId>> {
        let (test, zone) = (self.test(config)?, config.zone);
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
    let findings = loom_judge::findings::of_record(config, ledger);
    let (first, all) = (findings.first()?, count(findings.len(), "line"));
    let line = first.line.map(|line| format!(":{line}")).unwrap_or_default();
    Some(format!("{}{line}: {} ({all} in all; see `loom validate`)", first.path, first.message))
}
