//! Blocking until there is something for an agent, or an answer to one file.

use std::time::{Duration, Instant};

use loom_format::{Code, Result, Role, RootPath};
use loom_judge::{Judgement, Target, plan};
use loom_views::mail::{Focus, Reader};
use loom_views::news::{self, Kind, News};
use loom_views::prunable;

use super::address::check_author;
use super::delivery::{Amount, Delivery};
use crate::code::claims;
use crate::store::lock::{self, Attempt};
use crate::store::marks;
use crate::vigil::{Stirred, Vigil};
use crate::{Loom, Root, Scope, fail, lookup, signals};

#[derive(Default)]
struct Found {
    news: Vec<News>,
    missing: Vec<Code>,
    /// The signal that is waited on.
    signal: Option<RootPath>,
}

/// It has no news if the time runs out, or `is_cancelled`.
pub fn wait(
    root: Root,
    agent: Option<Code>,
    file: Option<&str>,
    timeout: Option<Duration>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Delivery> {
    if agent.is_none() && file.is_none() {
        return fail("whom, or what, to wait for?", "name a file, or give --as CODE or LOOM_AGENT");
    }
    let deadline = timeout.map(|timeout| Instant::now() + timeout);
    let mut vigil = Vigil::start(&root);
    let mut loom = Loom::read_for_agent(root);
    let (mut stirred, mut rows_seen, mut missing) = (Stirred::Everything, 0, Vec::new());
    loop {
        let root = loom.root.clone();
        agent.map(|agent| check_author(&root.config, agent)).transpose()?;
        let look = |judgement: &Judgement<'_>, focus: &dyn Fn() -> Focus| match (file, agent) {
            (Some(file), _) => answers(&root, judgement, file, agent),
            (None, agent) => {
                let mail = |agent| {
                    Reader { judgement, agent, marks: &marks::of(&root, agent), now: root.now() }
                        .mail(&focus())
                        .0
                };
                Ok(Found { news: agent.map(mail).unwrap_or_default(), ..Found::default() })
            }
        };
        let mut is_restless = !loom.weave_if_due()?;
        if !is_restless {
            let judgement = &loom.judge()?;
            let found = look(judgement, &|| match &stirred {
                Stirred::Everything => Focus::all(judgement),
                Stirred::Paths(paths) => {
                    let changed = paths.iter().flat_map(|it| judgement.files.within(it));
                    Focus {
                        files: prunable::threads(judgement, changed).concat(),
                        rows_from: rows_seen,
                    }
                }
            })?;
            (rows_seen, missing, is_restless) =
                (judgement.ledger.all().end, found.missing, found.signal.is_some());
            let report =
                found.signal.map(|path| report(&root, judgement, &path)).transpose()?.flatten();
            if !found.news.is_empty() || report.is_some() {
                // The root is read again under the writers' lock, so that no command is seen half done.
                let _turn = lock::if_there(&root)?;
                loom.tree.refresh(&root, &root.woven_folders());
                let judgement = &loom.judge()?;
                if !plan::all(judgement).is_empty() {
                    stirred = Stirred::Everything;
                    continue;
                }
                let mut news = look(judgement, &|| Focus::all(judgement))?.news;
                news.extend(report);
                if !news.is_empty() {
                    return Delivery::of(&root, judgement, agent, news, Amount::Page(1));
                }
            }
        }
        let is_over = || is_cancelled() || deadline.is_some_and(|it| it <= Instant::now());
        let lapse = agent.and_then(|it| claims::next_lapse(&loom, it));
        let has_lapsed = || lapse.is_some_and(|it| it <= root.now());
        match vigil.next(&mut loom, deadline, is_restless, &|| is_over() || has_lapsed())? {
            Some(next) => stirred = next,
            None if has_lapsed() => stirred = Stirred::Paths(Vec::new()),
            None => return Ok(Delivery::none(&root, missing)),
        }
    }
}

fn answers(
    root: &Root,
    judgement: &Judgement<'_>,
    text: &str,
    agent: Option<Code>,
) -> Result<Found> {
    Ok(match lookup::node(root, judgement, text)? {
        Target::File(id) => {
            let file = &judgement[id];
            let agent = agent.or(file.author()).unwrap_or(Code::AXM);
            let (news, missing) =
                Reader { judgement, agent, marks: &marks::of(root, agent), now: root.now() }
                    .answers_to(id);
            Found { news, missing, signal: (file.role == Role::Signal).then(|| file.path.clone()) }
        }
        Target::Keystone(place) => Found {
            news: Vec::from_iter(news::of_row(judgement, place)),
            missing: vec![Code::CAPTAIN],
            signal: None,
        },
        Target::Consent(_) | Target::Other => Found::default(),
    })
}

/// A signal's report, once it is of the signal as it stands. Without a daemon, the pass is made here.
fn report(root: &Root, judgement: &Judgement<'_>, path: &str) -> Result<Option<News>> {
    let signals = signals::all(judgement.files, &Scope::default());
    let found = signals.iter().find(|signal| signal.paths.iter().any(|it| it == path));
    let Some(signal) = found else { return Ok(None) };
    let gathered = signal.gather(root, &signals::settings(root));
    if gathered.is_early
        || (gathered.due(root).is_some() && matches!(lock::watcher(root)?, Attempt::Taken))
    {
        return Ok(None);
    }
    gathered.interpret(root, || ())?;
    Ok(Some(News::new(Kind::Report, signals::markdown_report(root, path).into(), vec![Code::AXM])))
}
