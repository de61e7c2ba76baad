//! An agent's brief.

use loom_format::{Code, Result};
use loom_views::brief::Brief;

use super::address::check_author;
use crate::{Loom, Root};

pub fn brief(root: Root, agent: Code) -> Result<Brief> {
    check_author(&root.config, agent)?;
    Ok(Brief::of(&Loom::read(root).judge()?, agent))
}
