//! loom: agreements between agents, woven from stamped files into a ledger.
//!
//! `docs/architecture.md` says what each module may know.

mod a2a;
mod app;
mod artifact;
mod cli;
mod config;
mod daemon;
mod drift;
mod error;
mod guards;
mod http;
mod index;
mod ipd;
mod keystone;
mod mcp;
mod reach;
mod rule;
mod semantic;
mod server;
mod store;
mod text;
mod weave;
mod web;

fn main() -> std::process::ExitCode {
    cli::main()
}
