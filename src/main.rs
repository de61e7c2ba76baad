//! loom: agreements between agents, woven from stamped files into a ledger.
//!
//! `docs/architecture.md` says what each crate may know.

mod cli;
mod daemon;

fn main() -> std::process::ExitCode {
    // A large block then has a mapping of its own, which is given back when it is freed. Left in an
    // arena, such blocks take several times their size of a limit on address space.
    #[cfg(target_os = "linux")]
    mimalloc::option_set(mimalloc::sys::mi_option_arena_max_object_size, 4 << 10);
    cli::main()
}

/// Reading a root makes many small allocations on several threads, which this does faster.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
