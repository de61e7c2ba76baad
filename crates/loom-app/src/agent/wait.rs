//! Blocking until there is something for an agent, or an answer to one file.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use loom_format::text::{clip, decode_lossy, whole_characters};
use loom_format::{Code, Result, Role, RootPath, path};
use loom_judge::{FileId, Judgement, Target, plan, round};
use loom_views::news::{Kind, News};
use loom_views::open::TipState;
use loom_views::{news, open};

use super::address::check_author;
use crate::store::changes::Changes;
use crate::store::lock::{self, Attempt};
use crate::store::record::Record;
use crate::{Loom, Root, Scope, fail, lookup, signals};

/// How often to look even if no event says so.
const RECHECK: Duration = Duration::from_millis(500);
const MOST_TEXT_CHARS: usize = 20_000;
/// More than this at once is for `loom open` to list.
const MOST_NEWS: usize = 20;

/// The files and verdicts that an agent had before it began to wait.
type Had = HashSet<(Kind, String)>;

/// Empty if the time runs out, or `is_cancelled`.
pub fn wait(
    root: Root,
    agent: Option<Code>,
    file: Option<&str>,
    timeout: Option<Duration>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<News>> {
    if agent.is_none() && file.is_none() {
        return fail("whom, or what, to wait for?", "name a file, or give --as CODE or LOOM_AGENT");
    }
    agent.map(|agent| check_author(&root.config, agent)).transpose()?;
    let deadline = timeout.map(|timeout| Instant::now() + timeout);
    let changes = Changes::watch(&root);
    let mut loom = Loom::read(root.clone());
    let mut had: Option<Had> = None;
    let mut look = |judgement: &Judgement<'_>| match (file, agent) {
        (Some(file), _) => answers(&root, judgement, file, agent),
        (None, agent) => {
            Ok((agent.map(|it| for_agent(judgement, it, &mut had)).unwrap_or_default(), None))
        }
    };
    loop {
        if loom.weave_if_due()? {
            // The lock is taken only for news, so that those who wait do not hold up those who write.
            let (mut news, signal) = look(&loom.judge()?)?;
            if !news.is_empty() {
                let Some(found) = between_writers(&mut loom, &mut look)? else { continue };
                news = found?.0;
            }
            news.extend(signal.map(|path| report(&loom, &path)).transpose()?.flatten());
            if !news.is_empty() {
                news.truncate(MOST_NEWS);
                return Ok(news.into_iter().map(|news| with_text(&root, news)).collect());
            }
        }
        let left =
            deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
        if left.is_zero() || is_cancelled() {
            return Ok(Vec::new());
        }
        // Looking at a large root takes a while, so that is done less often.
        changes.pause(left.min(RECHECK * (1 + loom.tree.files.len() / 1000) as u32));
        Record::at(&root.folder).inspect(|it| it.gather(&root));
        loom.tree.refresh(&root, &root.woven_folders());
    }
}

/// Reads and judges the root under the writers' lock, so that no command is seen half done, such as
/// an ACK without its joint. `None` if a pass is due first.
fn between_writers<T>(
    loom: &mut Loom,
    look: impl FnOnce(&Judgement<'_>) -> T,
) -> Result<Option<T>> {
    let _turn = lock::if_there(&loom.root)?;
    loom.tree.refresh(&loom.root, &loom.root.woven_folders());
    let judgement = loom.judge()?;
    Ok(plan::all(&judgement).is_empty().then(|| look(&judgement)))
}

/// The answers to a file, and its path if it is a signal.
fn answers(
    root: &Root,
    judgement: &Judgement<'_>,
    text: &str,
    agent: Option<Code>,
) -> Result<(Vec<News>, Option<RootPath>)> {
    Ok(match lookup::node(root, judgement, text)? {
        Target::File(id) => {
            let file = &judgement[id];
            let signal = (file.role == Role::Signal).then(|| file.path.clone());
            (news::answers_to(judgement, id, agent.or(file.author())), signal)
        }
        Target::Keystone(place) => (news::of_row(judgement, place).into_iter().collect(), None),
        Target::Consent(_) | Target::Other => (Vec::new(), None),
    })
}

/// What the agent owes; and since it began to wait, what others wrote to it or was decided for it.
fn for_agent(judgement: &Judgement<'_>, agent: Code, had: &mut Option<Had>) -> Vec<News> {
    let (files, ledger) = (judgement.files, &judgement.ledger);
    let mut news = Vec::new();
    let tips = open::tips(judgement, files.all());
    for tip in tips.into_iter().filter(|tip| tip.awaiting.contains(&agent)) {
        let Some(id) = files.at(&tip.path) else { continue };
        news.extend(match tip.state {
            TipState::Voided => news::of_joint(judgement, id),
            TipState::Invalid if judgement.has_error(id) || files[id].role == Role::Joint => {
                news::of_errors(judgement, id)
            }
            state => Some(News { kind: Kind::Owed(state), ..news::of_file(judgement, id) }),
        });
    }
    let is_message = |&id: &FileId| {
        let file = &files[id];
        matches!(file.role, Role::Message | Role::Ack | Role::Objection | Role::Hold)
            && !file.is_unread
            && file.author() != Some(agent)
            && round::recipients(judgement, id).contains(&agent)
    };
    let is_new = |key: &(Kind, String)| had.as_ref().is_none_or(|had| !had.contains(key));
    let messages = files.all().filter(is_message).map(|id| news::of_file(judgement, id));
    let rows = ledger.all().filter(|&place| ledger[place].terms.codes().contains(&agent));
    let all = messages.chain(rows.filter_map(|place| news::of_row(judgement, place)));
    let key = |news: &News| (news.kind, path::name(&news.path).to_owned());
    let fresh: Vec<News> = all.filter(|it| is_new(&key(it))).collect();
    match had {
        None => *had = Some(fresh.iter().map(key).collect()),
        Some(_) => {
            let owed: HashSet<RootPath> = news.iter().map(|it| it.path.clone()).collect();
            news.extend(fresh.into_iter().filter(|it| !owed.contains(&it.path)));
        }
    }
    news
}

/// A signal's report, once it is of the signal as it stands. Without a daemon, the pass is made here.
fn report(loom: &Loom, path: &str) -> Result<Option<News>> {
    let root = &loom.root;
    let signals = signals::all(&loom.tree.files, &Scope::default());
    let found = signals.iter().find(|signal| signal.paths.iter().any(|it| it == path));
    let Some(signal) = found else { return Ok(None) };
    let gathered = signal.gather(root, &signals::settings(root));
    if gathered.is_early
        || (gathered.due(root).is_some() && matches!(lock::watcher(root)?, Attempt::Taken))
    {
        return Ok(None);
    }
    gathered.interpret(root, || ())?;
    let path = signals::markdown_report(root, path).into();
    Ok(Some(News { kind: Kind::Report, path, from: vec![Code::AXM], id: None, text: None }))
}

fn with_text(root: &Root, news: News) -> News {
    let read = || {
        let bytes = root.read(&news.path, 4 * MOST_TEXT_CHARS as u64 + 4).unwrap_or_default();
        clip(&decode_lossy(whole_characters(&bytes)), MOST_TEXT_CHARS).into_owned()
    };
    News { text: Some(news.text.clone().unwrap_or_else(read)), ..news }
}
