//! The command line. It turns arguments into one call and shows the result; no rule lives here.

mod args;
mod captain;
mod explain;
mod findings;
mod keystones;
mod output;
mod setup;
mod threads;
mod weaving;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Parser;

use args::{Cli, Command};
use output::Output;

use crate::error::{Kind, Result};
use crate::store::Root;

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Fine = 0,
    ErrorsFound = 1,
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse();
    // A limit on file size should fail one write with a message, not end the process.
    let _ =
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)));
    let mut out = Output::new(cli.json);
    let given = cli.root.as_deref().filter(|path| !path.as_os_str().is_empty());
    let outcome = run(cli.command, given, &mut out);
    let flushed = out.flush();
    match outcome.and_then(|status| flushed.map(|()| status)) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if error.kind == Kind::ClosedPipe => ExitCode::from(out.status as u8),
        Err(error) => {
            output::failure(&error);
            ExitCode::from(if error.kind == Kind::Refused { 1 } else { 2 })
        }
    }
}

fn run(command: Command, given: Option<&Path>, out: &mut Output) -> Result<Status> {
    let root = || Root::find(given);
    match command {
        Command::Init(args) => weaving::init(given, args, out)?,
        Command::Validate(args) => weaving::validate(given, &args, out)?,
        Command::Weave(args) => weaving::weave(root()?, &args, out)?,
        Command::Watch(args) => weaving::watch(root()?, &args, out)?,
        Command::Query(args) => keystones::query(&root()?, args, out)?,
        Command::Baselines(args) => keystones::baselines(&root()?, &args, out)?,
        Command::Open(args) => threads::open(root()?, &args, out)?,
        Command::Thread { item } => threads::thread(root()?, &item, out)?,
        Command::Inbox => captain::inbox(root()?, out)?,
        Command::Seal(args) => captain::seal(root()?, &args, out)?,
        Command::Void(args) => captain::void(root()?, args, out)?,
        Command::Status => setup::status(given, out)?,
        Command::Hook { action } => setup::hook(given, action, out)?,
        Command::Service { action } => setup::service(&root()?, action, out)?,
        Command::Explain { rule } => explain::explain(rule.as_deref(), out)?,
    }
    Ok(out.status)
}
