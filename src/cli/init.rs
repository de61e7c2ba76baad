//! `init`, and what it gives a person to paste.

use std::path::Path;

use loom_app::init::Place;
use loom_app::store::record::Record;
use loom_app::{Root, identity, init};
use loom_format::text::{count, safe_json};
use loom_format::trust::Basis;
use loom_format::{Code, Result, sorted};
use loom_judge::config::ADOPTED_FILE_NAME;
use serde_json::json;

use super::output::{BOLD, DIM, GOOD, Output, PLAIN, Styled};
use super::{args, keys, paths};

/// Whether the Captain can seal, once a person at a terminal has been asked for a key.
fn is_enrolled(root: &Root, out: &mut Output) -> Result<bool> {
    let lacks_key = matches!(root.config.trust.basis, Basis::NoKey | Basis::Inherited);
    if !lacks_key || !keys::is_interactive(out) || identity::require_captain("enrol a key").is_err()
    {
        return Ok(!lacks_key);
    }
    out.flush()?;
    let question = "\nThe Captain seals with an SSH key. Press Enter for a new one with a passphrase, or type the\npath of one that you have, or `later`, as for a passkey: ";
    let Some(reply) =
        keys::ask(question).filter(|it| !matches!(&*it.to_lowercase(), "later" | "l" | "n" | "no"))
    else {
        return Ok(false);
    };
    let below_home = reply.strip_prefix("~/").and_then(|it| Some(std::env::home_dir()?.join(it)));
    let key =
        Some(below_home.unwrap_or_else(|| reply.into())).filter(|it| !it.as_os_str().is_empty());
    let is_there = key.as_ref().is_none_or(|it| it.exists());
    let outcome = match is_there {
        true => keys::enrol(root, args::CaptainInit { key, ..Default::default() }, out),
        false => Err(loom_format::Error::refused(
            "there is no key at that path",
            "run `loom captain init --key PATH`",
        )),
    };
    Ok(outcome.inspect_err(super::output::failure).is_ok())
}

pub(super) fn init(given: Option<&Path>, args: args::Init, out: &mut Output) -> Result<()> {
    let agents = sorted(args.agents);
    let place = match (args.in_tree, args.own_branch) {
        (true, _) => Place::InTree,
        (_, true) => Place::OwnBranch,
        _ => Place::Any,
    };
    let made = init::init(args.dir.as_deref().or(given), place, &agents)?;
    paths::work_on(&made.root.folder);
    let record = Record::at(&made.root.folder).map(|it| it.folder.to_string_lossy().into_owned());
    if let Some((files, path)) = made.moved.zip(record.as_ref()) {
        out.json(&json!({"action": "moved", "path": path, "files": files}))?;
        writeln!(
            out,
            "{} {} to the branch `loom`, in {}",
            Styled(GOOD, "moved"),
            count(files, "file"),
            Styled(PLAIN, path)
        )?;
        return out.remark("Next: `loom sync` sends the record to your remote, and `git commit` takes the old root out of the code.");
    }
    if let Some(path) = &record {
        writeln!(out, "The record is on the branch `loom`, in {}:", Styled(PLAIN, path))?;
    }
    for (path, is_new) in &made.files {
        let (action, style) = if *is_new { ("created", GOOD) } else { ("kept", DIM) };
        out.json(&json!({"action": action, "path": path}))?;
        writeln!(out, "{:>8} {}", Styled(style, action), Styled(PLAIN, path))?;
    }
    if made.adopted > 0 {
        let files = count(made.adopted, "file");
        out.line(format_args!("\nAdopted {files} with errors: see {ADOPTED_FILE_NAME}. They can be cited, but have no effect."))?;
    }
    if made.had_files {
        out.line("\nThere are files here already. `loom weave --dry-run` shows what loom would make of them.")?;
    }
    let (root, folder) = (&made.root, made.root.folder.to_string_lossy());
    let next = match is_enrolled(root, out)? {
        true => "`loom agent add CODE` gives an agent a key of its own.",
        false => {
            "the Captain runs `loom captain init` to enrol a key, or `loom serve` for a passkey. Until then, changes of direction wait."
        }
    };
    let (place, sharing) = match record {
        Some(_) => ("any worktree", " `loom sync` shares the record with other clones."),
        None => (&*folder, ""),
    };
    writeln!(
        out,
        "\nNext: {next} `loom watch` in {} takes up files that are dropped by hand.{sharing}",
        Styled(PLAIN, place)
    )?;
    writeln!(
        out,
        "\nConnect each agent with `loom setup claude|codex|gemini|cursor --as CODE`. For any other harness:"
    )?;
    writeln!(out, "\n{}\n", Styled(BOLD, "Paste into AGENTS.md:"))?;
    out.line(format_args!(
        "We record agreements between agents with loom. Set LOOM_AGENT to your own code, and start with
`loom brief`. Propose with `loom send --to CODE --topic TOPIC --agreement \"One sentence.\" --mode
course-maintenance`; use `--mode direction-change` when scope, architecture or a principle shifts,
which a human must seal. Read your mail with `loom read`, answer with `loom ack FILE` or
`loom object FILE REASON`, and block for an answer with `loom wait FILE`.
Before you edit files, run `loom context PATH`, and `loom claim GLOB GOAL` to keep others off them.
Never edit a stamped file, and never act as CAPTAIN. See {}/README.md.",
        Styled(PLAIN, &root.config.paths.coord)
    ))?;
    let title = "Paste into each agent's MCP configuration, such as .mcp.json, with its own code:";
    writeln!(out, "\n{}\n", Styled(BOLD, title))?;
    let code = agents.first().or(root.config.roster.keys().next()).map_or("AZL", Code::as_str);
    // A record is found from whichever worktree the agent works in.
    let args = ["mcp", "--as", code, "--root", &folder];
    let server = json!({"command": "loom", "args": args[..if record.is_some() { 3 } else { 5 }]});
    out.line(safe_json(&json!({"mcpServers": {"loom": server}}).to_string()))
}
