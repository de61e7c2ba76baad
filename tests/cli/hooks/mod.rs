//! The commit hook, with real git.
