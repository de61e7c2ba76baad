//! `context`: what is in force for some files.

use std::path::PathBuf;

use loom_format::Result;
use loom_judge::code::{Globs, governors};
use loom_views::context::Context;

use super::{Place, Rulebook, claims};
use crate::Root;

/// A folder stands for the files in it and those that could be added, and so does a glob.
pub fn context(root: &Root, given: &[PathBuf], is_all: bool) -> Result<Context> {
    let (place, mut files, mut folders) = (Place::of(root), Vec::new(), Vec::new());
    for given in given {
        let (path, text) = (place.require(given)?, given.to_string_lossy());
        let found = place.top.join(&path).metadata();
        if found.as_ref().is_ok_and(|it| it.is_dir()) || text.ends_with('/') {
            folders.push(Globs::of_folder(&path));
            files.push(format!("{path}/"));
        } else if found.is_err() && text.contains('*') {
            folders.extend(Globs::parse(&[place.glob(&text)]));
        } else {
            // An edit through a link changes the file behind it.
            files
                .extend(place.top.join(&path).canonicalize().ok().and_then(|it| place.locate(&it)));
            files.push(path);
        }
    }
    if !folders.is_empty() {
        files.extend(
            place
                .files()
                .into_iter()
                .map(|it| it.0)
                .filter(|path| folders.iter().any(|it| it.cover(path))),
        );
    }
    files.retain(|it| place.is_code(it));
    let concerns = |globs: &Globs| {
        files.iter().any(|it| globs.cover(it))
            || folders.iter().any(|it| globs.at_top().overlap(it))
    };
    let ledger = Rulebook::read(root, None)?.about(&concerns, &|_| false)?;
    let mut claims = claims::read(root);
    claims.retain(|it| it.is_live() && concerns(&it.globs));
    Ok(Context::of(&governors(&ledger, root.config.zone, concerns), &claims, is_all))
}

/// What governs the files that an agent has just claimed.
pub fn of_claim(root: &Root, claim: &loom_judge::code::claims::Claim) -> Result<Context> {
    let mut files = Vec::from_iter(Place::of(root).files().into_iter().map(|it| it.0));
    files.retain(|it| claim.globs.cover(it));
    // A bare name such as `api/` could turn up in any folder, so there it counts only if it has.
    let concerns = |globs: &Globs| {
        globs.at_top().overlap(&claim.globs) || files.iter().any(|it| globs.cover(it))
    };
    let ledger = Rulebook::read(root, None)?.about(&concerns, &|_| false)?;
    Ok(Context::of(&governors(&ledger, root.config.zone, concerns), &[], false))
}
