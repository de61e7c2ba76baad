//! Puts a pinned model in the cache, each file whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::catalog::{self, CONFIG, Part, Pinned, TOKENIZER, WEIGHTS};
use super::hub::{self, Hub};
use super::{integrity, source};
use loom_format::error::{Error, Result};

/// Where a model's files come from.
pub(super) enum Origin {
    Hub(Hub),
    Folder(PathBuf),
}

/// Puts a named model in the cache, unless it is there and whole, and gives its folder. With
/// `from` it is copied from that folder, and the network is not used.
pub fn fetch(name: &str, from: Option<&Path>, quiet: bool) -> Result<PathBuf> {
    let model = catalog::find(name).ok_or_else(|| {
        let (cause, remedy) = catalog::unknown(name);
        Error::failed(cause, remedy)
    })?;
    let cache = source::cache().ok_or_else(|| {
        Error::failed("there is no home folder to keep models in", "set LOOM_MODELS to a folder")
    })?;
    let folder = cache.join(name);
    let origin = || match from {
        Some(from) => search(model, from).map(Origin::Folder),
        None => Ok(Origin::Hub(Hub::from_env())),
    };
    install(model, &folder, origin, quiet).map(|()| folder)
}

/// Finds a model in a user's folder: under its name, under the name's last segment, as a Hugging
/// Face cache keeps it, or in the folder itself.
pub(super) fn search(model: &Pinned, from: &Path) -> Result<PathBuf> {
    let short = model.name.rsplit('/').next().unwrap_or(model.name);
    let mut places = vec![from.join(model.name), from.join(short)];
    let snapshots = format!("models--{}/snapshots", model.name.replace('/', "--"));
    for snapshots in [from.join(&snapshots), from.join("hub").join(&snapshots)] {
        places.push(snapshots.join(model.revision));
        places.extend(fs::read_dir(snapshots).into_iter().flatten().flatten().map(|at| at.path()));
    }
    // Failing a good copy, a bad one is taken, so that the error names the file that is wrong.
    let good = places.iter().map(PathBuf::as_path).chain([from]);
    let mut good = good.filter(|place| source::seems_whole(model, place));
    let found = good.next().or_else(|| places.iter().map(PathBuf::as_path).find(|at| at.is_dir()));
    found.map(Path::to_owned).ok_or_else(|| {
        Error::failed(
            format!("{} does not hold the model {}", from.display(), model.name),
            format!(
                "put {CONFIG}, {TOKENIZER} and {WEIGHTS} of its revision {} in {}",
                model.revision,
                from.join(short).display()
            ),
        )
    })
}

pub(super) fn install(
    model: &Pinned,
    folder: &Path,
    origin: impl FnOnce() -> Result<Origin>,
    quiet: bool,
) -> Result<()> {
    let is_missing = |part: &&Part| !integrity::is_whole(part, folder).unwrap_or(false);
    let missing: Vec<_> = model.files.iter().filter(is_missing).collect();
    if !missing.is_empty() {
        let origin = origin()?;
        let _lock =
            lock(folder, quiet).map_err(Error::io("write in", &folder.to_string_lossy()))?;
        // Whoever held the lock may have brought them.
        for part in missing.into_iter().filter(is_missing) {
            bring(model, part, &origin, folder, quiet)?;
        }
    }
    integrity::vouch(model, folder);
    Ok(())
}

fn lock(folder: &Path, quiet: bool) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join(".lock"))?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::Error(error)) => return Err(error),
        Err(TryLockError::WouldBlock) => {
            if !quiet {
                let _ = writeln!(io::stderr(), "waiting for another loom in {}", folder.display());
            }
            lock.lock()?;
        }
    }
    Ok(lock)
}

fn bring(model: &Pinned, part: &Part, origin: &Origin, folder: &Path, quiet: bool) -> Result<()> {
    let (verb, from, remedy, reader): (_, _, _, Box<dyn Read>) = match origin {
        Origin::Hub(hub) => {
            let url = hub.url(model, part);
            let reader = hub.get(&url)?;
            ("download", url, hub::REMEDY.to_owned(), Box::new(reader))
        }
        Origin::Folder(from) => {
            let path = from.join(part.name);
            let remedy =
                format!("get that file from revision {} of {}", model.revision, model.name);
            let file = File::open(&path).map_err(|error| {
                Error::failed(format!("cannot copy {}: {error}", path.display()), &remedy)
            })?;
            ("copy", path.display().to_string(), remedy, Box::new(file))
        }
    };
    let target = folder.join(part.name);
    let shown = target.to_string_lossy();
    let unwritable = Error::io("write", &shown);
    // The name is fixed, so that the next download overwrites what a killed one leaves.
    let path = folder.join(".draft");
    let mut draft = Draft { file: File::create(&path).map_err(unwritable)?, path, failed: false };
    let bar = progress(format!("{verb}ing {}/{}", model.name, part.name), part.size, quiet);
    let copied = integrity::copy(part, bar.wrap_read(reader), &mut draft);
    bar.finish_and_clear();
    let cause = match copied {
        Ok(true) => {
            let placed = draft.file.sync_all().and_then(|()| fs::rename(&draft.path, &target));
            return placed.map_err(unwritable);
        }
        Ok(false) => format!("its SHA-256 sum is not the pinned {}", part.sha256),
        Err(error) if draft.failed => return Err(unwritable(error)),
        Err(error) => error.to_string(),
    };
    Err(Error::failed(format!("cannot {verb} {from}: {cause}"), remedy))
}

/// A file on its way in. It tells a full disk from a broken download, and leaves nothing behind.
struct Draft {
    file: File,
    path: PathBuf,
    failed: bool,
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect_err(|_| self.failed = true)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn progress(task: String, size: u64, quiet: bool) -> ProgressBar {
    if quiet {
        return ProgressBar::hidden();
    }
    if !io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "{task} ({})", DecimalBytes(size));
        return ProgressBar::hidden();
    }
    let template = "{msg}\n{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(size).with_style(style).with_message(task)
}
