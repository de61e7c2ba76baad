//! `schema`.

use super::args::install::Document;
use super::output::Output;
use loom_format::error::Result;

pub(super) fn schema(of: Document, out: &mut Output) -> Result<()> {
    let text = match of {
        Document::Frontmatter => include_str!("../../schemas/frontmatter.schema.json"),
        Document::Row => include_str!("../../schemas/row.schema.json"),
        Document::Config => include_str!("../../schemas/config.schema.json"),
    };
    if out.is_json {
        out.json(&serde_json::from_str::<serde_json::Value>(text).map_err(std::io::Error::from)?)
    } else {
        out.line(text.trim_end())
    }
}
