//! Puts a pinned model in the cache, each file whole or not at all.

mod hub;
#[cfg(test)]
mod tests;

use std::fs::{self, File, TryLockError};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use loom_format::error::{Error, Result};

use super::integrity;
use crate::pinned::{self, CONFIG, Part, Pinned, TOKENIZER, WEIGHTS};
use crate::source;

/// The file that is on its way in. A download that is cut short leaves it for the next to resume.
const DRAFT: &str = ".draft";

/// Puts a named model in the cache, unless it is there and whole, and gives its folder. With
/// `from` it is copied from that folder, and the network is not used.
pub fn fetch(name: &str, from: Option<&Path>, quiet: bool) -> Result<PathBuf> {
    let model = pinned::find(name)?;
    let cache = source::cache().ok_or_else(|| {
        Error::failed("there is no home folder to keep models in", "set LOOM_MODELS to a folder")
    })?;
    let folder = cache.join(name);
    install(model, &folder, from, quiet).map(|()| folder)
}

/// Finds a model in a user's folder: under its name, under the name's last segment, as a Hugging
/// Face cache keeps it, or in the folder itself.
fn search(model: &Pinned, from: &Path) -> Result<PathBuf> {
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

fn install(model: &Pinned, folder: &Path, from: Option<&Path>, quiet: bool) -> Result<()> {
    let is_missing =
        |part: &Part| !integrity::is_whole(part, &folder.join(part.name)).unwrap_or(false);
    let missing: Vec<_> = model.parts().into_iter().filter(is_missing).collect();
    if !missing.is_empty() {
        let from = from.map(|from| search(model, from)).transpose()?;
        let _lock =
            lock(folder, quiet).map_err(Error::io("write in", &folder.to_string_lossy()))?;
        // Whoever held the lock may have brought them.
        for part in missing.into_iter().filter(is_missing) {
            bring(model, &part, from.as_deref(), folder, quiet)?;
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

/// Copies or downloads one file to the draft, and gives it its name if its sum is right.
fn bring(model: &Pinned, part: &Part, from: Option<&Path>, to: &Path, quiet: bool) -> Result<()> {
    let (path, target) = (to.join(DRAFT), to.join(part.name));
    let shown = target.to_string_lossy();
    let unwritable = Error::io("write", &shown);
    let draft = File::options().create(true).append(true).open(&path).map_err(unwritable)?;
    let is_whole = || integrity::is_whole(part, &path).map_err(unwritable);
    let verb = if from.is_some() { "copying" } else { "downloading" };
    let bar = progress(format!("{verb} {}/{}", model.name, part.name), part.size, quiet);
    let mut append = |bytes: &[u8]| (&draft).write_all(bytes).map_err(unwritable);

    let (task, remedy) = if let Some(from) = from {
        let from = from.join(part.name);
        let task = format!("cannot copy {}", from.display());
        let remedy = format!("get that file from revision {} of {}", model.revision, model.name);
        let unreadable = |error| Error::failed(format!("{task}: {error}"), &remedy);
        draft.set_len(0).map_err(unwritable)?;
        if integrity::is_whole(part, &from).map_err(unreadable)? {
            let mut file = bar.wrap_read(File::open(&from).map_err(unreadable)?);
            io::copy(&mut file, &mut &draft).map_err(unwritable)?;
        }
        (task, remedy)
    } else {
        let held = draft.metadata().map_err(unwritable)?.len();
        hub::download(model, part, held, &bar, &mut append)?;
        // The draft may have been another file's, or the server may ignore ranges.
        if held > 0 && !is_whole()? {
            draft.set_len(0).map_err(unwritable)?;
            hub::download(model, part, 0, &bar, &mut append)?;
        }
        (hub::failed_task(model, part), hub::REMEDY.to_owned())
    };
    if !is_whole()? {
        fs::remove_file(&path).map_err(unwritable)?;
        let cause = format!("{task}: its SHA-256 sum is not the pinned {}", part.sha256);
        return Err(Error::failed(cause, remedy));
    }
    draft.sync_all().and_then(|()| fs::rename(&path, &target)).map_err(unwritable)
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
