//! What every request to the page shares.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::http::Site;

#[derive(Clone)]
pub(super) struct Page {
    pub(super) site: Site,
    pub(super) token: Arc<str>,
    pub(super) key: Option<PathBuf>,
    pub(super) streams: Arc<Semaphore>,
}
