//! All that an agent who starts cold needs, in a bounded number of characters.

use loom_format::text::{label, tidy};
use loom_format::{Code, RowId};
use loom_judge::code::Governor;
use loom_judge::code::claims::{self, Claim};
use serde::Serialize;

pub use crate::entries::Entry;
use crate::entries::{FRAME_BYTES, MOST_BYTES, MOST_ENTRY_CHARS, Section};
use crate::mail::{Focus, Reader};
use crate::news::{Kind, Mark, News};
use crate::open::{self, Tip, TipState};
use crate::stalled::{self, Stalled};

/// The share of the room that is left, in percent, that each section may take from those after it.
const SHARES: [usize; 6] = [40, 35, 20, 20, 20, 100];

#[derive(Serialize)]
pub struct Brief {
    agent: Code,
    owed: Section,
    unread: Section,
    stalled: Section,
    verdicts: Section,
    claims: Section,
    in_force: Section,
    /// Some keystone names files.
    #[serde(skip)]
    binds_code: bool,
}

/// What whoever has the disk knows of a file.
pub trait Texts {
    /// Its body. `None` if it is no Markdown or text.
    fn body(&self, path: &str) -> Option<String>;
    /// Its path as the reader can open it.
    fn shown(&self, path: &str) -> String;
}

impl Entry {
    /// It marks the news as read if nothing of that is left out.
    pub(crate) fn of_news(
        reader: &Reader<'_>,
        texts: &dyn Texts,
        news: &News,
        tip: Option<&Tip>,
    ) -> Self {
        let judgement = reader.judgement;
        let file =
            judgement.files.at(&news.path).filter(|_| news.text.is_none()).map(|id| &judgement[id]);
        let agreement = tip.map_or_else(|| file?.agreement(), |it| it.agreement.as_deref());
        let reason = tip.map_or_else(|| file?.header.words.as_deref(), |it| it.reason.as_deref());
        let body = file.filter(|_| reason.is_none()).and_then(|it| texts.body(&it.path));
        let said = if tip.is_some() && news.id.is_some() { None } else { news.text.as_deref() };
        let attached = file.map(|it| it.header.attachments.join(", "));
        let parts = [
            ("", agreement),
            ("", said),
            ("Reason: ", reason),
            ("Says: ", body.as_deref()),
            ("Attached: ", attached.as_deref()),
            ("", news.remark.as_deref()),
        ];
        let is_whole = parts
            .iter()
            .filter_map(|it| it.1)
            .all(|it| tidy(it).chars().count() <= MOST_ENTRY_CHARS)
            && file
                .is_none_or(|it| it.header.frame.is_none() && (reason.is_some() || body.is_some()));
        let state = tip.map_or(label(news.kind), |it| label(it.state));
        let item = news
            .id
            .as_ref()
            .filter(|_| tip.is_none())
            .map_or_else(|| texts.shown(&news.path), |it| it.to_string());
        let marks = if is_whole { news.marks.clone() } else { Vec::new() };
        let mut entry = Self::new(&state, &item, &parts);
        entry.marks = marks;
        entry
    }
}

impl Brief {
    pub fn of(reader: &Reader<'_>, texts: &dyn Texts) -> Self {
        let (judgement, focus) = (reader.judgement, Focus::all(reader.judgement));
        let mut tips = open::tips(judgement, focus.files.iter().copied());
        let is_captains = |tip: &Tip| loom_format::path::name(&tip.path).starts_with("CAPTAIN-");
        tips.sort_by_key(|tip| !is_captains(tip));
        let owed = tips.iter().filter(|tip| tip.awaiting.contains(&reader.agent));
        let of_tip = |tip: &Tip| {
            let plain = || News::new(Kind::Owed(tip.state), tip.path.clone(), Vec::new());
            Entry::of_news(reader, texts, &reader.news_of(tip).unwrap_or_else(plain), Some(tip))
        };
        let (mut unread, count) = reader.mail(&focus);
        unread.truncate(count);
        unread.retain(|it| !matches!(it.kind, Kind::Owed(_)));

        let is_own = |it: &Stalled| reader.is_among(judgement[it.proposal].codes());
        let stalled =
            Vec::from_iter(stalled::at(judgement, reader.now).0.into_iter().filter(is_own));
        let of_stalled = |it: &Stalled| {
            let file = &judgement[it.proposal];
            let parts = [("", file.agreement()), ("With the Captain, since ", Some(&it.reason))];
            Entry::new("stalled", &texts.shown(&file.path), &parts)
        };
        let is_pending = |tip: &&Tip| {
            let file = judgement
                .files
                .at(&tip.path)
                .filter(|&id| stalled.iter().all(|it| it.proposal != id));
            tip.state == TipState::AwaitingCaptain
                && file.is_some_and(|id| reader.is_among(judgement[id].codes()))
        };
        let mut claims = claims::all(judgement.files, judgement.config, reader.now);
        claims.retain(Claim::is_live);
        claims.sort_by_key(|it| it.agent != reader.agent);
        let (decided, in_force) = keystones(reader, &claims);
        let binds_code = in_force.iter().any(|&at| !judgement.ledger[at].scope.paths.is_empty());
        let ledger = &judgement.ledger;
        let of_verdict = |it: Result<&Tip, RowId>| match it {
            Ok(tip) => {
                let parts = [("", tip.agreement.as_deref()), ("Reason: ", tip.reason.as_deref())];
                Entry::new(&label(tip.state), &texts.shown(&tip.path), &parts)
            }
            Err(place) => match ledger.revocation(place) {
                Some(it) => Entry::of_row("revoked", &ledger[place], it.reason.as_deref()),
                None => Entry::of_row("sealed", &ledger[place], None),
            },
        };
        let mut sections = [
            Section::of(owed, of_tip),
            Section::of(&unread, |it| Entry::of_news(reader, texts, it, None)),
            Section::of(&stalled, of_stalled),
            Section::of(
                tips.iter().filter(is_pending).map(Ok).chain(decided.into_iter().map(Err)),
                of_verdict,
            ),
            Section::of(&claims, Entry::of_claim),
            Section::of(in_force, |at| Entry::of_row("in-force", &ledger[at], None)),
        ];
        let mut room = MOST_BYTES - FRAME_BYTES;
        for (at, share) in SHARES.into_iter().enumerate() {
            let later: usize =
                sections[at + 1..].iter().flat_map(|it| &it.entries).map(Entry::cost).sum();
            sections[at].trim((room * share / 100).max(room.saturating_sub(later)), &mut room);
        }
        let [owed, unread, stalled, verdicts, claims, in_force] = sections;
        Self { agent: reader.agent, owed, unread, stalled, verdicts, claims, in_force, binds_code }
    }

    /// Whether anything is owed or unread.
    pub fn has_mail(&self) -> bool {
        !self.owed.is_empty() || !self.unread.is_empty()
    }

    /// What it shows in full.
    pub fn marks(&self) -> Vec<Mark> {
        self.owed
            .entries
            .iter()
            .chain(&self.unread.entries)
            .flat_map(|it| it.marks.clone())
            .collect()
    }

    pub fn text(&self) -> String {
        self.spelled(false)
    }

    /// For a reader who did not ask for it.
    pub fn quoted(&self) -> String {
        format!("{}\n{}", crate::tidings::QUOTED, self.spelled(true))
    }

    fn spelled(&self, quotes: bool) -> String {
        let agent = self.agent;
        let mut text =
            self.owed.text(&format!("{agent} owes"), &format!("loom open --as {agent}"), quotes);
        for (section, heading, command) in [
            (&self.unread, "Unread", "loom read"),
            (&self.stalled, "Your stalled proposals", "loom open"),
            (&self.claims, "Claimed", "loom claims"),
        ] {
            text.extend((!section.is_empty()).then(|| section.text(heading, command, quotes)));
        }
        let heading = "With the Captain, and the Captain's verdicts";
        text += &self.verdicts.text(heading, &format!("loom query --party {agent}"), quotes);
        text += &self.in_force.text("In force", "loom baselines", quotes);
        text.extend(
            self.binds_code
                .then_some("Before you edit a file, `loom context PATH` shows what governs it.\n"),
        );
        text.extend(self.has_mail().then_some(
            "`loom wait` prints all of your mail in full, and `loom read FILE` one file.\n",
        ));
        text
    }
}

/// The agent's own keystones that the Captain has sealed or revoked, newest first. And all that is in
/// force: what governs the files that it has claimed; the Captain's rules and its own by turns, so that neither crowds the other out; then what
/// is sealed; then the rest.
fn keystones(reader: &Reader<'_>, claims: &[Claim]) -> (Vec<RowId>, Vec<RowId>) {
    let ledger = &reader.judgement.ledger;
    let mut places = Vec::from_iter(ledger.written());
    ledger.sort_by_age(&mut places, reader.judgement.config.zone);
    places.reverse();
    let is_own = |at: RowId| reader.is_among(&ledger[at].terms.codes());
    let is_decided = |&at: &RowId| {
        is_own(at)
            && (ledger.revocation(at).is_some() || (ledger[at].is_sealed && ledger.is_in_force(at)))
    };
    let decided = places.iter().copied().filter(is_decided).collect();
    places.retain(|&at| ledger.is_in_force(at) && !ledger[at].is_permit());
    places.sort_by_key(|&at| !ledger[at].is_sealed);
    let (mut rules, mut own) = (0..usize::MAX, 0..usize::MAX);
    // The Captain's first rules come in one run.
    let rank = |at: RowId| match ledger[at].is_captains() {
        true => rules.next().map(|turn| turn.saturating_sub(4) * 2),
        false if is_own(at) => own.next().map(|turn| turn * 2 + 1),
        false => Some(usize::MAX),
    };
    let mut ranked = Vec::from_iter(places.iter().copied().map(rank).zip(places.iter().copied()));
    let is_at_hand = |at: RowId| {
        let mut own = claims.iter().filter(|it| it.agent == reader.agent);
        own.any(|claim| Governor::of(&ledger[at]).is_some_and(|it| it.globs.overlap(&claim.globs)))
    };
    ranked.sort_by_cached_key(|it| (!is_at_hand(it.1), it.0));
    (decided, ranked.into_iter().map(|it| it.1).collect())
}
