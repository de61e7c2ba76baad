//! `captain` and `agent`: the keys that the charter lists.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use loom_app::Root;
use loom_app::captain::agents::{self, KeyChoice};
use loom_app::captain::charter::{self, Draft};
use loom_app::captain::enrolment::{self, Wishes};
use loom_format::text::count;
use loom_format::trust::listed;
use loom_format::{Error, Result};
use serde_json::json;

use super::args;
use super::output::{BAD, BOLD, DIM, GOOD, Output, PLAIN, Styled};

/// Whether a person is there to be asked.
pub(super) fn is_interactive(out: &Output) -> bool {
    !out.is_json && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` at the end of the input.
pub(super) fn ask(question: &str) -> Option<String> {
    let mut reply = String::new();
    _ = write!(std::io::stderr(), "{question}");
    std::io::stdin()
        .read_line(&mut reply)
        .ok()
        .filter(|&length| length > 0)
        .map(|_| reply.trim().to_owned())
}

pub(super) fn is_yes(question: &str) -> bool {
    ask(&format!("{question} [y/N]: ")).is_some_and(|it| matches!(&*it.to_lowercase(), "y" | "yes"))
}

/// The key that was named. A person at a terminal need not name the one that they enrolled.
pub(super) fn captains_key(root: &Root, named: Option<&PathBuf>) -> Option<PathBuf> {
    named
        .cloned()
        .or_else(|| enrolment::remembered_key(root).filter(|_| std::io::stdin().is_terminal()))
}

pub(super) fn enrol(root: &Root, args: args::CaptainInit, out: &mut Output) -> Result<()> {
    let asks_passphrase = !args.no_passphrase && std::io::stdin().is_terminal();
    let old_key = captains_key(root, args.old_key.as_ref());
    let wishes = Wishes {
        key: args.key,
        old_key,
        asks_passphrase,
        replaces: args.replace,
        recovers: args.recover,
    };
    let done = enrolment::enrol(root, wishes, |draft| confirm(draft, args.yes, out))?;
    let (key, signers) = (done.key.to_string_lossy(), done.signers.to_string_lossy());
    out.json(&json!({"key": key, "created": done.is_key_new, "path": signers, "confirmed": done.confirmed, "unsigned": done.unsigned}))?;
    let key = Styled(PLAIN, &key);
    writeln!(out, "{:>7} {key}", Styled(GOOD, if done.is_key_new { "created" } else { "kept" }))?;
    writeln!(out, "{:>7} it in {}", Styled(GOOD, "listed"), Styled(PLAIN, &signers))?;
    writeln!(
        out,
        "{:>7} the charter, in {}",
        Styled(GOOD, "signed"),
        loom_format::trust::charter::FILE_NAME
    )?;
    writeln!(
        out,
        "\nOnly signed answers count now. At a terminal `loom seal ID` uses this key; in a script, add `--key {key}` or set LOOM_KEY."
    )?;
    if done.unsigned > 0 {
        out.line(format_args!(
            "{} had no effect, and still none; `loom seal --resign` shows them.",
            count(done.unsigned, "unsigned row")
        ))?;
    }
    if done.is_key_new && !asks_passphrase {
        out.line(Styled(DIM, "The key has no passphrase, so an agent that can read it can seal. Add one with `ssh-keygen -p`."))?;
    }
    Ok(())
}

/// Each answer is shown before the key stands behind it, since an agent may have written it.
fn confirm(draft: &Draft, is_given: bool, out: &mut Output) -> Result<()> {
    for ruled in &draft.rulings {
        let (style, what, words) =
            if ruled.is_void { (BAD, "void", "reason: ") } else { (GOOD, "seal", "conditions: ") };
        writeln!(
            out,
            "{} {}  {}",
            Styled(style, what),
            Styled(BOLD, &ruled.id),
            Styled(PLAIN, &ruled.agreement)
        )?;
        out.detail(words, ruled.words.as_deref().unwrap_or_default())?;
    }
    for other in draft.text.signers.iter().filter_map(|line| listed(line)) {
        writeln!(out, "{}  {} may seal too", Styled(GOOD, "key"), other.fingerprint())?;
    }
    out.flush()?;
    if draft.rulings.is_empty()
        || is_given
        || (is_interactive(out) && is_yes("Did you give all of these answers? Sign them"))
    {
        return Ok(());
    }
    let message = format!(
        "no key is enrolled until you confirm {}",
        count(draft.rulings.len(), "earlier answer")
    );
    Err(Error::refused(
        message,
        "answer y at a terminal, or add --yes; first delete the lines and files of any that is not yours",
    ))
}

pub(super) fn restore(root: &Root, out: &mut Output) -> Result<()> {
    let (action, path) = (
        if charter::restore(root)? { "restored" } else { "kept" },
        loom_format::trust::charter::FILE_NAME,
    );
    out.json(&json!({"action": action, "path": path}))?;
    writeln!(out, "{} {path}", Styled(GOOD, action))
}

pub(super) fn add_agent(root: &Root, args: args::AgentAdd, out: &mut Output) -> Result<()> {
    let choice = args
        .public_key
        .map_or(if args.new_key { KeyChoice::New } else { KeyChoice::Any }, KeyChoice::Public);
    let added =
        agents::add(root, args.agent, &choice, captains_key(root, args.key.as_ref()).as_deref())?;
    out.json(&added)?;
    let agent = added.agent;
    writeln!(out, "{} {agent}", Styled(GOOD, "added"))?;
    for (label, path) in [("key:      ", &added.key), ("worktree: ", &added.worktree)] {
        out.detail(label, &path.as_ref().map(|it| it.to_string_lossy()).unwrap_or_default())?;
    }
    if added.worktree.is_none() {
        out.remark(&format!("Start it with LOOM_AGENT={agent} or `loom mcp --as {agent}`, or run this again in its own git worktree."))?;
    }
    out.remark(&match added.has_key {
        true => format!("{agent}'s consent now counts only with its signature."),
        false => format!("{agent} has no key, since the Captain has none. Run `loom captain init`, then this again from the main worktree."),
    })
}
