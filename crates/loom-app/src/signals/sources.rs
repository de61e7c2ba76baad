//! Reading a signal and the files that it names, and nothing outside the root.

use std::cell::{Cell, RefCell};

use loom_format::{Finding, Rule, TextError, path};
use loom_ipd as ipd;

use super::signal::Signal;
use crate::store::Root;
use crate::store::read::{self, Version};

/// The engine's view of the root, which notes what was asked of it.
pub(crate) struct Sources<'a> {
    root: &'a Root,
    signal: &'a Signal,
    pub(super) asked: RefCell<Vec<(String, Option<Version>)>>,
    pub(super) met_writer: Cell<bool>,
    /// A file of more bytes is noted, and not read.
    pub(super) most_bytes: u64,
    pub(super) met_large: Cell<bool>,
    /// The report that the pass will replace. A pass that read it would never be up to date.
    pub(super) own_report: Option<String>,
}

impl Sources<'_> {
    /// Notes how a file stands before it is read, so that any later change shows.
    pub(super) fn depend_on(&self, path: &str) {
        self.asked.borrow_mut().push((path.to_owned(), Version::at(&self.root.at(path))));
    }

    pub(super) fn read_path(&self, path: &str) -> std::result::Result<Vec<u8>, TextError> {
        let failure = |error: std::io::Error| {
            TextError::new(None, error.to_string(), "make the file readable")
        };
        let (file, metadata) = read::open(&self.root.at(path)).map_err(failure)?;
        ipd::within_limit(metadata.len())?;
        if metadata.len() > self.most_bytes {
            self.met_large.set(true);
            return Ok(Vec::new());
        }
        self.met_writer.set(self.met_writer.get() || read::has_writer(&file) == Some(true));
        read::head(&file, &metadata, ipd::MOST_BYTES).map_err(failure)
    }
}

impl ipd::Files for Sources<'_> {
    fn read(&self, name: &str) -> std::result::Result<Vec<u8>, TextError> {
        let name = name.replace('\\', "/");
        let places =
            [path::folder(&self.signal.paths[0]), ""].map(|folder| path::join(folder, &name));
        if places[0].is_none() || places.iter().flatten().any(|place| path::is_in_lane(place)) {
            let message = "it is outside the root, or in the Captain's lane";
            return Err(TextError::new(None, message, "put the file beside the signal"));
        }
        if self.own_report.is_some() && places.contains(&self.own_report) {
            let message = "it is this signal's own report, which the pass replaces";
            return Err(TextError::new(None, message, "refer to it from a new signal"));
        }
        let mut tried = places.iter().flatten().inspect(|place| self.depend_on(place));
        match tried.find(|place| self.root.has_file(place)) {
            Some(place) => self.read_path(place),
            None => {
                let help = "put it beside the signal, or correct the name";
                Err(TextError::new(None, "there is no such file", help))
            }
        }
    }

    fn beside(&self) -> Vec<String> {
        self.signal.paths[1..].iter().map(|path| path::name(path).to_owned()).collect()
    }
}

impl Signal {
    pub(crate) fn sources<'a>(&'a self, root: &'a Root) -> Sources<'a> {
        let (asked, met_writer, met_large) = Default::default();
        Sources {
            root,
            signal: self,
            asked,
            met_writer,
            met_large,
            most_bytes: ipd::MOST_BYTES,
            own_report: None,
        }
    }

    pub fn findings(&self, root: &Root) -> Vec<Finding> {
        findings_for(root, self.errors(root))
    }

    /// Its errors of form, each with its file.
    pub(crate) fn errors(&self, root: &Root) -> Vec<(String, TextError)> {
        let sources = self.sources(root);
        let of_file = |path: &String| {
            let errors = match sources.read_path(path) {
                Ok(bytes) => ipd::check_form(path::name(path), &bytes),
                Err(error) => Vec::from_iter(error.too_large.then_some(error)),
            };
            Vec::from_iter(errors.into_iter().map(|it| (path.clone(), it)))
        };
        self.paths.iter().flat_map(of_file).collect()
    }
}

pub(crate) fn findings_for(root: &Root, errors: Vec<(String, TextError)>) -> Vec<Finding> {
    let finding = |(path, error): (String, _)| {
        root.config.levels.finding(&path, Rule::Signal.for_text(error))
    };
    errors.into_iter().filter_map(finding).collect()
}
