//! A pass on a large signal runs in a process of its own, so that whatever it does to that, the daemon lives.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use loom_format::{Error, Result, TextError};
use loom_ipd::Standing;
use serde::{Deserialize, Serialize};

use crate::signals::{self, Gathered, Interpreted, Signal};
use crate::store::Root;
use crate::store::git::Repository;
use crate::store::read::Version;

/// What came of looking at a signal.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outcome {
    pub(super) depends_on: Vec<(String, Option<Version>)>,
    pub(super) is_early: bool,
    /// Its errors of form, each with its file.
    pub(super) errors: Vec<(String, TextError)>,
    pub(super) done: Option<Interpreted>,
    /// The cause and the remedy of a fault that may clear.
    pub(super) failure: Option<(String, String)>,
}

impl Outcome {
    /// Makes the pass if it is due. What `turn` gives is held while the report is written.
    pub(super) fn of<T>(root: &Root, gathered: Gathered, turn: impl FnOnce() -> T) -> Self {
        if gathered.is_early {
            return Self { is_early: true, depends_on: gathered.depends_on, ..Self::default() };
        }
        let outcome = gathered.interpret(root, || {
            while Repository::around(&root.folder).is_some_and(|it| it.at_work().is_some()) {
                std::thread::sleep(std::time::Duration::from_millis(200));
            }
            turn()
        });
        let (signal, depends_on) = gathered.into_parts();
        let failure = outcome.as_ref().err().map(|it| (it.message.clone(), it.help.clone()));
        Self {
            depends_on,
            is_early: false,
            errors: signal.errors(root),
            done: outcome.ok().flatten(),
            failure,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Order {
    root: PathBuf,
    paths: Vec<String>,
    standing: Standing,
}

pub(super) fn pass(root: &Root, signal: &Signal) -> Result<Outcome> {
    let order = Order {
        root: root.folder.clone(),
        paths: signal.paths.clone(),
        standing: signal.standing(root),
    };
    let run = || {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child = command
            .args(["ipd", "apart"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        // It stays open until the pass is over, or this process is.
        let mut input = child.stdin.take();
        input.as_mut().map(|it| writeln!(it, "{}", serde_json::to_string(&order)?)).transpose()?;
        child.wait_with_output()
    };
    let output = run().map_err(Error::io("start the pass on", &signal.paths[0]))?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let message = format!(
            "the pass on {} ended with {}, as it does when memory runs out",
            signal.paths[0], output.status
        );
        Error::failed(
            message,
            "split the stream or downsample it; `loom ipd run` on the file shows more",
        )
    })
}

/// The other process's side. It ends with its input, so that a stopped daemon leaves nothing running.
pub fn serve() -> Result<()> {
    let line = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
    let order: Order = serde_json::from_str(&line).map_err(std::io::Error::from)?;
    std::thread::spawn(|| {
        std::io::stdin().lines().next();
        std::process::exit(1)
    });
    let root = &Root::open(&order.root, None)?;
    let gathered = Signal::alone(order.paths).gather_as(
        root,
        &signals::settings(root),
        order.standing,
        loom_ipd::MOST_BYTES,
    );
    Ok(serde_json::to_writer(std::io::stdout(), &Outcome::of(root, gathered, || ()))
        .map_err(std::io::Error::from)?)
}
