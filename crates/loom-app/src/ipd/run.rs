//! One pass on a file that the user names.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::artifact::stamp::split_extension;
use loom_format::{Error, Result, TextError, path, sorted};
use loom_ipd::{self as ipd, Inputs, Report, Task};

use super::report;
use crate::Scope;
use crate::signals::{self, Signal};
use crate::store::{Root, Tree, read};

pub struct Order<'a> {
    pub file: &'a Path,
    /// The root whose settings count. Without one, it is the root that the file lies in, if any.
    pub root: Option<&'a Path>,
    pub task: Option<Task>,
    pub envelope: Option<&'a Path>,
    pub pattern_limit: Option<usize>,
    pub provisions: ipd::Provisions,
}

/// Reads the file and all that it names.
pub fn gather(order: &Order<'_>) -> Result<Inputs> {
    let (name, bytes) = read_given(order.file)?;
    let folder = folder_of(order.file)?;
    let root = match order.root {
        Some(given) => Some(Root::open(&Root::folder(Some(given))?, None)?),
        None => root_around(&folder)?,
    };
    let mut settings = root.as_ref().map(signals::settings).unwrap_or_default();
    settings.pattern_limit = order.pattern_limit.unwrap_or(settings.pattern_limit);
    settings.envelope = order.envelope.map(read_given).transpose()?;
    settings.provisions = order.provisions.clone();
    settings.task = order.task;
    settings.stamp = signals::stamped_time(&name);
    settings.own_report = Some(signals::json_report(&name).trim_start_matches('/').to_owned());
    let beside = with_same_stem(&folder, &name);
    let inside = root.as_ref().and_then(|root| {
        let below = root.relative(&folder)?;
        let paths = [&name].into_iter().chain(&beside).map(|name| path::join(&below, name));
        Some((root, Signal::alone(paths.collect::<Option<_>>()?)))
    });
    let Some((root, signal)) = inside else {
        return Ok(ipd::gather(&name, &bytes, &Loose { folder, beside }, &settings));
    };
    // A dropped signal stands with the guardian as it does in a weave.
    if settings.stamp.is_some() && root.is_woven(&signal.paths[0]) {
        let dropped = signals::all(&Tree::read(root).files, &Scope::default());
        let same = dropped.iter().find(|it| it.paths.contains(&signal.paths[0]));
        settings.standing = same.map(|it| it.standing(root)).unwrap_or_default();
    }
    Ok(ipd::gather(&name, &bytes, &signal.sources(root), &settings))
}

/// Writes the report's files into a folder, which is made if need be.
pub fn save(report: &Report, folder: &Path) -> Result<()> {
    let shown = folder.to_string_lossy();
    let made = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    report::write(&Root::with_defaults(made.map_err(Error::io("make", &shown))?), "", report)
}

pub(super) fn folder_of(file: &Path) -> Result<PathBuf> {
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().map_err(Error::io("open", &folder.to_string_lossy()))
}

fn root_around(folder: &Path) -> Result<Option<Root>> {
    let found = folder.ancestors().find_map(|it| Root::folder(Some(it)).ok());
    found.map(|it| Root::open(&it, None)).transpose()
}

/// The name and content of a file on the command line.
fn read_given(file: &Path) -> Result<(String, Vec<u8>)> {
    let bytes = read_whole(file).map_err(|error| {
        let message = format!("cannot read {}: {}", file.display(), error.message);
        let stop = if error.too_large { Error::refused } else { Error::failed };
        stop(message, error.help)
    })?;
    Ok((file.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes))
}

pub(super) fn read_whole(file: &Path) -> std::result::Result<Vec<u8>, TextError> {
    let failure = |error: std::io::Error| {
        TextError::new(None, error.to_string(), "name a plain file that you may read")
    };
    let (file, metadata) = file.canonicalize().and_then(|it| read::open(&it)).map_err(failure)?;
    ipd::within_limit(metadata.len())?;
    read::head(&file, &metadata, ipd::MOST_BYTES).map_err(failure)
}

/// The other files of a folder with the stem of `name`, sorted.
fn with_same_stem(folder: &Path, name: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let is_twin =
        |other: &str| other != name && split_extension(other).0 == split_extension(name).0;
    sorted(names.filter(|other| is_twin(other) && folder.join(other).is_file()))
}

/// The files around a signal that lies in no root.
struct Loose {
    folder: PathBuf,
    beside: Vec<String>,
}

impl ipd::Files for Loose {
    fn read(&self, name: &str) -> std::result::Result<Vec<u8>, TextError> {
        read_whole(&self.folder.join(name.replace('\\', "/")))
    }

    fn beside(&self) -> Vec<String> {
        self.beside.clone()
    }
}
