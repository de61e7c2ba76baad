//! Running a command of the operator's for each event, one at a time, on a thread of its own.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use loom_app::Root;
use loom_format::Code;
use loom_format::text::safe_json;

const MOST_TIME: Duration = Duration::from_secs(60);

pub(super) struct Runner(Sender<(String, Option<Code>)>);

impl Runner {
    pub(super) fn start(root: &Root, flag: &'static str, command: String) -> Self {
        let ((events, queue), folder) = (mpsc::channel(), root.folder.clone());
        std::thread::spawn(move || {
            for (event, agent) in queue {
                if let Err(error) = run(&command, &folder, event, agent) {
                    let help = "try it by hand with `sh -c`";
                    tracing::warn!(help, "the {flag} command failed: {error}");
                }
            }
        });
        Self(events)
    }

    /// With an agent, the command is bound to that.
    pub(super) fn run(&self, event: &serde_json::Value, agent: Option<Code>) {
        _ = self.0.send((format!("{}\n", safe_json(&event.to_string())), agent));
    }
}

/// The event is the command's standard input, and never part of its text.
fn run(
    command: &str,
    root: &std::path::Path,
    event: String,
    agent: Option<Code>,
) -> std::io::Result<()> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("LOOM_ROOT", root).env_remove("NOTIFY_SOCKET");
    shell.envs(agent.map(|it| ("LOOM_AGENT", it.to_string())));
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
