//! `schema`.

use loom_app::agent::framing::Framing;
use loom_format::Result;
use loom_format::artifact::keys;
use loom_format::keystone::row_schema;
use loom_judge::config;

use super::args::install::Document;
use super::output::Output;

pub(super) fn schema(of: Document, out: &mut Output) -> Result<()> {
    let schema = match of {
        Document::Frontmatter => keys::schema::<Framing>(),
        Document::Row => row_schema(),
        Document::Config => config::schema(),
    };
    if out.is_json { out.json(&schema) } else { out.line(format_args!("{:#}", schema.as_value())) }
}
