//! The command line. It turns arguments into one call and shows the result; no rule lives here.

mod agent;
mod args;
mod code;
mod completions;
mod digest;
mod drift;
mod explain;
mod export;
mod findings;
mod harness;
mod help;
mod import;
mod inbox;
mod init;
mod ipd;
mod keys;
mod keystones;
mod leading;
mod log;
mod manual;
mod output;
mod paths;
mod record;
mod schema;
mod seals;
mod serve;
mod setup;
mod status;
mod sync;
mod threads;
mod tokens;
mod weaving;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use args::{Agents, Captain, Cli, Command};
use loom_app as app;
use loom_app::Root;
use loom_format::{Kind, Result};
use output::{Ending, Output};
use status::Status;

pub(crate) fn main() -> ExitCode {
    let cli = help::parse();
    // A limit on file size should fail one write with a message, not end the process.
    let _ =
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)));
    let mut out = Output::new(cli.json);
    let acts = cli.command.acts();
    let is_hook = matches!(&cli.command, Command::Brief(it) if it.if_any);
    if !cli.all && cli.command.lists_for_agent() {
        out.limit();
    }
    let outcome = run(cli, &mut out);
    let flushed = out.flush();
    match outcome.and_then(|status| flushed.map(|()| status)) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if error.kind == Kind::ClosedPipe => ExitCode::from(out.status as u8),
        Err(error) => {
            output::failure(&error);
            if acts && error.kind == Kind::Refused {
                _ = out.end(Ending::Void, "refused.").and(out.flush());
            }
            ExitCode::from(match error.kind {
                // A harness takes a failure of its hook for a refusal.
                _ if is_hook => 0,
                Kind::Refused => 1,
                _ => 2,
            })
        }
    }
}

fn run(cli: Cli, out: &mut Output) -> Result<Status> {
    let [given, signers] = [&cli.root, &cli.allowed_signers]
        .map(|it| it.as_deref().filter(|path| !path.as_os_str().is_empty()));
    let root = || Root::find(given, signers).inspect(|it| paths::work_on(&it.folder));
    let from = |agent: &args::agent::Agent| {
        let mut root = root()?;
        app::identity::author(&mut root, agent.code).map(|code| (root, code))
    };
    match cli.command {
        Command::Init(args) => init::init(given, args, out)?,
        Command::Validate(args) => weaving::validate(given, signers, &args, out)?,
        Command::Weave(args) => weaving::weave(root()?, &args, out)?,
        Command::Watch(args) => weaving::watch(root()?, args, out)?,
        Command::Sync { remote } => sync::sync(given, signers, remote, out)?,
        Command::Root => sync::root(&root()?, out)?,
        Command::Query(args) => keystones::query(&root()?, args, out)?,
        Command::Baselines(args) => keystones::baselines(&root()?, &args, out)?,
        Command::Open(args) => threads::open(root()?, &args, out)?,
        Command::Thread { item } => threads::thread(root()?, &item, out)?,
        Command::Send(args) => agent::send(root()?, *args, out)?,
        Command::Ack { subject, mode, revision, body } => {
            let ((root, code), body) = (from(&subject.agent)?, agent::optional_body(body)?);
            let (file, revises) = (&subject.file, revision.revises.as_deref());
            agent::show(&app::agent::ack(&root, code, file, mode, revises, &body)?, out)?;
        }
        Command::Object { subject, reason } => {
            let ((root, code), reason) = (from(&subject.agent)?, agent::body(Some(reason))?);
            agent::show(&app::agent::object(&root, code, &subject.file, &reason)?, out)?;
        }
        Command::Withdraw { subject, reason } => {
            let ((root, code), reason) = (from(&subject.agent)?, agent::body(reason)?);
            agent::show(&app::agent::withdraw(&root, code, &subject.file, &reason)?, out)?;
        }
        Command::Hold { subject, reason, reason_flag } => {
            let ((root, code), reason) =
                (from(&subject.agent)?, agent::body(reason.or(reason_flag))?);
            agent::show(&app::agent::hold(&root, code, false, &subject.file, &reason)?, out)?;
        }
        Command::Verify(args) => record::verify(root()?, &args, out)?,
        Command::Replay { item } => record::replay(root()?, &item, out)?,
        Command::Events(args) => record::events(&root()?, &args, out)?,
        Command::Joint { subject, revision } => {
            let ((root, code), revises) = (from(&subject.agent)?, revision.revises.as_deref());
            agent::show(&app::agent::joint(&root, code, &subject.file, revises)?, out)?;
        }
        Command::Wait(args) => agent::wait(root()?, &args, out)?,
        Command::Read(args) => agent::read(root()?, &args, cli.all, out)?,
        Command::Context(args) => code::context(&root()?, &args, cli.all, out)?,
        Command::Check(args) => code::check(root()?, &args, cli.all, out)?,
        Command::Permit(args) => code::permit(root()?, args, out)?,
        Command::Claim(args) => code::claim(root()?, args, out)?,
        Command::Release(args) => code::release(root()?, &args, out)?,
        Command::Claims => code::list(&root()?, cli.all, out)?,
        Command::Import(args) => import::import(&root()?, &args, out)?,
        Command::Digest(args) => digest::digest(&root()?, &args, cli.all, out)?,
        Command::Decide(args) => leading::decide(root()?, args, out)?,
        Command::Prune { dry_run } => leading::prune(&root()?, dry_run, out)?,
        Command::Agent(Agents::List) => leading::list(&root()?, out)?,
        Command::Agent(Agents::Retire(args)) => leading::retire(&root()?, &args, out)?,
        Command::Brief(args) => agent::brief(root()?, &args, out)?,
        Command::Sign(subject) => {
            let (root, code) = from(&subject.agent)?;
            agent::show(&app::agent::sign(&root, code, &subject.file)?, out)?;
        }
        Command::Mcp(args) => harness::mcp(given, signers, &args)?,
        Command::Setup(args) => harness::setup(&root()?, &args, out)?,
        Command::Harness(args) => {
            std::process::exit(harness::hook(given, signers, &args, out).into())
        }
        Command::Emit(args) => harness::emit(root()?, args, out)?,
        Command::Token(command) => tokens::token(&root()?, &command, out)?,
        Command::Inbox => inbox::inbox(root()?, out)?,
        Command::Serve(args) => serve::serve(root()?, args, out)?,
        Command::Seal(args) => seals::seal(root()?, &args, out)?,
        Command::Void(args) => seals::void(root()?, args, out)?,
        Command::Answer(args) => leading::answer(root()?, args, out)?,
        Command::Captain(Captain::Init(args)) => keys::enrol(&root()?, args, out)?,
        Command::Captain(Captain::Restore) => keys::restore(&root()?, out)?,
        Command::Agent(Agents::Add(args)) => keys::add_agent(&root()?, args, out)?,
        Command::Ipd(command) => ipd::ipd(given, command, out)?,
        Command::Drift(command) => drift::drift(given, signers, command, out)?,
        Command::Status => setup::status(given, signers, out)?,
        Command::Hook { action } => setup::hook(given, action, out)?,
        Command::Service { action, flags } => setup::service(&root()?, action, flags, out)?,
        Command::Explain { rule } => explain::explain(rule.as_deref(), out)?,
        Command::Completions { shell } => completions::completions(shell, out)?,
        Command::Man { out: folder } => manual::man(folder.as_deref(), out)?,
        Command::Schema { of } => schema::schema(of, out)?,
    }
    Ok(out.status)
}
