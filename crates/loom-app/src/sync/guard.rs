//! What may not enter the branch, from either side: a lost line of the record, an edited sound file, a
//! deletion that breaks a thread, and a loosening that the Captain has not signed.
//!
//! Such a change is left out and the rest goes on, so the merge that follows mends the branch.

use std::collections::BTreeMap;

use loom_format::trust::charter::{self, Charter};
use loom_format::{Finding, Result, Rule, Stamp, path};
use loom_judge::config;
use loom_judge::guards::merge::{self as rules, LineFile, is_carried, is_derived};

use super::Refusal;
use crate::Root;
use crate::staged::{in_open_threads, review_root, spoiled_documents};
use crate::store::git::{Entry, Listing, Repository};
use crate::store::record::{Branch, Change, Delta};
use crate::store::snapshot;

/// More paths than this do not fit on a command line, and git's whole log is read instead.
const MOST_PATHS: usize = 200;

pub(super) struct Guard<'a> {
    pub root: &'a Root,
    pub git: &'a Branch,
    pub repository: &'a Repository,
}

/// Where some changes come from.
pub(super) struct Side<'a> {
    pub base: &'a str,
    /// The last commit that they have been through.
    pub tip: &'a str,
    pub is_incoming: bool,
}

/// Paths that were refused, with why.
type Refused = Vec<(String, String)>;

fn entry(blob: &Option<String>) -> Option<Entry> {
    blob.clone().map(|blob| Entry { blob, is_link: false })
}

fn set(listing: &mut Listing, path: &str, blob: &Option<String>) {
    match entry(blob) {
        Some(entry) => listing.insert(path.to_owned(), entry),
        None => listing.remove(path),
    };
}

fn is_guarded(path: &str) -> bool {
    is_carried(path) && !is_derived(path) && Stamp::parse(path::name(path)).is_ok()
}

impl Guard<'_> {
    pub(super) fn bytes(&self, blob: Option<&String>) -> Result<Vec<u8>> {
        snapshot::bytes(self.repository, entry(&blob.cloned()).as_ref(), u64::MAX)
    }

    fn listing(&self, base: &str, delta: &Delta) -> Result<Listing> {
        let mut listing = self.repository.listing(base)?;
        delta.iter().for_each(|(path, it)| set(&mut listing, path, &it.new));
        Ok(listing)
    }

    /// The errors that these changes bring, as the commit hook would find them.
    fn errors(
        &self,
        before: Listing,
        changes: &BTreeMap<String, Option<String>>,
    ) -> Result<Vec<Finding>> {
        let changes = changes.iter().map(|(path, blob)| (path.clone(), entry(blob))).collect();
        let signers = self.root.signers.as_deref();
        let review = review_root(self.repository, String::new(), before, &changes, &[], signers)?;
        Ok(review.findings.into_iter().filter(Finding::is_error).collect())
    }

    /// The changes that may go on, and what was kept out.
    pub(super) fn check(&self, side: &Side, mut delta: Delta) -> Result<(Delta, Vec<Refusal>)> {
        let range = format!("{}..{}", side.base, side.tip);
        let history =
            if side.base == side.tip { Vec::new() } else { self.git.history(&range, &[])? };
        let mut refusals = Vec::new();
        let has_refused = std::cell::Cell::new(false);
        let mut note = |refused: Refused, own_help: &'static str| {
            has_refused.set(has_refused.get() || !refused.is_empty());
            let help = if side.is_incoming {
                "the branch is mended; `git log loom` shows whose commit it was"
            } else {
                own_help
            };
            let is_incoming = side.is_incoming;
            refusals.extend(refused.into_iter().map(|(path, reason)| Refusal {
                path,
                is_incoming,
                reason,
                help,
            }));
        };
        let going =
            Vec::from_iter(delta.iter().filter(|it| it.1.new.is_none()).map(|it| it.0.clone()));
        // A link is no file, and no pruning makes one.
        has_refused.set(history.iter().any(|it| it.1 == Change::default()));
        let is_stray = |path: &String, it: &mut Change| {
            side.is_incoming && !self.has_room_for(path, it, &going)
        };
        let strays =
            delta.extract_if(.., is_stray).map(|it| (it.0, "it is no file of a record".into()));
        note(strays.collect(), "");
        note(self.keep_lines(&range, &history, side, &mut delta)?, "it has been put back");
        note(
            self.keep_settings(side.base, &mut delta)?,
            "it is sent once it is mended, or the Captain has sealed it",
        );
        let help = "restore it with `git restore --source=HEAD` in the root, and say the new thing in a new file";
        note(self.keep_sound_files(side, &history, &mut delta)?, help);
        note(
            self.keep_documents(side, &history, &mut delta)?,
            "restore it with `git restore --source=HEAD` in the root",
        );
        // A file may have come and gone between two syncs.
        let mut passing =
            BTreeMap::from_iter(history.into_iter().filter_map(|(path, it)| Some((path, it.new?))));
        passing.retain(|path, _| is_guarded(path) && !delta.contains_key(path));
        let is_harmful = has_refused.get();
        note(self.keep_files(side, passing, is_harmful, &mut delta)?, "it has been put back");
        delta.retain(|_, it| it.old != it.new);
        Ok((delta, refusals))
    }

    /// Whether an incoming change can be written here. git's own files are set when the record is made.
    /// `going` are the paths that come with it and are deleted, sorted.
    fn has_room_for(&self, path: &str, change: &Change, going: &[String]) -> bool {
        let is_blocked = |folder: &str| {
            self.root.at(folder).symlink_metadata().is_ok_and(|it| !it.is_dir())
                && going.binary_search_by(|it| it.as_str().cmp(folder)).is_err()
        };
        let is_first_of_its_kind = change.old.is_none() && is_derived(path) && !path.contains('/');
        is_first_of_its_kind
            || is_carried(path)
                && (change.new.is_none()
                    || !self.root.at(path).is_dir()
                        && !path.match_indices('/').any(|it| is_blocked(&path[..it.0])))
    }

    fn keep_lines(
        &self,
        range: &str,
        history: &[(String, Change)],
        side: &Side,
        delta: &mut Delta,
    ) -> Result<Refused> {
        let kinds = [LineFile::Rows, LineFile::Stops, LineFile::Receipts, LineFile::Charter];
        let mut refused = Refused::new();
        for (path, kind) in self.root.line_files().into_iter().zip(kinds) {
            let versions =
                Vec::from_iter(history.iter().filter(|it| it.0 == path).map(|it| &it.1.new));
            let change = match delta.get(&path) {
                Some(change) => change.clone(),
                None if versions.is_empty() => continue,
                None => {
                    let blob = self.git.resolve(&format!("{}:{path}", side.base))?;
                    Change { old: blob.clone(), new: blob }
                }
            };
            let (mut old, new) =
                (self.bytes(change.old.as_ref())?, self.bytes(change.new.as_ref())?);
            if versions.iter().any(|it| **it != change.new) {
                old.extend(format!("\n{}", self.git.added_lines(range, &path)?).bytes());
            }
            match rules::mended(kind, &self.root.config, &old, &new) {
                Some((text, reason)) => {
                    delta.insert(
                        path.clone(),
                        Change { new: Some(self.git.store(text.as_bytes())?), ..change },
                    );
                    refused.push((path, reason));
                }
                // Even an empty one says something.
                None if change.new.is_none() => {
                    delta.insert(path, Change { new: change.old.clone(), ..change });
                }
                None => {}
            }
        }
        Ok(refused)
    }

    /// A document has the one version whose hash names it.
    fn keep_documents(
        &self,
        side: &Side,
        history: &[(String, Change)],
        delta: &mut Delta,
    ) -> Result<Refused> {
        let (config, mut refused) = (&self.root.config, Refused::new());
        let is_document = |it: &&String| config.document_at(it).is_some();
        for path in loom_format::sorted(
            history.iter().map(|it| &it.0).chain(delta.keys()).filter(is_document).cloned(),
        ) {
            let change = match delta.get(&path) {
                Some(change) => change.clone(),
                None => self
                    .git
                    .resolve(&format!("{}:{path}", side.base))
                    .map(|it| Change { old: it.clone(), new: it })?,
            };
            let earlier = history.iter().filter(|it| it.0 == path).map(|it| &it.1.new);
            let mut sound = None;
            for blob in
                [&change.new, &change.old].into_iter().chain(earlier).filter(|it| it.is_some())
            {
                let alone = [(path.clone(), entry(blob))].into();
                if sound.is_none()
                    && spoiled_documents(self.repository, config, &Listing::new(), &alone)?
                        .is_empty()
                {
                    sound.clone_from(blob);
                }
            }
            if sound != change.new {
                delta.insert(path.clone(), Change { new: sound, ..change });
                refused.push((path, "a document may not be edited or deleted".into()));
            }
        }
        Ok(refused)
    }

    fn keep_settings(&self, base: &str, delta: &mut Delta) -> Result<Refused> {
        let is_setting = |path: &str| {
            [config::FILE_NAME, config::ADOPTED_FILE_NAME].contains(&path)
                || self.root.config.allowed_signers.as_deref() == Some(path)
        };
        if !delta.keys().any(|it| is_setting(it)) {
            return Ok(Vec::new());
        }
        let loosenings = |delta: &Delta| {
            let listing = self.listing(base, delta)?;
            let config =
                snapshot::config_of(self.repository, &listing, &listing, &self.root.folder, None)?;
            Ok(config.amendment.map(|it| it.changes.clone()).unwrap_or_default())
        };
        let mut without = delta.clone();
        let settings =
            Vec::from_iter(without.extract_if(.., |path, _| is_setting(path)).map(|it| it.0));
        let before: Vec<String> = loosenings(&without).unwrap_or_default();
        let reason = match loosenings(delta) {
            Err(loom_format::Error { message, .. }) => message,
            Ok(mut after) => {
                after.retain(|it| !before.contains(it));
                if after.is_empty() {
                    return Ok(Vec::new());
                }
                format!("the Captain has not signed this: {}", after.join("; "))
            }
        };
        *delta = without;
        Ok(settings.into_iter().map(|path| (path, reason.clone())).collect())
    }

    /// A stamped file has the last version that its history reaches by allowed edits alone. That is the
    /// same in every clone, whichever versions it has seen.
    fn keep_sound_files(
        &self,
        side: &Side,
        history: &[(String, Change)],
        delta: &mut Delta,
    ) -> Result<Refused> {
        let steps = || history.iter().map(|it| (&it.0, &it.1)).chain(&*delta);
        let is_edited = |(path, it): &(&String, &Change)| {
            let now = delta.get(*path).and_then(|it| it.new.as_ref());
            is_guarded(path)
                && now.is_some_and(|now| {
                    [&it.old, &it.new].into_iter().flatten().any(|blob| blob != now)
                })
        };
        let edited = loom_format::sorted(steps().filter(is_edited).map(|it| it.0.clone()));
        if edited.is_empty() {
            return Ok(Vec::new());
        }
        let named = Vec::from_iter(
            edited.iter().map(String::as_str).filter(|_| edited.len() <= MOST_PATHS),
        );
        let mut versions = BTreeMap::from_iter(edited.iter().map(|it| (it.clone(), Vec::new())));
        for (path, change) in self.git.history(side.tip, &named)? {
            versions
                .entry(path)
                .and_modify(|it| it.extend(change.old.into_iter().chain(change.new)));
        }
        let mut listing = self.listing(side.base, delta)?;
        for (path, blobs) in &mut versions {
            let mut seen = foldhash::HashSet::default();
            blobs.extend(delta[path].old.clone());
            blobs.retain(|it| seen.insert(it.clone()));
            blobs.extend(delta[path].new.clone());
            blobs.dedup();
            set(&mut listing, path, &blobs.first().cloned());
        }
        for step in 1..versions.values().map(Vec::len).max().unwrap_or_default() {
            let next = versions
                .iter()
                .filter_map(|(path, blobs)| Some((path.clone(), Some(blobs.get(step)?.clone()))));
            let mut next = BTreeMap::from_iter(next);
            for error in self.errors(listing.clone(), &next)? {
                if matches!(error.rule, Rule::Immutable | Rule::Vault) {
                    next.remove(&*error.path);
                }
            }
            next.iter().for_each(|(path, blob)| set(&mut listing, path, blob));
        }
        let mut refused = Refused::new();
        for (path, change) in delta.iter_mut().filter(|it| versions.contains_key(it.0)) {
            let allowed = listing.get(path).map(|it| it.blob.clone());
            if std::mem::replace(&mut change.new, allowed.clone()) != allowed {
                refused.push((path.clone(), "a sound stamped file may not be edited".into()));
            }
        }
        Ok(refused)
    }

    /// One side may have pruned a thread that the other has answered.
    pub(super) fn keep_what_is_needed(&self, base: &str, merged: &mut Delta) -> Result<()> {
        self.keep_files(
            &Side { base, tip: base, is_incoming: true },
            BTreeMap::new(),
            false,
            merged,
        )?;
        merged.retain(|_, it| it.old != it.new);
        Ok(())
    }

    /// Puts back the deleted files that the commit hook would not let go. `passing` has those that may
    /// be neither in the base nor in the result. Changes that harm the record in other ways are no
    /// pruning, and then the open threads come back too.
    fn keep_files(
        &self,
        side: &Side,
        passing: BTreeMap<String, String>,
        is_harmful: bool,
        delta: &mut Delta,
    ) -> Result<Refused> {
        let added = delta.iter().filter(|it| it.1.old.is_none());
        let added =
            Vec::from_iter(added.filter_map(|(path, it)| Some((path.clone(), it.new.clone()?))));
        let copies =
            foldhash::HashSet::from_iter(added.iter().map(|it| (path::name(&it.0), &it.1)));
        let deleted = delta.iter().filter(|it| it.1.new.is_none() && !is_derived(it.0));
        let mut gone = passing.clone();
        gone.extend(deleted.filter_map(|(path, it)| Some((path.clone(), it.old.clone()?))));
        gone.retain(|path, blob| !copies.contains(&(path::name(path), blob)));
        if gone.is_empty() {
            return Ok(Vec::new());
        }
        let mut listing = self.listing(side.base, delta)?;
        gone.retain(|path, _| !listing.contains_key(path));
        let stays =
            |path: &str, other: &str| passing.contains_key(path) || delta.contains_key(other);
        self.forget_undone_moves(side.tip, &listing, stays, &mut gone)?;
        let names = foldhash::HashSet::from_iter(gone.keys().map(|it| path::name(it)));
        let moved = Vec::from_iter(
            added.iter().filter(|it| is_guarded(&it.0) && names.contains(path::name(&it.0))),
        );
        let mut changes = BTreeMap::new();
        for (path, blob) in &gone {
            set(&mut listing, path, &Some(blob.clone()));
            changes.insert(path.clone(), None);
        }
        for (path, blob) in &moved {
            listing.remove(path);
            changes.insert(path.clone(), Some(blob.clone()));
        }
        let paths = Vec::from_iter(gone.keys().map(String::as_str));
        let open = is_harmful
            .then(|| in_open_threads(self.repository, self.root, listing.clone(), &paths));
        let open = foldhash::HashSet::from_iter(open.transpose()?.into_iter().flatten());
        let (errors, mut refused) = (self.errors(listing, &changes)?, Refused::new());
        let of_thread =
            errors.iter().find(|it| it.rule != Rule::Immutable && !changes.contains_key(&*it.path));
        for (path, blob) in &gone {
            let is_its_own = |it: &&Finding| {
                it.rule == Rule::Immutable && path::name(&it.path) == path::name(path)
            };
            let own = errors.iter().find(is_its_own);
            let needed = of_thread.map(|it| format!("{} needs its thread", path::name(&it.path)));
            let is_moved = || moved.iter().any(|it| path::name(&it.0) == path::name(path));
            let is_open =
                (open.contains(path) && !is_moved()).then(|| "its thread is still open".to_owned());
            let Some(reason) = own.map(|it| it.message.clone()).or(needed).or(is_open) else {
                continue;
            };
            delta.entry(path.clone()).or_default().new = Some(blob.clone());
            if let Some(edited) = own.filter(|it| *it.path != **path) {
                delta.remove(&*edited.path);
            }
            refused.push((path.clone(), reason));
        }
        Ok(refused)
    }

    /// A file that was moved and edited may give way to its namesake from earlier in the history.
    /// `can_replace` is asked with the path that is gone and the namesake's.
    fn forget_undone_moves(
        &self,
        tip: &str,
        listing: &Listing,
        can_replace: impl Fn(&str, &str) -> bool,
        gone: &mut BTreeMap<String, String>,
    ) -> Result<()> {
        let by_name = foldhash::HashMap::from_iter(gone.iter().map(|it| (path::name(it.0), it)));
        let pairs = listing.iter().filter_map(|(other, entry)| {
            let (path, blob) = *by_name.get(path::name(other))?;
            can_replace(path, other).then(|| (path.clone(), blob.clone(), other, &entry.blob))
        });
        let pairs = Vec::from_iter(pairs);
        if pairs.is_empty() {
            return Ok(());
        }
        let named = pairs.iter().flat_map(|it| [&*it.0, &**it.2]);
        let named = Vec::from_iter(named.filter(|_| pairs.len() * 2 <= MOST_PATHS));
        let mut first_seen = foldhash::HashMap::default();
        for (place, (_, change)) in self.git.history(tip, &named)?.into_iter().enumerate() {
            first_seen.entry(change.new.unwrap_or_default()).or_insert(place);
        }
        let place = |blob: &String| first_seen.get(blob).copied().unwrap_or(usize::MAX);
        for (path, blob, _, namesake) in &pairs {
            if place(namesake) <= place(blob) {
                gone.remove(path);
            }
        }
        Ok(())
    }

    /// Whether a commit has a charter, and this root has another.
    pub(super) fn has_other_charter(&self, commit: &str) -> Result<bool> {
        let blob = self.git.resolve(&format!("{commit}:{}", charter::FILE_NAME))?;
        let (known, found) = (self.root.config.charter.text(), self.bytes(blob.as_ref())?);
        Ok(!found.is_empty() && Charter::read(known.as_bytes(), &found).mismatch.is_some())
    }
}
