//! What one agent has not been shown, and what it owes.

use foldhash::HashSet;
use loom_format::text::count;
use loom_format::{Code, Role, RowId, Time};
use loom_judge::proposal::{self, Course};
use loom_judge::{FileId, Judgement, round};

use crate::news::{self, Kind, Mark, News};
use crate::open::{self, Tip, TipState};

/// Of more unread agreements of its own, an agent is told only how many there are.
const MOST_RATIFIED: usize = 10;

pub struct Reader<'a> {
    pub judgement: &'a Judgement<'a>,
    pub agent: Code,
    /// What it has been shown.
    pub marks: &'a HashSet<Mark>,
    pub now: Time,
}

/// The part of a root that is looked at.
pub struct Focus {
    pub files: Vec<FileId>,
    /// The first row. From 0, the voids that have no row are looked at too.
    pub rows_from: RowId,
}

impl Focus {
    pub fn all(judgement: &Judgement) -> Self {
        Self { files: judgement.files.all().collect(), rows_from: 0 }
    }
}

impl Reader<'_> {
    pub fn is_new(&self, news: &News) -> bool {
        news.marks.iter().any(|it| !self.marks.contains(it))
    }

    /// Whether the agent is among these, or has taken the place of one.
    pub fn is_among(&self, codes: &[Code]) -> bool {
        codes.iter().any(|&it| self.judgement.config.retired.acts_for(self.agent, it))
    }

    /// A file for the agent that it has neither been shown nor replied to. A bare ACK says nothing.
    pub fn unread_file(&self, id: FileId) -> Option<News> {
        let (judgement, file) = (self.judgement, &self.judgement[id]);
        let says_something = match file.role {
            Role::Message | Role::Objection | Role::Hold => true,
            Role::Ack => {
                file.body_hash.is_some()
                    || file.header.words.is_some()
                    || proposal::is_one(judgement, id)
            }
            Role::Void | Role::Seal => !file.is_answer(),
            _ => false,
        };
        let is_reply = |it: &FileId| judgement[*it].author() == Some(self.agent);
        let is_mail = says_something
            && !file.is_unread
            && round::recipients(judgement, id).contains(&self.agent)
            && !judgement.children(id).iter().any(is_reply)
            && !judgement.is_enclosure(id)
            && !judgement.is_withdrawn(id);
        is_mail.then(|| news::of_file(judgement, id)).filter(|it| self.is_new(it))
    }

    /// On its own proposals and keystones, and the Captain's rules, oldest first.
    fn unread_verdicts(&self, rows_from: RowId) -> Vec<News> {
        let (judgement, ledger) = (self.judgement, &self.judgement.ledger);
        let concerns = |&at: &RowId| match &ledger[at] {
            row if row.is_captains() => {
                row.terms.name.starts_with("CAPTAIN-SEAL-") && ledger.replaced_by(at).is_empty()
            }
            row => self.is_among(&row.terms.codes()),
        };
        let rows = (rows_from..ledger.all().end).filter_map(|at| ledger.keystone(&ledger[at].id));
        let rows = loom_format::sorted(rows).into_iter().filter(concerns);
        let voids = ledger.stops().filter(|it| {
            rows_from == 0
                && it.terms.as_ref().is_some_and(|terms| self.is_among(&terms.codes()))
                && it.keystone.as_ref().is_some_and(|id| ledger.get(id).is_none())
        });
        let all = rows.filter_map(|at| news::of_row(judgement, at));
        let all = all.chain(voids.filter_map(|it| news::of_void(judgement, it)));
        let (mut ratified, mut verdicts): (Vec<News>, Vec<News>) =
            all.filter(|it| self.is_new(it)).partition(|it| it.kind == Kind::Ratified);
        if ratified.len() > MOST_RATIFIED {
            let (agent, many) = (self.agent, count(ratified.len(), "agreement"));
            let text = Some(format!(
                "{many} of yours have been ratified; `loom query --party {agent}` lists them."
            ));
            let marks = ratified.iter().flat_map(|it| it.marks.clone()).collect();
            let path = judgement.config.paths.keystones.clone().into();
            ratified =
                vec![News { text, marks, ..News::new(Kind::Ratified, path, vec![Code::AXM]) }];
        }
        verdicts.append(&mut ratified);
        verdicts
    }

    pub fn owed(&self, files: &[FileId]) -> Vec<Tip> {
        let mut tips = open::tips(self.judgement, files.iter().copied());
        tips.retain(|tip| tip.awaiting.contains(&self.agent));
        tips
    }

    pub fn news_of(&self, tip: &Tip) -> Option<News> {
        let (judgement, id) = (self.judgement, self.judgement.files.at(&tip.path)?);
        match tip.state {
            TipState::Voided => news::of_joint(judgement, id),
            TipState::Invalid if judgement.has_error(id) || judgement[id].role == Role::Joint => {
                news::of_errors(judgement, id)
            }
            state => Some(News { kind: Kind::Owed(state), ..news::of_file(judgement, id) }),
        }
    }

    /// The Captain's words first, then the others' oldest first, then what has been ratified.
    pub fn unread(&self, focus: &Focus) -> Vec<News> {
        let judgement = self.judgement;
        let unread = focus.files.iter().filter_map(|&id| Some((id, self.unread_file(id)?)));
        let mut unread = Vec::from_iter(unread);
        unread.sort_by_cached_key(|it| judgement.time(&judgement[it.0]));
        let with_remark = |(id, news)| News { remark: closure(judgement, id), ..news };
        let mut all = Vec::from_iter(unread.into_iter().map(with_remark));
        let claims = loom_judge::code::claims::all(judgement.files, judgement.config, self.now);
        all.extend(
            crate::claims::endings(&claims, self.agent).into_iter().filter(|it| self.is_new(it)),
        );
        all.extend(self.unread_verdicts(focus.rows_from));
        all.sort_by_key(|it| it.from != [Code::CAPTAIN]);
        all
    }

    /// What is unread, each as owed if it is, and then the rest of what is owed. The second number is
    /// how many are unread.
    pub fn mail(&self, focus: &Focus) -> (Vec<News>, usize) {
        let mut owed = Vec::from_iter(self.owed(&focus.files).iter().map(|it| self.news_of(it)));
        let marked =
            owed.iter().enumerate().filter_map(|(at, it)| Some((*it.as_ref()?.marks.first()?, at)));
        let places = foldhash::HashMap::from_iter(marked);
        let as_owed = |news: News| {
            let place = news.marks.first().and_then(|it| places.get(it));
            place.and_then(|&at| owed[at].take()).unwrap_or(news)
        };
        let mut all = Vec::from_iter(self.unread(focus).into_iter().map(as_owed));
        let unread = all.len();
        all.extend(owed.into_iter().flatten());
        (all, unread)
    }

    /// What ends a wait on a file, and who has yet to answer it. While the matter is open, only what
    /// is new or owed ends it, and a consent to a proposal does not.
    pub fn answers_to(&self, asked: FileId) -> (Vec<News>, Vec<Code>) {
        let judgement = self.judgement;
        let mut news = news::answers_to(judgement, asked, Some(self.agent));
        let course = proposal::is_one(judgement, asked).then(|| proposal::course(judgement, asked));
        let missing = match &course {
            Some(Course::Open(round)) => round.missing.clone(),
            Some(Course::Stamped(joint)) if news::of_joint(judgement, *joint).is_none() => {
                vec![Code::CAPTAIN]
            }
            _ => open::tips(judgement, [asked]).pop().map(|it| it.awaiting).unwrap_or_default(),
        };
        let ending = course.as_ref().map(|it| ending(judgement, asked, it)).unwrap_or_default();
        news.retain(|it| !ending.iter().any(|end| end.marks == it.marks));
        let is_decided = !ending.is_empty() || news.iter().any(|it| it.id.is_some());
        let is_open =
            course.is_some() || (judgement[asked].role == Role::Message && !missing.is_empty());
        let counts =
            |it: &News| match judgement.files.at(&it.path).filter(|_| it.text.is_none() && is_open)
            {
                Some(id)
                    if course.is_some()
                        && judgement[id].role == Role::Ack
                        && !is_decided
                        && !proposal::is_one(judgement, id) =>
                {
                    false
                }
                Some(id) if judgement[id].role == Role::Ack && is_decided => {
                    self.unread_file(id).is_some()
                }
                Some(id) => self.is_new(it) || !self.owed(&[id]).is_empty(),
                None => true,
            };
        news.retain(counts);
        news.extend(ending);
        (news, missing)
    }
}

/// How a proposal has ended, where no joint of its own says so.
fn ending(judgement: &Judgement, id: FileId, course: &Course) -> Vec<News> {
    match *course {
        Course::Agreed(place) => Vec::from_iter(news::of_row(judgement, place)),
        Course::Lost(place) => {
            let lost = |it| News { kind: Kind::Lost, remark: closure(judgement, id), ..it };
            Vec::from_iter(news::of_row(judgement, place).map(lost))
        }
        Course::Voided => judgement
            .ledger
            .voids_of(&judgement[id].name)
            .filter_map(|it| news::of_void(judgement, it))
            .collect(),
        Course::Withdrawn => {
            let withdrawals =
                judgement.children(id).into_iter().filter(|&it| judgement[it].is_withdrawal);
            withdrawals.map(|it| news::of_file(judgement, it)).collect()
        }
        Course::Open(_) | Course::Stamped(_) | Course::Abandoned => Vec::new(),
    }
}

/// Why a proposal can no longer be agreed to.
pub fn closure(judgement: &Judgement, id: FileId) -> Option<String> {
    let name = &judgement[id].name;
    match proposal::is_one(judgement, id).then(|| proposal::course(judgement, id))? {
        Course::Lost(place) => {
            let row = &judgement.ledger[place];
            Some(format!(
                "{name} is closed, since its thread has agreed on \"{}\" ({})",
                row.terms.agreement, row.id
            ))
        }
        Course::Voided => {
            let reason = judgement.ledger.voids_of(name).find_map(|it| it.reason.as_deref());
            Some(format!("the Captain has voided {name}: {}", reason.unwrap_or_default()))
        }
        _ => None,
    }
}
