//! `init`, and what it gives a person to paste.

use std::path::Path;

use loom_app::init;
use loom_format::Result;
use loom_format::text::{count, safe_json};
use loom_judge::config::ADOPTED_FILE_NAME;
use serde_json::json;

use super::args;
use super::output::{BOLD, DIM, GOOD, Output, PLAIN, Styled};

pub(super) fn init(given: Option<&Path>, mut args: args::Init, out: &mut Output) -> Result<()> {
    args.agents.sort_unstable();
    args.agents.dedup();
    let made = init::init(args.dir.as_deref().or(given).unwrap_or(Path::new(".")), &args.agents)?;
    for (path, is_new) in &made.files {
        let (action, style) = if *is_new { ("created", GOOD) } else { ("kept", DIM) };
        if out.is_json {
            out.json(&json!({"action": action, "path": path}))?;
        } else {
            out.line(format_args!("{:>8} {}", Styled(style, action), Styled(PLAIN, path)))?;
        }
    }
    if out.is_json {
        return Ok(());
    }
    if made.adopted > 0 {
        let files = count(made.adopted, "file");
        out.line(format_args!("\nAdopted {files} with errors: see {ADOPTED_FILE_NAME}. They can be cited, but have no effect."))?;
    }
    if made.had_files {
        out.line("\nThere are files here already. `loom weave --dry-run` shows what loom would make of them.")?;
    }
    let (root, folder) = (&made.root, made.root.folder.to_string_lossy());
    out.line(format_args!(
        "\nNext: run `loom watch` in {}. `loom captain init` sets up signed seals.",
        Styled(PLAIN, &folder)
    ))?;
    out.line(format_args!("\n{}\n", Styled(BOLD, "Paste into AGENTS.md:")))?;
    out.line(format_args!(
        "We record agreements between agents with loom. Set LOOM_AGENT to your code, and start with
`loom brief`. Propose with `loom send --to CODE --topic TOPIC --agreement \"One sentence.\" --mode
course-maintenance`; use `--mode direction-change` when scope, architecture or a principle shifts,
which a human must seal. Answer with `loom ack FILE` or `loom object FILE REASON`, and block for an
answer with `loom wait FILE`. Never edit a stamped file, and never act as CAPTAIN. See {}/README.md.",
        Styled(PLAIN, &root.config.paths.coord)
    ))?;
    out.line(format_args!(
        "\n{}\n",
        Styled(
            BOLD,
            "Paste into each agent's MCP configuration, such as .mcp.json, with its own code:"
        )
    ))?;
    let code = args
        .agents
        .first()
        .or(root.config.roster.keys().next())
        .map_or("AZL".into(), ToString::to_string);
    let server = json!({"command": "loom", "args": ["mcp", "--as", code, "--root", folder]});
    out.line(safe_json(&json!({"mcpServers": {"loom": server}}).to_string()))
}
