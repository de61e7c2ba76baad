//! `permit`: asking the Captain for one exact change to locked files, and showing that change.

use std::path::PathBuf;

use loom_format::artifact::outgoing::OutgoingFile;
use loom_format::artifact::permit::{Permit, State};
use loom_format::text::{clip, tidy};
use loom_format::{Code, Digest, Mode, Result, path};
use loom_judge::code::check::{Change, Objects};
use loom_judge::code::governors;
use loom_judge::proposal;

use super::check::Range;
use super::{Place, Rulebook};
use crate::agent::{self, Posted};
use crate::documents::{self, Loaded};
use crate::session::WriteSession;
use crate::{Root, refuse};

/// The Captain's answer carries them in its frontmatter.
const MOST_FILES: usize = 50;

/// The staged changes to these paths that need a permit, and the other locked files whose changes do.
fn needed(
    root: &Root,
    place: &Place,
    paths: &[String],
    since: Option<&str>,
) -> Result<(Vec<Change>, Vec<String>)> {
    let (range, repository) = (Range { since, is_staged: true }, place.git()?);
    let base = range.base(repository)?;
    let rulebook = Rulebook::read(root, Some((repository, &base)))?;
    let ledger = rulebook.about(&|_| true, &|_| true)?;
    let mut locks = governors(&ledger, root.config.zone, |_| true);
    locks.retain(|it| it.locks());
    let is_named = |it: &str| paths.iter().any(|named| path::is_within(it, named));
    let is_locked = |it: &str| place.is_code(it) && locks.iter().any(|lock| lock.globs.cover(it));
    let compared = range.compare(repository, &base, &|it| is_named(it) || is_locked(it))?;
    if let Some(idle) = paths
        .iter()
        .find(|named| !compared.changes.iter().any(|it| path::is_within(&it.path, named)))
    {
        let help = "`git add` it first, or name its new content with --from FILE; for a change that is committed already, add --since REV";
        return refuse(format!("no change to {idle} is staged"), help);
    }
    let (inputs, mut lacking) = (compared.inputs(root, &ledger, &locks), Vec::new());
    for change in compared.changes.iter().filter(|it| is_locked(&it.key())) {
        lacking.extend(inputs.lacks_permit(change)?.then(|| change.clone()));
    }
    let (named, others): (Vec<_>, Vec<_>) = lacking.into_iter().partition(|it| is_named(&it.path));
    match named.len() {
        0 if compared.changes.iter().any(|it| is_named(&it.path) && is_locked(&it.key())) => {
            refuse("this change is permitted already", "commit it")
        }
        0 => refuse(
            format!("no keystone locks {}", clip(&paths.join(", "), 200)),
            "it needs no permit; `loom context PATH` shows what governs it",
        ),
        1..=MOST_FILES => Ok((named, others.into_iter().map(|it| it.path).collect())),
        many => refuse(
            format!("{many} locked files are changed, and a permit covers at most {MOST_FILES}"),
            "ask for them folder by folder",
        ),
    }
}

pub fn permit(
    root: &Root,
    author: Code,
    given: &[PathBuf],
    reason: &str,
    since: Option<&str>,
    draft: Option<&std::path::Path>,
) -> Result<Posted> {
    agent::check_author(&root.config, author)?;
    if author == Code::CAPTAIN {
        return refuse("a permit is asked for by an agent", "ask with --as CODE, and then seal it");
    }
    let mut place = Place::of(root);
    let is_path = place.locate(reason.as_ref()).is_some_and(|it| place.top.join(it).is_file());
    if reason.trim().is_empty() || given.is_empty() || is_path {
        return refuse(
            "a permit needs the paths and a reason",
            "name the files, and then say why they must change",
        );
    }
    let paths = given.iter().map(|it| place.require(it)).collect::<Result<Vec<_>>>()?;
    let _scratch = match (draft, &paths[..]) {
        (None, _) => None,
        (Some(draft), [only]) => {
            let (staged, folder) =
                place.git()?.with_draft_staged(only, &std::path::absolute(draft)?)?;
            place.repository = Some(staged);
            Some(folder)
        }
        _ => return refuse("a draft is the new content of one file", "name only that file"),
    };
    let ((changes, others), repository) = (needed(root, &place, &paths, since)?, place.git()?);
    let mut permits = Vec::new();
    for Change { path, old, new } in &changes {
        let [from, to] = [repository.state(old.as_ref())?, repository.state(new.as_ref())?];
        for (version, state) in [(old, &from), (new, &to)] {
            if let Some(version) = version
                .as_ref()
                .filter(|_| State::of(state).document(path, documents::MOST_BYTES).is_some())
            {
                Loaded::new(path, repository.bytes(version)?).keep(root)?;
            }
        }
        permits.push(Permit { path: path.clone(), from, to });
    }
    let topic =
        format!("permit-{}", &Digest::of(&serde_json::json!([author, permits]).to_string())[..10]);
    let names = Vec::from_iter(changes.iter().map(|it| &*it.path)).join(", ");
    let sentence =
        format!("{author} may change {}: {}", clip(&names, 300), clip(&tidy(reason), 600));
    let folder = agent::folder_of(root, &loom_format::sorted([author, Code::CAPTAIN]));
    let mut session = WriteSession::open(root.clone())?;
    let earlier = session.ask(|judgement| {
        let same = judgement
            .files
            .within(&folder)
            .into_iter()
            .filter(|&it| judgement.files.name(it).contains(&topic));
        Ok(proposal::open_among(judgement, same).pop().map(|it| judgement[it.0].path.to_string()))
    })?;
    let outgoing = OutgoingFile::new(&[author], "PERMIT", &topic, session.time, &[])
        .list("to", &[Code::CAPTAIN])
        .key("topic", Some(&topic))
        .key("agreement", Some(&sentence))
        .key("mode", Some(Mode::DirectionChange.as_str()))
        .value("permits", &permits)
        .body(if sentence.ends_with('…') { reason } else { "" });
    let repeated = earlier.is_some();
    let path = earlier.map_or_else(|| session.post(&folder, &outgoing), Ok)?;
    let id = session.ask(|it| {
        Ok(proposal::open_among(it, it.files.at(&path))
            .pop()
            .map(|(id, round)| proposal::draft(it, id, &round).id))
    })?;
    let warning = || {
        format!(
            "this does not cover {}, which is locked and changed too",
            clip(&others.join(", "), 300)
        )
    };
    let warnings = Vec::from_iter((!others.is_empty()).then(warning));
    Ok(Posted { repeated, id, warnings, ..session.posted(path, None)? })
}

/// The change as a diff. It is made from the contents whose hashes the seal covers.
pub(crate) fn account(root: &Root, permit: &Permit) -> String {
    let (path, sides) = (&permit.path, [State::of(&permit.from), State::of(&permit.to)]);
    let kind = |it: &State<'_>| match it.mode {
        "100644" => "a file",
        "100755" => "an executable file",
        "120000" => "a link",
        "160000" => "a submodule",
        _ => State::ABSENT,
    };
    let content = |it: &State<'_>| match it.document(path, documents::MOST_BYTES) {
        Some(document) => {
            documents::bytes(root, &document).map_err(|cause| format!("its copy {cause}"))
        }
        None if it.mode == State::ABSENT => Ok(Vec::new()),
        None => Err("it is a submodule, or larger than 16 MiB".to_owned()),
    };
    let title = match sides.each_ref().map(kind) {
        [State::ABSENT, new] => format!("{path} is added, as {new}"),
        [_, State::ABSENT] => format!("{path} is deleted"),
        [old, new] if old != new => format!("{path} was {old} and becomes {new}"),
        _ => format!("{path} changes"),
    };
    let unshown = |cause: &str| {
        format!("{title}. There is no diff, since {cause}:\nfrom {}\nto {}", permit.from, permit.to)
    };
    let (old, new) = match sides.each_ref().map(content) {
        [Ok(old), Ok(new)] if old == new => return format!("{title}."),
        [Ok(old), Ok(new)] => (old, new),
        [Err(cause), _] | [_, Err(cause)] => return unshown(&cause),
    };
    if [&old, &new].into_iter().all(|it| it.is_empty() || loom_judge::code::check::is_binary(it)) {
        return unshown("it is not text");
    }
    let form = |bytes: &[u8]| (bytes.contains(&b'\r'), str::from_utf8(bytes).is_ok());
    let diff = documents::diff(
        &loom_format::text::decode_lossy(&old),
        &loom_format::text::decode_lossy(&new),
    );
    let is_resaved =
        diff.is_empty() || (!old.is_empty() && !new.is_empty() && form(&old) != form(&new));
    format!(
        "{title}{}:\n{diff}",
        if is_resaved { ", with other line ends or another encoding" } else { "" }
    )
}
