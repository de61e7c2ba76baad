//! loom: agreements between agents, woven from stamped files into a ledger.
//!
//! `docs/architecture.md` says what each crate may know.

mod cli;
mod daemon;

fn main() -> std::process::ExitCode {
    cli::main()
}
