//! `schema`.

use loom_app::agent::framing::Framing;
use loom_format::Result;
use loom_format::artifact::keys;
use loom_format::keystone::row_schema;
use loom_judge::config;

use super::args::Document;
use super::output::Output;

pub(super) fn schema(of: Document, out: &mut Output) -> Result<()> {
    let schema = match of {
        Document::Frontmatter => keys::schema::<Framing>(),
        Document::Row => row_schema(),
        Document::Config => config::schema(),
    };
    out.json(&schema)?;
    out.line(serde_json::to_string_pretty(&schema).map_err(std::io::Error::from)?)
}
