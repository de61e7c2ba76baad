//! The work beside the passes, for a record on its own branch: gathering what is dropped in any
//! worktree, and syncing.

use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use loom_app::Root;
use loom_app::store::record::Record;
use loom_app::sync::{self, Options};
use loom_format::text::visible;

use super::journal::{self, Journal};

/// How often the worktrees are looked over, unless that takes more than a hundredth of a core.
const GATHERING: Duration = Duration::from_secs(1);
/// The rest of a burst gets this long to land before it is sent.
const LULL: Duration = Duration::from_millis(30);

pub(crate) struct Syncing {
    pub(crate) options: Options,
    /// How often to ask the remote for news.
    pub(crate) every: Duration,
}

pub(super) fn gather(record: Record, root: Root) {
    std::thread::spawn(move || {
        loop {
            let started = Instant::now();
            record.gather(&root);
            std::thread::sleep(GATHERING.max(started.elapsed() * 100));
        }
    });
}

/// Gives the means to say that something has changed here.
pub(super) fn sync(
    record: Record,
    root: &Root,
    Syncing { mut options, every }: Syncing,
    prints_json: bool,
) -> SyncSender<()> {
    let ((sender, changes), signers) = (mpsc::sync_channel(1), root.signers.clone());
    std::thread::spawn(move || {
        let (journal, mut failure, mut refusals) = (Journal::new(prints_json), None, Vec::new());
        for round in 1_u64.. {
            let (report, outcome) = sync::sync(&record, signers.as_deref(), &options);
            report.effects.iter().for_each(|effect| journal.effect(effect));
            for it in report.refusals.iter().filter(|it| !refusals.contains(*it)) {
                let what = if it.is_incoming { "not taken" } else { "not sent" };
                tracing::error!(
                    path = &*it.path,
                    help = it.help,
                    "{what}: {}",
                    visible(&it.reason)
                );
            }
            if !options.is_idle {
                refusals = report.refusals;
            }
            match (outcome.err(), failure.take()) {
                (Some(error), before) => {
                    if before.as_ref() != Some(&error) {
                        journal::failure(&error, "; it is tried again");
                    }
                    failure = Some(error);
                }
                (None, Some(_)) => tracing::info!("in sync again"),
                (None, None) => {}
            }
            options.is_idle = match changes.recv_timeout(every) {
                Ok(()) => {
                    std::thread::sleep(LULL);
                    _ = changes.try_recv();
                    false
                }
                // Not every change brings a pass: a signal's report does not.
                Err(RecvTimeoutError::Timeout) => failure.is_none() && round % 12 != 0,
                Err(RecvTimeoutError::Disconnected) => return,
            };
        }
    });
    sender
}
