//! What stands in for the models in a build that has none.

use std::path::{Path, PathBuf};

use loom_format::error::{self, Error};
use loom_format::inference::{Failure, Models};

use crate::source::Source;

const CAUSE: &str = "this loom was built without the feature `semantic`, so it cannot run models";
const REMEDY: &str =
    "install it with `cargo install --locked --features semantic --path .` from loom's source";

pub fn fetch(_name: &str, _from: Option<&Path>, _quiet: bool) -> error::Result<PathBuf> {
    Err(Error::failed(CAUSE, REMEDY))
}

pub fn load(_embedding: &Source, _nli: &Source) -> Result<Box<dyn Models + Send + Sync>, Failure> {
    Err(Failure::Unavailable(format!("{CAUSE}; {REMEDY}")))
}
