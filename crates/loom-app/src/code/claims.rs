//! `claim`, `release` and `claims`. The writers' lock lets one of several claims at once through.

use std::path::Path;

use chrono::TimeDelta;
use loom_format::artifact::claim::{self, LONGEST, Outcome};
use loom_format::artifact::outgoing::{OutgoingFile, slug_of};
use loom_format::artifact::{time, when};
use loom_format::text::label;
use loom_format::{Code, Digest, Error, Result, Time, path};
use loom_judge::code::claims::{self as rules, Claim, State};

use super::Place;
use crate::session::WriteSession;
use crate::store::Tree;
use crate::{Root, agent, refuse};

const USUAL: TimeDelta = TimeDelta::hours(2);

fn folder(root: &Root) -> String {
    format!("{}/{}", root.config.paths.coord, claim::FOLDER)
}

/// Every claim, from their folder alone.
pub fn read(root: &Root) -> Vec<Claim> {
    let mut tree = Tree::default();
    tree.refresh(root, &[folder(root)]);
    rules::all(&tree.files, &root.config, root.now())
}

/// When an agent's next claim lapses, which no event will tell.
pub fn next_lapse(loom: &crate::Loom, agent: Code) -> Option<Time> {
    let claims = rules::all(&loom.tree.files, &loom.root.config, loom.root.now()).into_iter();
    claims.filter(|it| it.is_live() && it.agent == agent).map(|it| it.until).min()
}

/// The plan: what is active, blocked and done, or with `is_all` every claim. Each state has its newest first.
pub fn list(root: &Root, is_all: bool) -> Vec<Claim> {
    let mut claims = read(root);
    claims.retain(|it| is_all || it.state <= State::Done);
    claims.reverse();
    claims.sort_by_key(|it| it.state);
    claims
}

/// Takes the goal off the end of a command line, unless that is one more glob.
pub fn take_goal(root: &Root, words: &mut Vec<String>) -> Option<String> {
    let place = Place::of(root);
    let is_glob = |word: &str| match word.contains(char::is_whitespace) {
        _ if place.top.join(word).exists() || Path::new(word).exists() => true,
        true => {
            word.contains("/*") && word.split_whitespace().next().is_some_and(|it| it.contains('/'))
        }
        false => word.trim_end_matches(['.', '?']).contains(['/', '*', '?', '[', '.']),
    };
    if words.len() > 1 { words.pop_if(|it| !is_glob(it)) } else { None }
}

struct Desk {
    session: WriteSession,
    agent: Code,
    folder: String,
}

impl Desk {
    fn open(root: &Root, agent: Code) -> Result<Self> {
        agent::check_author(&root.config, agent)?;
        if root.config.trust.has_key(agent) && root.bound != Some(agent) {
            let message = format!(
                "{agent} has a key, and only a process that is bound to {agent} claims or releases for it"
            );
            return refuse(
                message,
                format!("run this in {agent}'s worktree; the Captain releases with --as CAPTAIN"),
            );
        }
        Ok(Self { session: WriteSession::open(root.clone())?, agent, folder: folder(root) })
    }

    fn claims(&self) -> Vec<Claim> {
        rules::all(&self.session.loom.tree.files, &self.session.loom.root.config, self.session.time)
    }

    /// Writes a file, and gives the claim that it belongs to.
    fn post(
        &mut self,
        kind: &str,
        time: Time,
        about: (&[String], Option<&Claim>),
        keys: impl Fn(OutgoingFile) -> OutgoingFile,
    ) -> Result<Claim> {
        let cites = Vec::from_iter(about.1.map(|it| path::name(&it.path).to_owned()));
        let outgoing = keys(OutgoingFile::new(&[self.agent], kind, "", time, &cites));
        // Two clones may write in the same minute; files that differ must not share a name.
        let slug = format!("{}-{}", slug_of(&about.0[0]), &Digest::of(&outgoing.text())[..6]);
        let path = self.session.post(&self.folder, &outgoing.with_slug(slug))?;
        let found = self.claims().into_iter().find(|it| it.files.iter().any(|file| **file == path));
        found.ok_or_else(|| {
            Error::refused(
                format!("{path} is written, but has no effect"),
                "`loom validate` says why",
            )
        })
    }

    fn claim(&mut self, paths: &[String], span: TimeDelta, goal: &str) -> Result<Claim> {
        let globs = rules::globs(paths)
            .or_else(|cause| refuse(cause, "write it as in .gitignore, and quote it"))?;
        let (claims, agent, now) = (self.claims(), self.agent, self.session.time);
        let others =
            Vec::from_iter(claims.iter().filter(|it| {
                it.agent != agent && it.state != State::Lost && it.globs.overlap(&globs)
            }));
        if let Some(held) = others.iter().find(|it| it.is_live()) {
            let help = format!("claim other files, or ask {} with `loom send`", held.agent);
            return refuse(format!("claimed: {}", held.in_words()), help);
        }
        // The clock of the clone that released them may be ahead of this one.
        let start =
            others.iter().filter(|it| it.by.is_some()).map(|it| it.until).fold(now, Time::max);
        let renewed =
            claims.iter().find(|it| it.agent == agent && it.is_live() && it.paths == paths);
        let until = Some(time::format(start + span));
        self.post("CLAIM", start, (paths, renewed), |it| {
            it.list("claims", paths).key("until", until.as_ref()).body(goal)
        })
    }
}

/// The same globs again renew the claim.
pub fn claim(
    root: &Root,
    agent: Code,
    globs: &[String],
    span: Option<&str>,
    goal: &str,
) -> Result<Claim> {
    let span =
        span.map_or(Some(USUAL), when::span).filter(|it| *it > TimeDelta::zero() && *it <= LONGEST);
    let Some(span) = span else {
        return refuse(
            "a claim runs for a second to 30 days",
            "write a span such as 30m, 2h or 1d",
        );
    };
    let paths = loom_format::sorted(Place::of(root).globs(globs));
    Desk::open(root, agent)?.claim(&paths, span, goal)
}

// How a claim ends.
#[derive(Default, clap::Args, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Release {
    /// The globs of the claim [default: all of yours]
    #[arg(value_name = "GLOB")]
    #[schemars(description = "Default: all of yours")]
    pub paths: Vec<String>,
    /// What shows that the work is done
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = agent::values::some_words)]
    pub evidence: Vec<String>,
    /// Why the work cannot go on
    #[arg(long, value_name = "REASON", conflicts_with = "evidence", allow_hyphen_values = true, value_parser = agent::values::some_words)]
    pub blocked: Option<String>,
}

/// Ends the live claims that are meant. If there are none, the latest that has ended gets the outcome.
pub fn release(root: &Root, agent: Code, asked: &Release) -> Result<Vec<Claim>> {
    let (named, config) = (Place::of(root).globs(&asked.paths), &root.config);
    let globs = (!named.is_empty()).then(|| rules::globs(&named)).transpose();
    let globs = globs.or_else(|cause| refuse(cause, "`loom claims` shows the globs"))?;
    let outcome = match (&asked.blocked, &asked.evidence[..]) {
        (Some(_), _) => Outcome::Blocked,
        (None, []) => Outcome::Released,
        (None, _) => Outcome::Done,
    };
    let mut desk = Desk::open(root, agent)?;
    let mut claims = desk.claims();
    claims.retain(|it| {
        it.state != State::Lost
            && globs.as_ref().map_or(it.agent == agent, |own| own.overlap(&it.globs))
    });
    let (mut claims, others): (Vec<_>, Vec<_>) =
        claims.into_iter().partition(|it| it.rights_of(config, agent).0);
    if claims.iter().any(Claim::is_live) {
        claims.retain(Claim::is_live);
    } else if let Some(held) = others.iter().find(|it| it.is_live()) {
        return refuse(
            format!("that claim is not yours: {}", held.in_words()),
            "its holder or the Captain releases it",
        );
    } else if claims.drain(..claims.len().saturating_sub(1)).count() == 0 && claims.is_empty() {
        return refuse(format!("{agent} has no such claim"), "`loom claims` shows them");
    } else if outcome == Outcome::Released {
        return Ok(claims);
    }
    if outcome == Outcome::Done && claims.iter().any(|it| !it.rights_of(config, agent).1) {
        let principal =
            config.roster.get(&agent).and_then(|it| it.delegate_of).unwrap_or(Code::CAPTAIN);
        let help = format!(
            "release it without --evidence, and send that to {principal}, who runs `loom release GLOB --evidence`"
        );
        return refuse(
            format!("frame-self-accept: {agent} is a delegate, and cannot mark its own work done"),
            help,
        );
    }
    let (now, mut ended) = (desk.session.time, Vec::new());
    for claim in &claims {
        let (part, rest): (Vec<_>, Vec<_>) =
            claim.paths.iter().cloned().partition(|it| named.contains(it));
        let keeps_rest =
            !part.is_empty() && !rest.is_empty() && claim.is_live() && claim.agent == agent;
        ended.push(desk.post("RELEASE", now, (&claim.paths, Some(claim)), |it| {
            it.key("outcome", Some(label(outcome)))
                .list("claims", if keeps_rest { &part[..] } else { &[] })
                .list("evidence", &asked.evidence)
                .body(asked.blocked.as_deref().unwrap_or_default())
        })?);
        let goal = claim.goal.as_deref().unwrap_or_default();
        ended.extend(keeps_rest.then(|| desk.claim(&rest, claim.until - now, goal)).transpose()?);
    }
    Ok(ended)
}
