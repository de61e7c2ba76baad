//! A cache of stubs, so that a command in a large root reads only the files that concern it.
//!
//! A stub is used only while its file has the version that it was made from, and only by the binary
//! and under the settings that made it. So the cache can save time and change nothing.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use loom_format::Role;
use loom_judge::Stub;
use loom_judge::config::Config;

use super::read::Version;

/// With fewer files than this, reading them all is as quick.
pub(crate) const LEAST_FILES: usize = 1000;
/// The cache is written anew once it could spare the reading of this many more files.
pub(super) const WORTH_WRITING: usize = 48;

/// The roles of the files that have stubs.
const ROLES: [Role; 13] = [
    Role::Message,
    Role::Ack,
    Role::Objection,
    Role::Hold,
    Role::Void,
    Role::Seal,
    Role::Signal,
    Role::Note,
    Role::Notice,
    Role::Joint,
    Role::Attachment,
    Role::Adopted,
    Role::Claim,
];
const FOLDER: u8 = 254;
const UNKNOWN: u8 = 255;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Known {
    Folder,
    File(Version, Stub),
    /// It has to be looked at.
    Nothing,
}

impl Known {
    pub(super) fn is_file(&self) -> bool {
        matches!(self, Self::File(..))
    }
}

/// What a folder holds.
#[derive(Debug, Default, PartialEq)]
pub(super) struct CachedDir<'a> {
    /// The folder's own version, if the entries are all that it had then.
    pub(super) version: Option<Version>,
    pub(super) entries: Vec<(&'a str, Known)>,
}

pub(super) type CachedDirs<'a> = HashMap<&'a str, CachedDir<'a>>;

/// Nothing is cached by a binary that cannot tell itself from another.
fn check(bytes: &[u8], config: &Config) -> Option<[u8; 8]> {
    let binary = Version::at(&std::env::current_exe().ok()?)?;
    Some(FixedState::default().hash_one((bytes, binary.0, config.fingerprint())).to_le_bytes())
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn count(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.take()?) as usize)
    }

    fn hash(&mut self) -> Option<u64> {
        self.take().map(u64::from_le_bytes)
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = self.count()?;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }

    fn known(&mut self) -> Option<Known> {
        let role = match self.take()? {
            [FOLDER] => return Some(Known::Folder),
            [UNKNOWN] => return Some(Known::Nothing),
            [role] => *ROLES.get(usize::from(role))?,
        };
        let ([is_critical, is_task, may_stop], version) =
            (self.take()?.map(|it| it == 1), Version(self.hash()?));
        let (mark, count) = (self.hash()?, self.count()?);
        let mentions = (0..count).map(|_| self.hash()).collect::<Option<_>>()?;
        Some(Known::File(version, Stub { role, is_critical, is_task, may_stop, mark, mentions }))
    }
}

/// The cached folders by their paths. `None` if the bytes are damaged, or are not for this run.
pub(super) fn decode<'a>(bytes: &'a [u8], config: &Config) -> Option<CachedDirs<'a>> {
    let (bytes, stated) = bytes.split_last_chunk()?;
    let mut cursor = (check(bytes, config)? == *stated).then_some(Cursor(bytes))?;
    let mut dirs = HashMap::default();
    while !cursor.0.is_empty() {
        let (folder, version, count) = (cursor.text()?, cursor.hash()?, cursor.count()?);
        let mut entries = Vec::with_capacity(count.min(cursor.0.len()));
        for _ in 0..count {
            entries.push((cursor.text()?, cursor.known()?));
        }
        let version = (version != 0).then_some(Version(version));
        dirs.insert(folder, CachedDir { version, entries });
    }
    Some(dirs)
}

pub(super) fn encode<'a>(
    dirs: impl Iterator<Item = (&'a str, CachedDir<'a>)>,
    config: &Config,
) -> Vec<u8> {
    let count = |count: usize| (count as u32).to_le_bytes();
    let mut bytes = Vec::new();
    let text = |bytes: &mut Vec<u8>, text: &str| {
        bytes.extend(count(text.len()));
        bytes.extend(text.as_bytes());
    };
    for (folder, CachedDir { version, entries }) in dirs {
        text(&mut bytes, folder);
        bytes.extend(version.map_or(0, |it| it.0).to_le_bytes());
        bytes.extend(count(entries.len()));
        for (name, known) in entries {
            text(&mut bytes, name);
            match known {
                Known::File(version, stub) if stub.role != Role::Inert => {
                    let role = ROLES.iter().position(|&role| role == stub.role);
                    let role = role.expect("every other role is listed") as u8;
                    bytes.extend([
                        role,
                        stub.is_critical.into(),
                        stub.is_task.into(),
                        stub.may_stop.into(),
                    ]);
                    bytes.extend([version.0, stub.mark].map(u64::to_le_bytes).as_flattened());
                    bytes.extend(count(stub.mentions.len()));
                    bytes.extend(stub.mentions.iter().flat_map(|mark| mark.to_le_bytes()));
                }
                Known::Folder => bytes.push(FOLDER),
                _ => bytes.push(UNKNOWN),
            }
        }
    }
    bytes.extend(check(&bytes, config).unwrap_or_default());
    bytes
}

#[cfg(test)]
mod tests {
    use loom_judge::config::Paths;

    use super::*;

    #[test]
    fn it_reads_back_only_whole_and_under_the_same_settings() {
        let cached = || {
            let stub = |role| Stub {
                role,
                is_critical: true,
                is_task: false,
                may_stop: true,
                mark: 3,
                mentions: vec![4, 5].into(),
            };
            let files = ROLES.map(|role| ("é.md", Known::File(Version(2), stub(role))));
            let others = [("below", Known::Folder), ("link", Known::Nothing)];
            CachedDir {
                version: Some(Version(1)),
                entries: files.into_iter().chain(others).collect(),
            }
        };
        let config = |text: &str| Config::parse(text.as_bytes(), Paths::standard()).unwrap();
        let bytes = encode([("coord", cached())].into_iter(), &config(""));
        assert_eq!(decode(&bytes, &config("")).unwrap()["coord"], cached());
        assert_eq!(decode(&bytes, &config("ignore: x")), None);
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert_eq!(
                (decode(&damaged, &config("")), decode(&bytes[..at], &config(""))),
                (None, None)
            );
        }
    }
}
