//! `init`, and what it gives a person to paste.

use std::path::Path;

use loom_app::init;
use loom_format::text::{count, safe_json};
use loom_format::{Code, Result, sorted};
use loom_judge::config::ADOPTED_FILE_NAME;
use serde_json::json;

use super::args;
use super::output::{BOLD, DIM, GOOD, Output, PLAIN, Styled};

pub(super) fn init(given: Option<&Path>, args: args::Init, out: &mut Output) -> Result<()> {
    let agents = sorted(args.agents);
    let made = init::init(args.dir.as_deref().or(given).unwrap_or(Path::new(".")), &agents)?;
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
    let sealing = "`loom captain init` sets up signed seals.";
    writeln!(out, "\nNext: run `loom watch` in {}. {sealing}", Styled(PLAIN, &folder))?;
    writeln!(out, "\n{}\n", Styled(BOLD, "Paste into AGENTS.md:"))?;
    out.line(format_args!(
        "We record agreements between agents with loom. Set LOOM_AGENT to your code, and start with
`loom brief`. Propose with `loom send --to CODE --topic TOPIC --agreement \"One sentence.\" --mode
course-maintenance`; use `--mode direction-change` when scope, architecture or a principle shifts,
which a human must seal. Answer with `loom ack FILE` or `loom object FILE REASON`, and block for an
answer with `loom wait FILE`. Never edit a stamped file, and never act as CAPTAIN. See {}/README.md.",
        Styled(PLAIN, &root.config.paths.coord)
    ))?;
    let title = "Paste into each agent's MCP configuration, such as .mcp.json, with its own code:";
    writeln!(out, "\n{}\n", Styled(BOLD, title))?;
    let code = agents.first().or(root.config.roster.keys().next()).map_or("AZL", Code::as_str);
    let server = json!({"command": "loom", "args": ["mcp", "--as", code, "--root", folder]});
    out.line(safe_json(&json!({"mcpServers": {"loom": server}}).to_string()))
}
