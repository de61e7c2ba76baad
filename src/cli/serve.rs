//! `serve`.

use loom_app::Root;
use loom_format::Result;
use loom_format::trust::Basis;
use loom_serve::server;
use serde_json::json;

use super::args::{LogFormat, Serve};
use super::output::Output;

pub(super) fn serve(root: Root, args: Serve, out: &mut Output) -> Result<()> {
    super::log::start(LogFormat::Plain);
    let is_read_only = root.config.trust.basis != Basis::Unsigned && args.key.is_none();
    server::serve(root, args.port, args.key, args.url.as_deref(), |link, gateway| {
        out.json(&json!({"page": link, "a2a": gateway}))?;
        out.line(link)?;
        out.flush()?;
        out.remark(match is_read_only {
            true => "That is the Captain's page. It signs with a passkey, which you enrol there under Keys, or with --key PATH.",
            false => "That is the Captain's page. Whoever has the link can seal, so keep it from the agents.",
        })?;
        out.remark(&format!("A2A callers use {gateway}, with a token from `loom token add CODE`."))
    })
}
