//! The A2A gateway.

use axum::Router;

use crate::http::Site;

pub(crate) fn routes(site: Site) -> Router {
    _ = site.origin();
    Router::new()
}
