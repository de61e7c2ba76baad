//! When each file was first seen: by a receipt, else by the commit that added it.

use std::cell::OnceCell;

use foldhash::HashMap;
use loom_format::text::nfc;
use loom_format::{Artifact, Receipt, Time, Zone, path};
use loom_judge::FirstSeen;

use super::git::Repository;
use super::read::Version;
use super::record::Record;
use super::root::Root;
use super::vault_file::{Cursor, Met};

/// Both are read only when a file states no time of its own.
pub(crate) struct FirstTimes {
    root: Root,
    recorded: OnceCell<(Option<Version>, HashMap<String, Time>)>,
    committed: OnceCell<HashMap<String, Time>>,
}

fn keep_earliest(times: &mut HashMap<String, Time>, path: &str, time: Time) {
    times.entry(nfc(path::name(path)).into()).and_modify(|it| *it = time.min(*it)).or_insert(time);
}

impl FirstTimes {
    pub(crate) fn of(root: &Root) -> Self {
        Self { root: root.clone(), recorded: OnceCell::new(), committed: OnceCell::new() }
    }

    /// git may have brought older files since.
    pub(crate) fn forget_if_outdated(&mut self) {
        if self.recorded.get().is_some_and(|it| it.0 != self.root.index_version()) {
            (self.recorded, self.committed) = Default::default();
        }
    }

    fn read_receipts(&self) -> (Option<Version>, HashMap<String, Time>) {
        let (version, mut times) = (self.root.index_version(), HashMap::default());
        _ = Cursor::default().advance(&self.root, |met| {
            let Met::Line(_, line) = met else { return };
            for file in Receipt::parse(line).into_iter().flat_map(|it| it.loom.files) {
                file.stamped_at
                    .parse()
                    .into_iter()
                    .for_each(|time| keep_earliest(&mut times, &file.path, time));
            }
        });
        (version, times)
    }

    fn read_commits(&self) -> HashMap<String, Time> {
        let mut times = HashMap::default();
        if let Some(repository) = Repository::around(&self.root.folder) {
            let marker = Record::at(&self.root.folder).map(|it| it.marker()).unwrap_or_default();
            let own = self.root.woven_folders().map(|it| repository.prefix(&self.root.at(it)));
            let former = own.clone().map(|it| path::join(&marker.folder, &it).unwrap_or(it));
            repository.additions(
                marker.moved_from.as_deref(),
                &[own, former].concat(),
                |path, time| keep_earliest(&mut times, path, time),
            );
        }
        times
    }
}

impl FirstSeen for FirstTimes {
    fn time(&self, file: &Artifact, zone: Zone) -> Option<Time> {
        let committed = || {
            Some(file.time_since(
                *self.committed.get_or_init(|| self.read_commits()).get(&file.name)?,
                zone,
            ))
        };
        self.recorded
            .get_or_init(|| self.read_receipts())
            .1
            .get(&file.name)
            .copied()
            .or_else(committed)
    }
}
