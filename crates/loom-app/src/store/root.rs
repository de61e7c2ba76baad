//! A root with its settings, and the paths in it.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use loom_format::text::nfc;
use loom_format::trust::{Signers, charter};
use loom_format::{Error, Result, TextError, path};
use loom_judge::PlainFiles;
use loom_judge::config::{self, Config, Paths, Sources};

use super::git::Repository;
use super::home::{Home, PIN, SIGNERS_PATH};
use super::read::{self, Version, if_there};
use super::record::Record;

#[derive(Clone, Debug)]
pub struct Root {
    /// Absolute, with no links in it.
    pub folder: PathBuf,
    pub config: Config,
    /// The signers file that the command line or the environment names, which wins.
    pub signers: Option<PathBuf>,
    /// The agent to which this process is bound, whose key it may use.
    pub bound: Option<loom_format::Code>,
}

pub(super) fn canonical(folder: &Path) -> Result<PathBuf> {
    folder.canonicalize().map_err(|error| {
        let help = "name a root with --root or LOOM_ROOT, or make one with `loom init DIR`";
        Error::failed(format!("cannot open {}: {error}", folder.display()), help)
    })
}

/// Where a file or folder that `loom.yaml` names lies.
pub(super) fn named_path(root: &Path, named: &str) -> PathBuf {
    match (named.strip_prefix("~/"), std::env::home_dir()) {
        (Some(below), Some(home)) => home.join(below),
        _ => root.join(named),
    }
}

/// The path of a signers file, and what it holds.
pub(super) fn read_signers(path: &Path) -> (String, std::result::Result<Signers, TextError>) {
    let content = read::settings(path, config::MOST_BYTES);
    (path.to_string_lossy().into(), Signers::read(content, SystemTime::now().into()))
}

impl PlainFiles for Root {
    fn has(&self, path: &str) -> bool {
        // The same on a disk that is blind to case.
        let is_spelled_so = |end: usize| {
            let (folder, name) = (path::folder(&path[..end]), nfc(path::name(&path[..end])));
            let mut entries = std::fs::read_dir(self.at(folder)).into_iter().flatten().flatten();
            entries.any(|it| nfc(&it.file_name().to_string_lossy()) == name)
        };
        self.has_file(path)
            && path.match_indices('/').map(|it| it.0).chain([path.len()]).all(is_spelled_so)
    }
}

impl Root {
    /// A root with the settings that it has when there is no `loom.yaml`.
    pub(crate) fn with_defaults(folder: PathBuf) -> Self {
        let paths =
            if folder.join("_ops/coord").is_dir() { Paths::ops() } else { Paths::standard() };
        Self { folder, config: Config::with_paths(paths), signers: None, bound: None }
    }

    /// Any folder, as a root.
    pub fn open(folder: &Path, signers: Option<&Path>) -> Result<Self> {
        Self::with_settings(folder)?.ready(signers)
    }

    /// The same, with the charter's settings alone if `loom.yaml` cannot be read. Nothing is gathered.
    pub(crate) fn by_settings_or_charter(folder: &Path, signers: Option<&Path>) -> Result<Self> {
        Self::with_settings(folder)
            .unwrap_or_else(|_| Self::with_defaults(folder.into()))
            .governed(signers)
    }

    pub(super) fn ready(self, signers: Option<&Path>) -> Result<Self> {
        let root = self.governed(signers)?;
        if let Some(path) = root.signers.as_ref().map(|it| it.as_os_str().as_encoded_bytes()) {
            let home = Home::of(&root.folder);
            (home.read(SIGNERS_PATH) != path && !crate::identity::is_agent())
                .then(|| home.write(SIGNERS_PATH, path));
        }
        match Record::at(&root.folder) {
            Some(record) => record.gather(&root),
            None => root.require_whole()?,
        }
        Ok(root)
    }

    /// A sparse checkout must not pass for a root with no rows, or with no objections.
    pub(crate) fn require_whole(&self) -> Result<()> {
        let left_out = Repository::around(&self.folder).and_then(|repository| {
            let own = self
                .woven_folders()
                .into_iter()
                .chain([config::FILE_NAME, config::ADOPTED_FILE_NAME]);
            let paths = own.map(String::from).chain(self.line_files());
            repository.left_out(&Vec::from_iter(paths.map(|it| repository.prefix(&self.at(&it)))))
        });
        let help = "add the root's folders with `git sparse-checkout add`; `loom init --own-branch` then takes the record out of its reach";
        left_out.map_or(Ok(()), |path| {
            crate::fail(format!("a sparse checkout leaves out {path}"), help)
        })
    }

    /// The ledger, the stops, the receipts and the charter, which only gain lines.
    pub(crate) fn line_files(&self) -> [String; 4] {
        [
            self.config.paths.keystones.clone(),
            self.config.stops_path(),
            self.vault_path(),
            charter::FILE_NAME.into(),
        ]
    }

    pub(super) fn with_settings(folder: &Path) -> Result<Self> {
        let mut root = Self::with_defaults(canonical(folder)?);
        let settings = read::settings(&root.at(config::FILE_NAME), config::MOST_BYTES + 1);
        if let Some(bytes) = if_there(settings).map_err(Error::io("read", config::FILE_NAME))? {
            let parsed = Config::parse(&bytes, root.config.paths);
            root.config = parsed.map_err(|error| Error::in_file(config::FILE_NAME, error))?;
        }
        let adopted = if_there(root.read(config::ADOPTED_FILE_NAME, u64::MAX));
        if let Some(bytes) = adopted.map_err(Error::io("read", config::ADOPTED_FILE_NAME))? {
            root.config.read_adopted(&bytes);
        }
        Ok(root)
    }

    /// Puts the settings under the charter, and pins any version of it that is new to this user.
    pub(super) fn governed(self, signers: Option<&Path>) -> Result<Self> {
        self.governed_from(signers, Vec::new())
    }

    /// The same root for a user who has pinned no charter, as in CI, but trusts this one.
    pub(crate) fn under_charter(&self, trusted: Vec<u8>) -> Result<Self> {
        let settings = Self::with_settings(&self.folder)
            .unwrap_or_else(|_| Self::with_defaults(self.folder.clone()));
        settings.governed_from(self.signers.as_deref(), trusted)
    }

    fn governed_from(mut self, signers: Option<&Path>, trusted: Vec<u8>) -> Result<Self> {
        let signers = signers.map(std::path::absolute).transpose();
        self.signers = signers.map_err(Error::io("find", "the signers file"))?;
        let home = Home::of(&self.folder);
        // A record, whoever made it, is under the charter of the root whose place it takes.
        if let Some(record) = Record::at(&self.folder).filter(|_| home.read(PIN).is_empty()) {
            let prefix = record.marker().folder;
            let former =
                |it: &Repository| it.work_tree.join(&prefix).components().collect::<PathBuf>();
            record.worktrees().iter().for_each(|it| home.inherit(&Home::of(&former(it))));
        }
        let edited = self.at(config::FILE_NAME).metadata().and_then(|it| it.modified());
        self.config.govern(Sources {
            // One that cannot be read is no excuse to do without.
            charter: if_there(read::settings(&self.at(charter::FILE_NAME), u64::MAX))
                .unwrap_or_else(|_| Some(b"?".into())),
            known: [trusted, home.read(PIN)].concat(),
            signers: self.signers_path().map(|path| read_signers(&path)),
            is_signers_given: self.signers.is_some(),
            edited_at: self.config.zone.at(edited.map_or_else(|_| crate::now(), Into::into)),
        });
        if self.config.charter.has_news && self.config.charter.mismatch.is_none() {
            home.write(PIN, self.config.charter.text().as_bytes());
        }
        Ok(self)
    }

    /// For a server whose client drops the variable that names a signers file.
    pub fn with_signers_last_named(self) -> Result<Self> {
        let named = PathBuf::from(OsString::from_vec(Home::of(&self.folder).read(SIGNERS_PATH)));
        if self.signers.is_none() && named.is_file() {
            Self::open(&self.folder, Some(&named))
        } else {
            Ok(self)
        }
    }

    /// The same root, with its settings as they are now.
    pub fn reopen(&self) -> Result<Self> {
        Ok(Self { bound: self.bound, ..Self::open(&self.folder, self.signers.as_deref())? })
    }

    pub(crate) fn signers_path(&self) -> Option<PathBuf> {
        let named = || Some(named_path(&self.folder, self.config.allowed_signers.as_ref()?));
        self.signers.clone().or_else(named)
    }

    /// A value that differs whenever a file that [`Self::open`] reads has changed, or a signer's key
    /// has come into force or lapsed.
    pub fn settings_version(&self) -> Version {
        let own = |name: &str| Some(self.at(name));
        let files = [
            own(config::FILE_NAME),
            own(config::ADOPTED_FILE_NAME),
            own(charter::FILE_NAME),
            self.signers_path(),
        ];
        let signers =
            self.signers_path().and_then(|path| read_signers(&path).1.ok()).unwrap_or_default();
        let keys = Vec::from_iter(signers.allowed.iter().map(|it| it.key.key_data()));
        Version::of_facts((files.map(|file| Some(Version::at(&file?)?.0)), keys))
    }

    /// A value that differs whenever git has changed the work tree.
    pub(crate) fn index_version(&self) -> Option<Version> {
        Version::at(&Repository::around(&self.folder)?.git_dir.join("index"))
    }

    /// The present, on the root's clock.
    pub fn now(&self) -> loom_format::Time {
        self.config.zone.at(crate::now())
    }

    pub fn at(&self, path: &str) -> PathBuf {
        if path.is_empty() { self.folder.clone() } else { self.folder.join(path) }
    }

    pub fn ledger_folder(&self) -> &str {
        path::folder(&self.config.paths.keystones)
    }

    /// coord and the inbox.
    pub fn woven_folders(&self) -> [&str; 2] {
        [&self.config.paths.coord, &self.config.paths.inbox]
    }

    /// Whether a path lies in coord or the inbox.
    pub fn is_woven(&self, path: &str) -> bool {
        self.woven_folders().iter().any(|folder| path::is_within(path, folder))
    }

    /// An absolute path as one from the root.
    pub fn relative(&self, absolute: &Path) -> Option<String> {
        Some(absolute.strip_prefix(&self.folder).ok()?.to_string_lossy().into_owned())
    }

    /// What a path on the command line means: from the working folder, the root, or coord.
    pub(crate) fn locate(&self, given: &Path) -> Option<String> {
        let here = std::env::current_dir().unwrap_or_default();
        [here, self.folder.clone(), self.at(&self.config.paths.coord)].iter().find_map(|base| {
            let mut spelled = PathBuf::new();
            for part in base.join(given).components() {
                if part == Component::ParentDir {
                    spelled.pop();
                } else {
                    spelled.push(part);
                }
            }
            let path = self.relative(&spelled).or_else(|| {
                let linked = spelled.parent()?.canonicalize().ok()?.join(spelled.file_name()?);
                self.relative(&linked).or_else(|| self.relative(&spelled.canonicalize().ok()?))
            })?;
            (path::is_in_lane(&path) || self.at(&path).symlink_metadata().is_ok()).then_some(path)
        })
    }

    /// Whether a plain file lies at this path, with no link on the way but coord or the inbox.
    pub fn has_file(&self, path: &str) -> bool {
        let is_passable = |folder: &str| {
            let is_set_up = self.woven_folders().iter().any(|it| path::is_within(it, folder));
            is_set_up || self.at(folder).symlink_metadata().is_ok_and(|it| it.is_dir())
        };
        !path::is_in_lane(path)
            && path.match_indices('/').all(|(end, _)| is_passable(&path[..end]))
            && self.at(path).symlink_metadata().is_ok_and(|it| it.is_file())
    }

    /// Up to `most` bytes of a plain file in the root.
    pub fn read(&self, path: &str, most: u64) -> io::Result<Vec<u8>> {
        if !self.has_file(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let (file, metadata) = read::open(&self.at(path))?;
        read::head(&file, &metadata, most)
    }
}
