//! The clock, and the user's own folders.

use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use loom_format::{Error, Result};

/// The present, or the time in `LOOM_NOW`, with which a script or a test fixes the clock.
pub fn now() -> DateTime<Utc> {
    let fixed = std::env::var("LOOM_NOW").ok().and_then(|time| time.parse().ok());
    fixed.unwrap_or_else(|| SystemTime::now().into())
}

/// Where the user's own settings go.
pub(crate) fn config_home() -> Result<PathBuf> {
    let from_env =
        |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let home = from_env("XDG_CONFIG_HOME").or_else(|| Some(from_env("HOME")?.join(".config")));
    home.ok_or_else(|| Error::failed("there is no home folder", "set HOME or XDG_CONFIG_HOME"))
}
