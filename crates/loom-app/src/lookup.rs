//! What a person means by an id, the start of one, or a file name.

use std::path::Path;

use loom_format::artifact::stamp::split_extension;
use loom_format::text::nfc;
use loom_format::{Error, KeystoneId, Ledger, Result, Role, notice_id, path, sorted};
use loom_judge::{FileId, Judgement, Target, proposal, tasks};

use crate::{Root, refuse};

/// Whether `text` is this id, or the start of it or of its hex part.
pub(crate) fn abbreviates(text: &str, id: &str) -> bool {
    let hex = id.rsplit('-').next().unwrap_or(id);
    let is_past_digits = text.len() > id.len() - hex.len();
    text == id
        || (!text.is_empty() && hex.starts_with(&text.to_lowercase()))
        || (is_past_digits && id.starts_with(text))
}

fn single<T>(text: &str, mut found: Vec<T>, label: impl Fn(&T) -> String) -> Result<Option<T>> {
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let mut labels: Vec<String> = found.iter().map(label).collect();
    labels.sort();
    labels.truncate(8);
    let message = format!("`{text}` is ambiguous: it could mean {} things", found.len());
    refuse(message, format!("write one of: {}", labels.join(", ")))
}

pub(super) fn pick_id(text: &str, mut ids: Vec<KeystoneId>) -> Result<Option<KeystoneId>> {
    if ids.iter().any(|id| *id == text) {
        return Ok(Some(text.into()));
    }
    ids.retain(|id| abbreviates(text, id));
    single(text, sorted(ids), ToString::to_string)
}

fn ids_in(ledger: &Ledger) -> impl Iterator<Item = KeystoneId> {
    ledger.all().map(|place| ledger[place].id.clone())
}

/// The ids of the rows that `text` names, by id or by their joint's file name.
pub fn rows(ledger: &Ledger, text: &str) -> Result<Vec<KeystoneId>> {
    let name = nfc(path::name(text));
    let names = [name.to_string(), format!("{name}.md")];
    let of_joint = names.iter().flat_map(|name| ledger.of_joint(name));
    let ids: Vec<KeystoneId> = of_joint.map(|place| ledger[place].id.clone()).collect();
    if !ids.is_empty() {
        return Ok(ids);
    }
    let text = notice_id(&name).unwrap_or_else(|| text.into());
    Ok(pick_id(&text, ids_in(ledger).collect())?.into_iter().collect())
}

/// What `text` names.
pub enum Named {
    Id(KeystoneId),
    File(FileId),
}

pub fn find(root: &Root, judgement: &Judgement<'_>, text: &str) -> Result<Named> {
    let files = judgement.files;
    if let Some(id) = root.locate(Path::new(text)).and_then(|path| files.at(&path)) {
        return Ok(Named::File(id));
    }
    let name = nfc(path::name(text));
    let is_it = |&id: &FileId| files[id].name == name || split_extension(&files[id].name).0 == name;
    let mut found = files.sorted(files.like(&name).iter().copied().filter(is_it));
    if found.iter().all(|&id| files[id].role == Role::Signal) {
        found.truncate(1);
    } else if found.iter().any(|&id| files[id].role != Role::Attachment) {
        found.retain(|&id| files[id].role != Role::Attachment);
    }
    if let Some(id) = single(text, found, |&id| files[id].path.to_string())? {
        return Ok(Named::File(id));
    }
    let drafts =
        judgement.judged().into_iter().filter_map(|joint| Some(judgement.draft(joint)?.id.clone()));
    let noticed = files.in_role(Role::Notice).filter_map(|id| notice_id(&files.name(id)));
    let tasks = tasks::drafted(judgement).into_iter().map(|(_, draft)| draft.id.clone());
    let ids = ids_in(&judgement.ledger).chain(drafts).chain(noticed).chain(tasks);
    let ids = ids.chain(judgement.ledger.stops().filter_map(|it| it.keystone.clone())).collect();
    let id = match pick_id(&notice_id(&name).unwrap_or_else(|| text.into()), ids)? {
        Some(id) => Some(id),
        None => single(text, rows(&judgement.ledger, text)?, ToString::to_string)?,
    };
    let stalled = || {
        let open = proposal::open_among(judgement, files.all()).into_iter();
        let mut named = open
            .filter(|(id, round)| abbreviates(text, &proposal::draft(judgement, *id, round).id));
        named.next().filter(|_| named.next().is_none()).map(|it| Named::File(it.0))
    };
    id.map(Named::Id).or_else(stalled).ok_or_else(|| {
        let help = match judgement.suggestion(&name, None) {
            Some(near) => format!("did you mean {near}?"),
            None => "`loom inbox`, `loom open` and `loom query` list ids and files".to_owned(),
        };
        Error::refused(format!("no keystone, notice or file is called `{text}`"), help)
    })
}

/// The node of a thread that `text` names.
pub fn node(root: &Root, judgement: &Judgement<'_>, text: &str) -> Result<Target> {
    match find(root, judgement, text)? {
        Named::File(id) if judgement[id].role == Role::Notice => {
            Ok(judgement.subject(Target::File(id)))
        }
        Named::File(id) => Ok(Target::File(id)),
        Named::Id(id) => judgement
            .by_id(&id)
            .or_else(|| judgement.source_of(judgement.row_or_draft(&id)?).map(Target::File))
            .ok_or_else(|| {
                let message = format!("neither the ledger nor a file has the keystone behind {id}");
                Error::refused(message, format!("`loom replay {id}` tells what is known of it"))
            }),
    }
}
