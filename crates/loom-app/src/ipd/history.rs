//! One author's signals in order, from which the author's standing with the guardian follows.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use loom_format::path;
use loom_ipd::{self as ipd, Anchoring, Standing};

use crate::store::Root;
use crate::store::read::Version;

#[derive(Debug, Default)]
pub struct History {
    /// The files of each signal, by time and then by path.
    signals: Vec<Vec<String>>,
    standings: OnceLock<Vec<Standing>>,
}

impl History {
    pub fn of(signals: Vec<Vec<String>>) -> Self {
        Self { signals, standings: OnceLock::new() }
    }

    /// How the author stands just before the signal at this place.
    pub fn before(&self, place: usize, root: &Root) -> Standing {
        let standings = self.standings.get_or_init(|| {
            let mut standings = vec![Standing::Clear];
            for files in self.signals.split_last().map_or(&[][..], |(_, earlier)| earlier) {
                let anchoring = files.iter().map(|file| anchoring(root, file)).max();
                let last = standings[standings.len() - 1];
                standings.push(last.after(anchoring.unwrap_or(Anchoring::Silent)));
            }
            standings
        });
        standings[place]
    }
}

/// The daemon asks after every change in coord, so a file is parsed once for each version of it.
fn anchoring(root: &Root, file: &str) -> Anchoring {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, (Version, Anchoring)>>> =
        LazyLock::new(Mutex::default);
    let at = root.at(file);
    let version = ipd::may_hold_envelope(file).then(|| Version::at(&at)).flatten();
    let Some(version) = version else { return Anchoring::Silent };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, found)) = known.get(&at).filter(|(seen, _)| *seen == version) {
        return *found;
    }
    let fits = at.metadata().is_ok_and(|it| ipd::within_limit(it.len()).is_ok());
    let bytes = fits.then(|| root.read(file, ipd::MOST_BYTES).ok()).flatten();
    let Some(bytes) = bytes else { return Anchoring::Silent };
    let found = Anchoring::of_file(path::name(file), &bytes);
    known.insert(at, (version, found));
    found
}
