//! loom: agreements between agents, woven from stamped files into a ledger.
//!
//! `docs/architecture.md` says what each module may know.

mod app;
mod artifact;
mod cli;
mod config;
mod daemon;
mod drift;
mod error;
mod guards;
mod index;
mod ipd;
mod keystone;
mod mcp;
mod reach;
mod rule;
mod semantic;
mod store;
mod text;
mod weave;

fn main() -> std::process::ExitCode {
    cli::main()
}
