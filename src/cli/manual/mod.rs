//! `man`.

mod pages;
mod tables;

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use loom_format::text::count;
use loom_format::{Error, Result};
use serde_json::json;

use super::args::Cli;
use super::output::Output;

pub(super) fn man(folder: Option<&Path>, out: &mut Output) -> Result<()> {
    let mut loom = Cli::command().disable_help_subcommand(true);
    loom.build();
    let whole = pages::whole(&loom);
    let Some(folder) = folder else {
        out.json(&json!({"page": whole}))?;
        return out.line(whole.trim_end());
    };
    let commands = loom.get_subcommands().flat_map(pages::family);
    let mut all = vec![(pages::title(&loom), whole)];
    all.extend(commands.map(|command| (pages::title(command), pages::single(command))));
    let shown = folder.to_string_lossy();
    fs::create_dir_all(folder).map_err(Error::io("make", &shown))?;
    for (title, page) in &all {
        let file = folder.join(format!("{title}.1"));
        let path = file.to_string_lossy();
        fs::write(&file, page).map_err(Error::io("write", &path))?;
        out.json(&json!({"action": "written", "path": path}))?;
    }
    out.remark(&format!("Wrote {} to {shown}.", count(all.len(), "page")))
}
