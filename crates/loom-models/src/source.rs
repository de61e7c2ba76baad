//! Where a model's files are, and whether they have changed.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::pinned::{self, CONFIG, Pinned, TOKENIZER, WEIGHTS};

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// One of the pinned models, by its name on the hub.
    Named(String),
    /// A folder with `config.json`, `tokenizer.json` and `model.safetensors`.
    Folder(PathBuf),
}

/// Where downloaded models are kept, each under its name.
pub(crate) fn cache() -> Option<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    set("LOOM_MODELS").or_else(|| {
        let base = set("XDG_CACHE_HOME").filter(|base| base.is_absolute());
        Some(base.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("loom/models"))
    })
}

/// Changes when the model does, and reads no file. `None` if one is missing, or is not of its
/// pinned size. A pinned model has the same identity on every machine.
pub fn identity(source: &Source) -> Option<String> {
    match source {
        Source::Named(name) => {
            let model = pinned::find(name).ok()?;
            let sums = model.parts().map(|part| &part.sha256[..8]).concat();
            seems_whole(model, &cache()?.join(name))
                .then(|| format!("{name}@{}:{sums}", model.revision))
        }
        Source::Folder(folder) => fingerprint(folder),
    }
}

/// Whether each file is there and of the right size.
pub(crate) fn seems_whole(model: &Pinned, folder: &Path) -> bool {
    let size = |name| fs::metadata(folder.join(name)).ok().map(|file| file.len());
    model.parts().iter().all(|part| size(part.name) == Some(part.size))
}

/// Changes with any write to a model's files, even one that puts their times back.
pub(crate) fn fingerprint(folder: &Path) -> Option<String> {
    let of = |name| {
        let file = fs::metadata(folder.join(name)).ok().filter(fs::Metadata::is_file)?;
        Some(format!("{}-{}-{}.{}", file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
    };
    Some([of(CONFIG)?, of(TOKENIZER)?, of(WEIGHTS)?].join(":"))
}
