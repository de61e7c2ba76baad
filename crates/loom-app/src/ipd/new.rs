//! Writes a signal to fill in.

use std::path::Path;

use loom_format::{Error, Result};
use loom_ipd as ipd;

use super::run::folder_of;
use crate::{Root, refuse};

/// The file's ending chooses the syntax. A file that is there is never replaced.
pub fn write(file: &Path) -> Result<()> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let text = ipd::template(&name).ok_or_else(|| {
        let message = format!("{} cannot hold an envelope", file.display());
        Error::refused(message, "end the name in .yaml, .json or .md")
    })?;
    if Root::with_defaults(folder_of(file)?).create(&name, text.as_bytes())? {
        return Ok(());
    }
    refuse(format!("{} is there already", file.display()), "choose another name")
}
