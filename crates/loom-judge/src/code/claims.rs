//! Leases on files. They are worked out from the files alone, so two clones that raced end the same way.

use foldhash::HashMap;
use loom_format::artifact::claim::{LONGEST, Outcome};
use loom_format::artifact::time;
use loom_format::text::{clip, tidy};
use loom_format::{Artifact, Code, Role, RootPath, Time};
use serde::Serialize;

use super::Globs;
use crate::config::Config;
use crate::files::Files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Blocked,
    Done,
    Released,
    /// Its time ran out, or its holder was retired.
    Lapsed,
    /// An earlier claim on some of its files came from another clone.
    Lost,
}

#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    pub state: State,
    pub agent: Code,
    pub paths: Vec<String>,
    pub goal: Option<String>,
    #[serde(serialize_with = "time::serialize")]
    pub since: Time,
    /// When it ends, or ended.
    #[serde(serialize_with = "time::serialize")]
    pub until: Time,
    /// Why it is blocked, or what shows that it is done.
    pub reason: Option<String>,
    pub evidence: Vec<String>,
    /// Who released it, or to whom it was lost.
    pub by: Option<Code>,
    /// Its first file.
    pub path: RootPath,
    #[serde(skip)]
    pub globs: Globs,
    /// That, and the renewals and releases that cite it.
    #[serde(skip)]
    pub files: Vec<RootPath>,
    /// The place in the list of the claim to which it was lost.
    #[serde(skip)]
    pub lost_to: Option<usize>,
}

impl Claim {
    pub fn is_live(&self) -> bool {
        self.state == State::Active
    }

    /// Who, what, until when and why.
    pub fn in_words(&self) -> String {
        let goal = self.goal.as_ref().map(|it| format!(", for \"{}\"", clip(&tidy(it), 200)));
        let paths = self.paths.join(", ");
        let (paths, until) = (clip(&paths, 200), time::format(self.until));
        format!("{} holds {paths} until {until}{}", self.agent, goal.unwrap_or_default())
    }

    /// Whether an agent may end it, and whether that agent may call it done.
    pub fn rights_of(&self, config: &Config, agent: Code) -> (bool, bool) {
        let principal = config.roster.get(&self.agent).and_then(|it| it.delegate_of);
        let is_above = agent == Code::CAPTAIN || Some(agent) == principal;
        (is_above || agent == self.agent, is_above || (agent == self.agent && principal.is_none()))
    }

    fn open(config: &Config, file: &Artifact) -> Option<Self> {
        let (keys, since) = (file.header.claim.as_ref()?, file.time(config.zone));
        let globs = globs(&keys.globs).ok()?;
        Some(Self {
            state: State::Active,
            agent: file.author()?,
            paths: keys.globs.clone(),
            goal: file.header.words.clone(),
            since,
            until: keys.until?.end(config.zone).min(since + LONGEST),
            reason: None,
            evidence: Vec::new(),
            by: None,
            path: file.path.clone(),
            globs,
            files: vec![file.path.clone()],
            lost_to: None,
        })
    }

    /// Takes in a later file that cites it.
    fn follow(&mut self, config: &Config, file: &Artifact, author: Code) {
        let (may_end, may_accept) = self.rights_of(config, author);
        let (time, outcome) =
            (file.time(config.zone), file.header.claim.as_ref().and_then(|it| it.outcome));
        self.files.push(file.path.clone());
        match (outcome, Self::open(config, file)) {
            (Some(_), _) if self.state == State::Done => {}
            (Some(Outcome::Released), _) if !self.is_live() => {}
            (Some(outcome), _) if may_end => {
                self.state = match outcome {
                    Outcome::Done if may_accept => State::Done,
                    Outcome::Blocked => State::Blocked,
                    Outcome::Done | Outcome::Released => State::Released,
                };
                let evidence = file.header.frame.iter().flat_map(|it| &it.evidence);
                self.evidence = evidence.map(ToString::to_string).collect();
                (self.until, self.by) = (self.until.min(time.max(self.since)), Some(author));
                self.reason.clone_from(&file.header.words);
                let part = file.header.claim.as_ref().map_or(&[][..], |it| &it.globs);
                if !part.is_empty() && part.iter().all(|it| self.paths.contains(it)) {
                    self.paths = part.to_vec();
                }
            }
            (None, Some(renewal))
                if author == self.agent && self.is_live() && time <= self.until =>
            {
                (self.until, self.goal) = (renewal.until, renewal.goal.or(self.goal.take()));
            }
            _ => {}
        }
    }
}

/// The files of a claim. A bare name is one at the top, so `README.md` does not claim every README.
pub fn globs(texts: &[String]) -> Result<Globs, String> {
    let is_bare = |it: &str| !it.trim_end_matches('/').contains(['/', '*', '?', '!']);
    let anchored = texts
        .iter()
        .map(|it| if is_bare(it) && !it.is_empty() { format!("/{it}") } else { it.clone() });
    match Globs::parse(&Vec::from_iter(anchored))? {
        globs if globs.take_any_out() => Err("a claim cannot leave files out with `!`".into()),
        globs if globs.take_any_in() => Ok(globs),
        _ => Err("the claim names no files".into()),
    }
}

/// Whether a file is its author's word. An agent that has a key claims and releases only with that.
pub fn is_vouched_for(config: &Config, file: &Artifact) -> bool {
    file.author().is_some_and(|it| !config.trust.has_key(it))
        || file.signed_word().is_some_and(|it| config.trust.was_signed(&it))
}

/// Every claim as it stands at `now`, oldest first. Of two that overlap, the earlier holds; within one
/// second, the one whose file name sorts first.
pub fn all(files: &Files, config: &Config, now: Time) -> Vec<Claim> {
    let counts = |it: &&Artifact| {
        !it.violations.iter().any(|it| config.levels.is_error(it)) && is_vouched_for(config, it)
    };
    let mut events = Vec::from_iter(files.in_role(Role::Claim).map(|id| &files[id]).filter(counts));
    events.sort_by_cached_key(|it| (it.time(config.zone), it.name.clone()));
    let (first, later): (Vec<_>, Vec<_>) =
        events.into_iter().partition(|it| it.header.cites.is_empty());
    let mut claims = Vec::from_iter(first.into_iter().filter_map(|it| Claim::open(config, it)));
    let name = |it: &Claim| loom_format::path::name(&it.path).to_owned();
    let places = HashMap::from_iter(claims.iter().map(name).zip(0_usize..));
    for file in later {
        let Some(author) = file.author() else { continue };
        for &at in file.header.cites.iter().filter_map(|it| places.get(it.name())) {
            claims[at].follow(config, file, author);
        }
    }
    settle_races(&mut claims, config);
    let is_over = |it: &Claim| it.until <= now || config.retired.contains(it.agent);
    claims
        .iter_mut()
        .filter(|it| it.is_live() && is_over(it))
        .for_each(|it| it.state = State::Lapsed);
    // Work that was blocked has been taken up again.
    let last = HashMap::from_iter(
        claims
            .iter()
            .filter(|it| it.state != State::Lost)
            .map(|it| (it.paths.clone(), (it.since, it.is_live()))),
    );
    for claim in claims.iter_mut().filter(|it| it.state == State::Blocked) {
        if last.get(&claim.paths).is_some_and(|&(since, is_live)| is_live || since > claim.since) {
            claim.state = State::Released;
        }
    }
    claims
}

fn settle_races(claims: &mut [Claim], config: &Config) {
    let mut holding = Vec::<usize>::new();
    for at in 0..claims.len() {
        let new = &claims[at];
        holding.retain(|&old| claims[old].until > new.since);
        let is_rival = |&&old: &&usize| {
            let old = &claims[old];
            old.agent != new.agent && old.since < new.until && old.globs.overlap(&new.globs)
        };
        match holding.iter().find(is_rival) {
            Some(&winner) if new.is_live() => {
                let by = Some(claims[winner].agent);
                (claims[at].state, claims[at].by, claims[at].lost_to) =
                    (State::Lost, by, Some(winner));
            }
            None if !config.retired.contains(new.agent) => holding.push(at),
            _ => {}
        }
    }
}
