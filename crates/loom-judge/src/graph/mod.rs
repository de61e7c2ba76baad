//! The first stage: the files, linked by their references. Each file here builds on those before it
//! in this order: `memo`, `links`, `soundness`, `walk`, `later`, `outcomes`, `origin`.

mod later;
mod links;
mod memo;
mod origin;
mod outcomes;
mod soundness;
mod walk;

pub(crate) use links::{Break, Few, Graph};
pub(crate) use soundness::{BadLink, joint_name};
pub(crate) use walk::{Hole, Walk};
