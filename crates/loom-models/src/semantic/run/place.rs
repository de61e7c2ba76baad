//! A model's folder, and what to do if something in it is wrong.

use std::fmt::Display;
use std::path::PathBuf;

use loom_format::inference::Failure::{self, Unavailable};

use crate::pinned;
use crate::semantic::integrity;
use crate::source::{Source, cache};

pub(super) struct Place {
    pub(super) folder: PathBuf,
    remedy: &'static str,
}

impl Place {
    pub(super) fn of(source: &Source) -> Result<Self, Failure> {
        let name = match source {
            Source::Named(name) => name,
            Source::Folder(folder) => {
                let remedy = "mend the folder, or run `loom drift setup` for the default models";
                return Ok(Self { folder: folder.clone(), remedy });
            }
        };
        let model =
            pinned::find(name).map_err(|error| Unavailable(format!("{error}; {}", error.help)))?;
        let cache = cache().ok_or_else(|| {
            Unavailable(format!("there is no home folder to find {name} in; set LOOM_MODELS"))
        })?;
        let place = Self { folder: cache.join(name), remedy: "run `loom drift setup`" };
        integrity::check(model, &place.folder).map_err(|(file, cause)| place.blame(file)(cause))?;
        Ok(place)
    }

    /// For `map_err`: this file is at fault.
    pub(super) fn blame<E: Display>(&self, file: &'static str) -> impl Fn(E) -> Failure {
        move |cause| {
            let (path, cause) = (self.folder.join(file), cause.to_string());
            // candle puts a backtrace after the first line, if RUST_BACKTRACE is set.
            let cause = cause.lines().next().unwrap_or_default();
            Unavailable(format!("cannot use {}: {cause}; {}", path.display(), self.remedy))
        }
    }
}
