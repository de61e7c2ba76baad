//! `schema`.

use super::args::install::Document;
use super::output::Output;
use loom_app::agent::framing::Framing;
use loom_format::artifact::keys;
use loom_format::error::Result;
use loom_judge::config;

pub(super) fn schema(of: Document, out: &mut Output) -> Result<()> {
    let pretty = |schema| serde_json::to_string_pretty(&schema).map_err(std::io::Error::from);
    let text = match of {
        Document::Frontmatter => &pretty(keys::schema::<Framing>())?,
        Document::Row => include_str!("../../schemas/row.schema.json"),
        Document::Config => &pretty(config::schema())?,
    };
    if out.is_json {
        out.json(&serde_json::from_str::<serde_json::Value>(text).map_err(std::io::Error::from)?)
    } else {
        out.line(text.trim_end())
    }
}
