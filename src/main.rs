//! loom: agreements between agents, woven from stamped files into a ledger.
//!
//! `docs/architecture.md` says what each crate may know.

mod cli;
mod daemon;

fn main() -> std::process::ExitCode {
    cli::main()
}

/// Reading a root makes many small allocations on several threads, which this does faster.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
