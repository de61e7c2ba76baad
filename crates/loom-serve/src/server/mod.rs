//! `loom serve`: one listener for the Captain's page and the A2A gateway.

mod guard;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use loom_app::captain;
use loom_app::store::{Root, lock};
use loom_format::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::http::{Site, random_token};
use crate::{a2a, web};

/// Questions take turns at one root, so more threads would only wait.
const MOST_THREADS: usize = 64;

/// Serves until it is signalled. `announce` gets the Captain's link, and the gateway's address.
pub fn serve(
    root: Root,
    port: u16,
    key: Option<PathBuf>,
    announce: impl FnOnce(&str, &str) -> Result<()>,
) -> Result<()> {
    key.as_deref().map(|key| captain::try_key(&root, key)).transpose()?;
    let failure = |error: std::io::Error| {
        let help = "name another with --port, or any free one with --port 0";
        Error::failed(format!("cannot serve on port {port}: {error}"), help)
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failure)?;
    listener.set_nonblocking(true).map_err(failure)?;
    let address = listener.local_addr().map_err(failure)?;
    let (origin, token) = (format!("http://{address}"), random_token()?);
    let site = Site::open(root.clone(), &origin)?;
    let routes = web::routes(site.clone(), &token, key).merge(a2a::routes(site));
    let routes = guard::around(routes, address.port());

    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT]).map_err(failure)?;
    let (stop, stopped) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || stop.send(signals.forever().next()));
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime =
        runtime.enable_all().max_blocking_threads(MOST_THREADS).build().map_err(failure)?;
    announce(&format!("{origin}/?token={token}"), &format!("{origin}/a2a"))?;
    let outcome = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        tokio::select! {
            outcome = axum::serve(listener, routes) => outcome,
            _ = stopped => Ok(()),
        }
    });
    // Streams never end by themselves, so only a write that is under way is waited for.
    let _turn = lock::if_there(&root);
    runtime.shutdown_background();
    outcome.map_err(failure)
}
