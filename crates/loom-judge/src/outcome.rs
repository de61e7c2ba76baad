//! What becomes of a joint that has no row.

use std::fmt;

use loom_format::artifact::task::Skill;
use loom_format::keystone::{Contest, Ruling};
use loom_format::measure::Drift;
use loom_format::{Code, KeystoneId, Row, RowId, Verdict, Violation};

use crate::files::{FileId, Target};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum State {
    Withdrawn,
    #[default]
    Invalid,
    Waiting(Wait),
    /// With the Captain, for these reasons.
    Pending(Vec<Reason>),
    Voided,
    Sealed(Ruling),
    SelfRatified,
}

/// What a sound joint waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// This stop has an error.
    Stop(FileId),
    Thread,
    Captain,
    Model,
    Charter,
}

/// Why something goes to the Captain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The joint says so, or the file with this name does.
    DirectionChange(Option<String>),
    Lock,
    SupersedesSealed(KeystoneId),
    SupersedesWithout(KeystoneId, Code),
    Overruled(Contest),
    /// A party is not on the charter's roster.
    Stranger(Code),
    Retired(Code),
    /// The name of a void that does not count, but may be the Captain's.
    DoubtfulVoid(String),
    BesideUnverified(KeystoneId),
    FollowsSealed(KeystoneId),
    /// A hold with its verdict, or an objection from someone who is no party.
    Stopped {
        verdict: Option<Verdict>,
        name: String,
        words: Option<String>,
    },
    /// In the drift guard's own words.
    Drift(String),
    Twin(KeystoneId, Fate),
    SentBefore(KeystoneId),
    EarlierFormVoided(KeystoneId),
    Task {
        skill: Skill,
        to: Code,
        was_sealed: bool,
    },
    // The last three are for a joint that has a row.
    Contested(Contest),
    RatifiedAfterNotice,
    StaysInForce,
}

/// How a joint with the same parties and sentence fared. The first that holds is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Pending,
    Revoked,
    Sent,
    Voided,
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::DirectionChange(name) => {
                format!("{} says direction-change", name.as_deref().unwrap_or("it"))
            }
            Self::SupersedesSealed(id) => {
                format!("it would supersede {id}, which the Captain sealed")
            }
            Self::SupersedesWithout(id, party) => {
                format!("it would supersede {id} without its party {party}")
            }
            Self::Lock => "it sets or lifts a lock".into(),
Self::Overruled(contest) => contest.to_string(),
            Self::Stranger(code) => format!("its party {code} is not on the roster"),
            Self::Retired(code) => format!("its party {code} is retired"),
            Self::DoubtfulVoid(name) => format!(
                "{name} would void it, but is not signed or names no keystone; `loom void` confirms that, and `loom seal` dismisses it"
            ),
            Self::BesideUnverified(id) => {
                format!("it has the parties and topic of {id}, whose seal is not verified")
            }
            Self::FollowsSealed(id) => format!("it follows the sealed {id} and states no `topic`"),
            Self::Stopped { verdict, name, words } => {
                let words = words.as_ref().map(|words| format!(": {words}")).unwrap_or_default();
                let stop = match verdict {
                    None => "objection",
                    Some(Verdict::Void) => "veto",
                    Some(_) => "hold",
                };
                format!("the {stop} {name} cites it{words}")
            }
            Self::Drift(words) => words.clone(),
            Self::Twin(id, fate) => {
                let fate = match fate {
                    Fate::Pending => "is pending",
                    Fate::Revoked => "was revoked",
                    Fate::Sent => "was sent to the Captain",
                    Fate::Voided => "was voided",
                };
                format!("the same parties and sentence are in {id}, which {fate}")
            }
            Self::SentBefore(id) => format!("it has been sent to the Captain before, as {id}"),
            Self::EarlierFormVoided(id) => {
                format!("the Captain voided {id}, which may be an earlier form of it")
            }
            Self::Task { skill, to, was_sealed: false } => {
                format!("it is a task ({}), and {to} is not told until you seal it", skill.as_str())
            }
            Self::Task { skill, to, was_sealed: true } => {
                format!("it is a task ({}) that was sealed, so {to} may have begun", skill.as_str())
            }
            Self::Contested(contest) => format!("its parties ratified it, but {contest}; it has no effect yet"),
            Self::RatifiedAfterNotice => {
                "its parties ratified it after it was sent to the Captain; \
                it stands unless voided"
                    .into()
            }
            Self::StaysInForce => "it is in force, and stands unless voided".into(),
        })
    }
}

impl Reason {
    /// `None` if there are no reasons.
    pub fn in_words(reasons: &[Self]) -> Option<String> {
        let words = Vec::from_iter(reasons.iter().map(Self::to_string));
        (!words.is_empty()).then(|| words.join("; "))
    }
}

/// An earlier joint, with or without a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Ancestor {
    Keystone(RowId),
    Undecided(FileId),
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) state: State,
    pub(crate) violations: Vec<Violation>,
    /// Where its walk ended.
    pub(crate) ends: Vec<Target>,
    pub(crate) followed: Vec<Ancestor>,
    pub(crate) stops: Vec<FileId>,
    /// The row that it has or would have, as self-ratified.
    pub(crate) draft: Option<Row>,
    /// What of its history has yet to arrive. Joints that descend from it wait for that too.
    pub(crate) missing: Option<String>,
    /// It, or a file of its walk that stands for its sentence, says `direction-change`.
    pub(crate) changes_direction: bool,
    /// The row that the drift guard measured, and what it found.
    pub(crate) drift: Option<Box<(Row, Drift)>>,
}

/// What has to be known before a joint can be judged.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Joint(FileId),
    /// An id that another undecided joint may turn out to have.
    Id(KeystoneId),
}
