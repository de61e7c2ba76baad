//! What an agent is told, or refused, at each moment of its session.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use loom_format::text::{clip, nfc, tidy};
use loom_format::{Code, Ledger, Result, Role, path};
use loom_judge::code::check::{self as rules, Objects, Version};
use loom_judge::code::{Globs, Governor, governors};
use loom_judge::findings;
use loom_views::brief::Brief;
use loom_views::context::Context;
use loom_views::mail::Reader;
use loom_views::news::Mark;
use loom_views::tidings::{Tidings, quote};

use super::files::IDLE_SECONDS;
use super::memory::{self, Memory};
use crate::agent::brief::OnDisk;
use crate::code::{Place, Rulebook, claims};
use crate::session::WriteSession;
use crate::store::git::Repository;
use crate::store::marks;
use crate::vigil::Vigil;
use crate::{Loom, Root, agent};

/// The hook that may keep the agent from stopping runs beside the one that waits, and has its say first.
const HEAD_START: Duration = Duration::from_secs(2);
const MOST_FINDINGS: usize = 5;

pub struct Visit {
    pub root: Root,
    pub agent: Code,
    pub session: String,
    /// A helper that the agent has started. It has a context of its own, and gets no mail.
    pub helper: Option<String>,
}

pub enum Gate {
    Refused(String),
    /// With what the agent should know, which may be nothing.
    Open(String),
    /// Every file is the agent's own, in coord or the inbox.
    Own,
}

/// A file that is about to be written.
enum Target {
    /// With its path from the root.
    Record(String),
    Code(Place, String),
}

/// A path without links, though its end need not exist.
pub(super) fn real(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_default();
    let through = |it: &Path| {
        Some(it.canonicalize().ok()?.join(whole.strip_prefix(it).ok()?).components().collect())
    };
    whole.ancestors().find_map(through).unwrap_or_else(|| whole.clone())
}

impl Visit {
    fn key(&self) -> String {
        format!("{} {}", self.session, self.helper.as_deref().unwrap_or_default())
    }

    fn remember<T>(&self, edit: impl FnOnce(&mut Memory, bool) -> T) -> T {
        Memory::edit(&self.root, self.agent, &self.key(), |memory, is_kept| {
            memory.session.clone_from(&self.session);
            edit(memory, is_kept)
        })
    }

    fn reading<T>(
        &self,
        loom: &mut Loom,
        look: impl FnOnce(&Reader<'_>, &OnDisk<'_>) -> T,
    ) -> Result<T> {
        let (root, agent) = (&self.root, self.agent);
        agent::check_author(&root.config, agent)?;
        let reader = Reader {
            judgement: &loom.judge()?,
            agent,
            marks: &marks::of(root, agent),
            now: root.now(),
        };
        Ok(look(&reader, &OnDisk::here(root)))
    }

    /// The mail that is not among `known`, which then has it.
    fn news(
        &self,
        loom: &mut Loom,
        known: &mut std::collections::BTreeSet<Mark>,
    ) -> Result<String> {
        let tidings = self
            .reading(loom, |reader, texts| Tidings::of(reader, texts, &|it| known.contains(&it)))?;
        known.extend(&tidings.keys);
        marks::add(&self.root, self.agent, &tidings.marks());
        Ok(tidings.text())
    }

    fn brief(&self, memory: &mut Memory) -> Result<String> {
        let both = |reader: &Reader<'_>, texts: &OnDisk<'_>| {
            (Brief::of(reader, texts), Tidings::of(reader, texts, &|_| false))
        };
        let (brief, tidings) = self.reading(&mut Loom::read_for_agent(self.root.clone()), both)?;
        (memory.governing, memory.needs_brief) = Default::default();
        memory.told.extend(tidings.keys);
        agent::brief::confirm(&self.root, self.agent, &brief);
        Ok(format!("In loom, you are {}. {}", self.agent, brief.quoted()))
    }

    /// It starts, resumes, or has been compacted.
    pub fn start(&self) -> Result<String> {
        memory::forget_old(&self.root, self.agent);
        self.remember(|memory, _| self.brief(memory))
    }

    /// For a harness that says so only beforehand. The brief comes at the next step.
    pub fn will_be_compacted(&self) {
        self.remember(|memory, _| memory.needs_brief = true);
    }

    /// For a harness of which only a count can be had. When that rises, the brief comes at the next step.
    pub fn has_been_compacted(&self, times: usize) {
        self.remember(|memory, _| {
            memory.needs_brief |= std::mem::replace(&mut memory.compactions, times) < times
        });
    }

    /// It has been given a prompt, or has used a tool.
    pub fn step(&self) -> Result<String> {
        self.remember(|memory, is_kept| {
            let news = match self.helper {
                None if memory.needs_brief => self.brief(memory)?,
                None if is_kept => {
                    self.news(&mut Loom::read_for_agent(self.root.clone()), &mut memory.told)?
                }
                _ => String::new(),
            };
            Ok(std::mem::take(&mut memory.postponed) + &news)
        })
    }

    /// Why it should go on. Nothing keeps it twice, and if that cannot be remembered, nothing keeps it.
    pub fn stop(&self) -> Result<String> {
        self.remember(|memory, is_kept| {
            let news = is_kept
                .then(|| {
                    self.news(&mut Loom::read_for_agent(self.root.clone()), &mut memory.held_for)
                })
                .transpose()?;
            memory.told.extend(&memory.held_for);
            let advice =
                "Answer what you owe before you stop. You are not reminded of these again.";
            Ok(news.filter(|it| !it.is_empty()).map(|it| it + advice).unwrap_or_default())
        })
    }

    /// Blocks until there is new mail, and says how much. It is empty if a later wait has taken over, or `is_over`.
    /// The mail stays unread, since nobody may be there to be woken.
    pub fn idle(&self, is_over: &dyn Fn() -> bool) -> Result<String> {
        let (own, started) = (Some(std::process::id()), Instant::now());
        if !self.remember(|memory, is_kept| (memory.waiter = own, is_kept).1) {
            return Ok(String::new());
        }
        std::thread::sleep(HEAD_START);
        let (mut vigil, mut loom) =
            (Vigil::start(&self.root), Loom::read_for_agent(self.root.clone()));
        let is_over = || {
            let is_replaced = Memory::read(&self.root, self.agent, &self.key())
                .is_some_and(|it| it.waiter != own);
            is_replaced || is_over() || started.elapsed().as_secs() > IDLE_SECONDS
        };
        while !is_over() {
            let is_restless = !loom.weave_if_due()?;
            let count = self.remember(|memory, _| {
                let is_known = |it| memory.told.contains(&it) || memory.woken_for.contains(&it);
                let keys = self.reading(&mut loom, |reader, texts| {
                    Tidings::of(reader, texts, &is_known).keys
                })?;
                memory.woken_for.extend(&keys);
                Ok::<_, loom_format::Error>(keys.len())
            })?;
            if count > 0 {
                let items = loom_format::text::count(count, "new item");
                return Ok(format!(
                    "loom has {items} for {}. Its `brief` shows what is unread and owed.",
                    self.agent
                ));
            }
            let lapse = claims::next_lapse(&loom, self.agent);
            let has_lapsed = || lapse.is_some_and(|it| it <= self.root.now());
            vigil.next(&mut loom, None, is_restless, &|| is_over() || has_lapsed())?;
        }
        Ok(String::new())
    }

    fn targets(&self, given: &Path) -> Vec<Target> {
        let (real, own) = (real(given), Place::of(&self.root));
        let in_root = self
            .root
            .relative(&real)
            .filter(|it| self.root.is_woven(it) || self.root.line_files().contains(it));
        if let Some(path) = in_root {
            return vec![Target::Record(path)];
        }
        // The file may lie in another worktree. An edit through a link changes the file behind it too.
        let common = |it: &Repository| it.common_dir().canonicalize().ok();
        let in_code = |whole: &Path| {
            let around = Repository::around(whole)
                .filter(|it| common(it) == own.repository.as_ref().and_then(common));
            let place = Place::within(&self.root, around.or(own.repository.clone()));
            place.locate(whole).map(|path| Target::Code(place, path))
        };
        let spelled = std::path::absolute(given).ok().filter(|it| it.is_symlink());
        spelled.into_iter().chain([real]).filter_map(|it| in_code(&it)).collect()
    }

    /// Why a file of the root is not this agent's to write.
    fn in_anothers_name(&self, path: &str) -> Option<String> {
        let (agent, file) = (self.agent, self.root.config.name(path.to_owned()));
        let writers = if file.role == Role::Joint {
            file.codes().to_vec()
        } else {
            Vec::from_iter(file.author())
        };
        if !self.root.is_woven(path) {
            Some(format!(
                "{path} is written only by loom. To change an agreement, propose a new one on its topic."
            ))
        } else if !writers.is_empty()
            && !writers.contains(&agent)
            && (file.stamp.is_some()
                || writers
                    .iter()
                    .any(|it| self.root.config.roster.contains_key(it) || it.is_reserved()))
        {
            Some(format!(
                "{} is in the name of {}, and you are {agent}. Ask with `send`, wait with `wait`, or take it to the Captain with `loom hold`.",
                quote(path::name(path)),
                Code::list(&writers, ", ")
            ))
        } else {
            None
        }
    }

    /// Whether the Captain has permitted some change to a file as it is committed. The commit hook sees to which.
    fn has_permit(ledger: &Ledger, place: &Place, path: &str) -> bool {
        let state = |repository: &Repository| {
            let entry =
                repository.ask(&["--literal-pathspecs", "ls-tree", "HEAD", "--", path]).ok()??;
            let parts = Vec::from_iter(entry.split([' ', '\t']).take(3));
            let version = <[&str; 3]>::try_from(parts)
                .ok()
                .map(|[mode, _, object]| Version { mode: mode.into(), object: object.into() });
            repository.state(version.as_ref()).ok()
        };
        let mut permits = rules::permits(ledger, path).peekable();
        permits.peek().is_some()
            && place
                .repository
                .as_ref()
                .and_then(state)
                .is_some_and(|now| permits.any(|it| it.from == now))
    }

    /// With `postpones`, what it should know is also kept for its next step.
    pub fn before_writing(&self, paths: &[PathBuf], postpones: bool) -> Result<Gate> {
        let (mut code, mut own) = (Vec::new(), 0);
        for target in paths.iter().flat_map(|it| self.targets(it)) {
            match target {
                Target::Record(path) => match self.in_anothers_name(&path) {
                    Some(cause) => return Ok(Gate::Refused(format!("loom refuses this: {cause}"))),
                    None => {
                        own +=
                            usize::from(self.root.config.name(path).codes().contains(&self.agent))
                    }
                },
                Target::Code(place, path) if place.is_code(&path) => {
                    code.push((place, nfc(&path).into_owned()))
                }
                Target::Code(..) => {}
            }
        }
        if code.is_empty() {
            return Ok(if own == paths.len() { Gate::Own } else { Gate::Open(String::new()) });
        }
        let edited = Vec::from_iter(code.iter().map(|it| &*it.1));
        let concerns = |globs: &Globs| edited.iter().any(|it| globs.cover(it));
        let ledger =
            Rulebook::read(&self.root, None)?.about(&concerns, &|path| edited.contains(&path))?;
        let claims = claims::read(&self.root);
        let mut governing = governors(&ledger, self.root.config.zone, concerns);
        for (place, path) in &code {
            let lock = governing.iter().find(|it| it.locks() && it.globs.cover(path));
            if let Some(Governor { row, .. }) =
                lock.filter(|_| !Self::has_permit(&ledger, place, path))
            {
                return Ok(Gate::Refused(format!(
                    "loom refuses this: {} is locked by {}, which the Captain sealed: {}. To change it, write the whole new version to another file, \
                     and ask with `permit`, giving that file as `from`. Once the Captain has sealed it, you can make exactly that change.",
                    quote(path),
                    row.id,
                    quote(&row.terms.agreement)
                )));
            }
            if let Some(claim) = rules::others(&claims, &self.root.config, Some(self.agent))
                .iter()
                .find(|it| it.globs.cover(path))
            {
                let goal = claim
                    .goal
                    .as_ref()
                    .map(|it| format!(", in its words for {}", quote(&clip(&tidy(it), 200))))
                    .unwrap_or_default();
                let (agent, until) =
                    (claim.agent, loom_format::artifact::time::format(claim.until));
                return Ok(Gate::Refused(format!(
                    "loom refuses this: {agent} has claimed {} until {until}{goal}. Ask {agent} with `send`, or work on other files.",
                    quote(path)
                )));
            }
        }
        if governing.is_empty() {
            return Ok(Gate::Open(String::new()));
        }
        Ok(Gate::Open(self.remember(|memory, _| {
            governing.retain(|it| !memory.governing.contains(&it.row.id));
            let context = Context::of(&governing, &[], false);
            memory
                .governing
                .extend(governing.iter().take(context.shown()).map(|it| it.row.id.clone()));
            let text = context.quoted();
            memory.postponed += if postpones && memory.postponed.len() < 4000 { &text } else { "" };
            text
        })))
    }

    /// Signs and weaves the stamped files among those that it has written, and says what is wrong with them.
    /// A file whose text is known is signed only if it still has that.
    pub fn after_writing(&self, written: &[(PathBuf, Option<String>)]) -> Result<String> {
        let mut paths = Vec::new();
        for (given, text) in written {
            let [Target::Record(path)] = &self.targets(given)[..] else { continue };
            let is_as_written = |text: &String| {
                self.root.read(path, u64::MAX).is_ok_and(|it| {
                    it.split(u8::is_ascii_whitespace)
                        .flatten()
                        .eq(text.as_bytes().split(u8::is_ascii_whitespace).flatten())
                })
            };
            if self.root.has_file(path) && self.root.is_woven(path) {
                if self.root.config.trust.has_key(self.agent)
                    && text.as_ref().is_none_or(is_as_written)
                {
                    // One that cannot be signed has a finding that says so, or needs no signature.
                    _ = agent::sign(&self.root, self.agent, &self.root.at(path).to_string_lossy());
                }
                paths.push(path.clone());
            }
        }
        if paths.is_empty() {
            return Ok(String::new());
        }
        WriteSession::open(self.root.clone())?.ask(|judgement| {
            let found = paths
                .iter()
                .filter_map(|it| judgement.files.at(it))
                .flat_map(|id| findings::of(judgement, id));
            let told = found.take(MOST_FINDINGS).map(|it| {
                let (level, name) = (it.severity.as_str(), quote(path::name(&it.path)));
                format!(
                    "loom finds the {level} `{}` in {name}: {}\n",
                    it.rule.name(),
                    quote(&clip(&format!("{}; {}", it.message, it.help), 500))
                )
            });
            Ok(told.collect())
        })
    }
}
