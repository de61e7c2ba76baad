//! The commit hook, with real git.

mod deletions;
mod github;
mod immutable;
mod index;
mod install;
mod layouts;
mod ledger;
mod merges;
mod repo;
mod since;
