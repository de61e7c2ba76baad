//! The log of the commands that keep running.

use std::io::IsTerminal;

use super::args::LogFormat;

/// A standard error that has been closed loses the lines, and stops nothing.
pub(super) fn start(format: LogFormat) {
    let log = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    if format == LogFormat::Json {
        log.json().flatten_event(true).init();
    } else {
        log.with_ansi(std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none())
            .init();
    }
}
