//! What every request to the page shares.

use std::path::PathBuf;
use std::sync::Arc;

use axum::http::{HeaderMap, header};
use loom_app::Root;
use loom_app::captain::passkeys;
use loom_format::Error;
use loom_format::trust::Basis;
use tokio::sync::Semaphore;

use super::touching::Waiting;
use crate::http::Site;

#[derive(Clone)]
pub(super) struct Page {
    pub(super) site: Site,
    pub(super) token: Arc<str>,
    pub(super) key: Option<PathBuf>,
    /// Those on which a passkey can work: `localhost`, and that of any tunnel.
    pub(super) origins: Arc<[String]>,
    pub(super) streams: Arc<Semaphore>,
    pub(super) waiting: Arc<Waiting>,
}

/// The guard has refused any that is not the server's own.
pub(super) fn origin(headers: &HeaderMap) -> String {
    headers.get(header::ORIGIN).and_then(|it| it.to_str().ok()).unwrap_or_default().to_owned()
}

impl Page {
    /// Those of its origins for which a passkey is enrolled.
    pub(super) fn passkey_origins(&self, root: &Root) -> Vec<String> {
        self.origins.iter().filter(|it| !passkeys::on(root, it).is_empty()).cloned().collect()
    }

    /// Why nothing can be answered here, if that is so.
    pub(super) fn read_only(&self, root: &Root) -> Option<Error> {
        let trust = &root.config.trust;
        let help = "enrol a passkey under Keys, or start `loom serve --key PATH`";
        let unsigned = match (&trust.basis, trust.signers.iter().flat_map(|it| &it.origins).next())
        {
            (Basis::Unsigned, _) => None,
            _ if !trust.is_enrolled() => Some(Error::refused(
                "the Captain has no key yet",
                "enrol a passkey under Keys, or run `loom captain init`",
            )),
            _ if self.key.is_some() || !self.passkey_origins(root).is_empty() => None,
            (_, Some(origin)) => Some(Error::refused(
                format!("your passkey works at {origin}"),
                format!("serve the page there, {help}"),
            )),
            _ => Some(Error::refused("only signed answers count here", help)),
        };
        trust.failure().map(|(message, help)| Error::refused(message, help)).or(unsigned)
    }
}
