//! `loom serve`: one listener for the Captain's page and the A2A gateway.

mod guard;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::path::PathBuf;

use loom_app::captain;
use loom_app::store::{Root, lock};
use loom_format::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::http::{Site, random_token};
use crate::{a2a, web};

/// Questions take turns at one root, so more threads would only wait.
const MOST_THREADS: usize = 64;

/// The origin of an address, spelled as a browser spells it.
fn origin_of(url: &str) -> Result<String> {
    let read = url
        .to_lowercase()
        .parse::<axum::http::Uri>()
        .ok()
        .filter(|it| it.path() == "/" && it.query().is_none());
    let origin = read.as_ref().and_then(|it| match (it.scheme_str()?, it.host()?, it.port_u16()) {
        ("https", host, None | Some(443)) => Some(format!("https://{host}")),
        (scheme @ "https", host, Some(port))
        | (scheme @ "http", host @ "localhost", Some(port)) => {
            Some(format!("{scheme}://{host}:{port}"))
        }
        _ => None,
    });
    origin.ok_or_else(|| {
        Error::failed(
            format!("--url `{url}` is no secure origin"),
            "write https://HOST or http://localhost:PORT, with no path",
        )
    })
}

/// Serves until it is signalled. `announce` gets the Captain's link, and the gateway's address.
pub fn serve(
    root: Root,
    port: u16,
    key: Option<PathBuf>,
    url: Option<&str>,
    announce: impl FnOnce(&str, &str) -> Result<()>,
) -> Result<()> {
    let tunnel = url.map(origin_of).transpose()?;
    key.as_deref().map(|key| captain::try_key(&root, key)).transpose()?;
    let failure = |error: std::io::Error| {
        let help = "name another with --port, or any free one with --port 0";
        Error::failed(format!("cannot serve on port {port}: {error}"), help)
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failure)?;
    listener.set_nonblocking(true).map_err(failure)?;
    let address = listener.local_addr().map_err(failure)?;
    // A browser may look for `localhost` there first, so no other program may have that address.
    let twin = match TcpListener::bind((Ipv6Addr::LOCALHOST, address.port())) {
        Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(failure(error)),
        bound => bound.ok().filter(|it| it.set_nonblocking(true).is_ok()),
    };
    let (origin, token) = (format!("http://{address}"), random_token()?);
    let site = Site::open(root.clone(), &origin)?;
    let origins = [format!("http://localhost:{}", address.port())]
        .into_iter()
        .chain(tunnel.clone())
        .collect();
    let link = format!("{}/?token={token}", tunnel.as_ref().unwrap_or(&origin));
    let routes = web::routes(site.clone(), &token, key, origins).merge(a2a::routes(site));
    let routes = guard::around(routes, guard::Own { port: address.port(), tunnel });

    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGINT]).map_err(failure)?;
    let (stop, stopped) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || stop.send(signals.forever().next()));
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime =
        runtime.enable_all().max_blocking_threads(MOST_THREADS).build().map_err(failure)?;
    announce(&link, &format!("{origin}/a2a"))?;
    let outcome = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        if let Some(twin) = twin {
            tokio::spawn(
                axum::serve(tokio::net::TcpListener::from_std(twin)?, routes.clone()).into_future(),
            );
        }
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
