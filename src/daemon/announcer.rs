//! `--on-inbox`: a command of the operator's, run once for each new item.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use loom_app::{Loom, Root};
use loom_format::path;
use loom_format::text::safe_json;
use loom_views::inbox::{self, Item, Kind};
use loom_views::stalled;

/// What has been announced, so that a restart repeats nothing and misses nothing.
const MEMORY: &str = ".loom/announced.json";
const MOST_TIME: Duration = Duration::from_secs(60);

pub(super) struct Announcer {
    events: Sender<String>,
    announced: Option<BTreeSet<String>>,
    /// When the next proposal stalls, which no event tells.
    pub(super) next_stall: Option<Instant>,
}

fn key(item: &Item) -> String {
    // A stalled proposal's id changes with each consent.
    item.id
        .as_deref()
        .filter(|_| item.kind != Kind::Stalled)
        .unwrap_or(path::name(&item.path))
        .to_owned()
}

impl Announcer {
    /// The commands run one at a time, on a thread of their own.
    pub(super) fn start(root: &Root, command: String) -> Self {
        let (events, queue) = mpsc::channel::<String>();
        let folder = root.folder.clone();
        std::thread::spawn(move || {
            for event in queue {
                if let Err(error) = run(&command, &folder, event) {
                    let help = "try it by hand with `sh -c`";
                    tracing::warn!(help, "the --on-inbox command failed: {error}");
                }
            }
        });
        let announced =
            root.read(MEMORY, u64::MAX).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { events, announced, next_stall: None }
    }

    /// With no memory of an earlier run, what is in the inbox before the first pass is not new.
    pub(super) fn take_stock(&mut self, loom: &mut Loom) {
        if self.announced.is_none() {
            let now = loom.root.now();
            let mut old = loom.judge().map(|it| inbox::items(&it, now)).unwrap_or_default();
            old.retain(|item| loom.tree.files.at(&item.path).is_some());
            self.announced = Some(old.iter().map(key).collect());
            self.remember(&loom.root);
        }
    }

    pub(super) fn announce(&mut self, loom: &mut Loom) {
        let now = loom.root.now();
        self.next_stall = None;
        let Ok((mut items, next)) =
            loom.judge().map(|it| (inbox::items(&it, now), stalled::at(&it, now).1))
        else {
            return;
        };
        self.next_stall = next.and_then(|it| Instant::now().checked_add((it - now).to_std().ok()?));
        // A decision is announced once its notice is there to be read.
        let before = self.announced.take().unwrap_or_default();
        let is_there = |item: &Item| {
            !loom.root.is_woven(&item.path) || loom.tree.files.at(&item.path).is_some()
        };
        items.retain(|it| it.kind != Kind::Decision || before.contains(&key(it)) || is_there(it));
        for item in items.iter().filter(|item| !before.contains(&key(item))) {
            let mut event = serde_json::json!(item);
            event["type"] = "inbox".into();
            _ = self.events.send(format!("{}\n", safe_json(&event.to_string())));
        }
        self.announced = Some(items.iter().map(key).collect());
        if self.announced.as_ref() != Some(&before) {
            self.remember(&loom.root);
        }
    }

    /// It is disposable, so a failure to keep it is no error.
    fn remember(&self, root: &Root) {
        root.keep(MEMORY, serde_json::json!(self.announced).to_string().as_bytes());
    }
}

/// The event is the command's standard input, and never part of its text.
fn run(command: &str, root: &std::path::Path, event: String) -> std::io::Result<()> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("LOOM_ROOT", root).env_remove("NOTIFY_SOCKET");
    let mut child = shell.stdin(Stdio::piped()).stdout(std::io::stderr()).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // A command need not read it.
        std::thread::spawn(move || input.write_all(event.as_bytes()));
    }
    let started = Instant::now();
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(std::io::Error::other(status.to_string())),
            None if started.elapsed() > MOST_TIME => child.kill()?,
            None => {}
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
