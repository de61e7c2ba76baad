//! `prune`: removing the threads that are settled, read, and told in full by their receipts.

use foldhash::{HashMap, HashSet};
use loom_format::receipt::ReceiptFile;
use loom_format::{Code, KeystoneId, Result, Role, RootPath, path};
use loom_judge::{FileId, Judgement, round, story};
use loom_views::mail::Reader;
use loom_views::prunable;
use serde::Serialize;

use crate::session::WriteSession;
use crate::store::marks;
use crate::store::record::Record;
use crate::{Loom, Root, receipts, sync};

#[derive(Serialize)]
pub struct Thread {
    pub topic: String,
    /// Its files, each before those that it cites.
    pub files: Vec<RootPath>,
}

pub fn prune(root: &Root, is_dry: bool) -> Result<Vec<Thread>> {
    if is_dry {
        return threads(root, &Loom::read(root.clone()).judge()?);
    }
    // The branch's history then still has every file.
    if let Some(record) = Record::at(&root.folder) {
        sync::commit(&record)?;
    }
    let mut session = WriteSession::open_settled(root.clone())?;
    let threads = threads(root, &session.judge()?)?;
    threads.iter().flat_map(|it| &it.files).try_for_each(|it| root.remove(it))?;
    Ok(threads)
}

/// What `replay` says of a file, apart from what the file itself says.
fn gist(file: &ReceiptFile) -> (String, bool, bool) {
    (path::name(&file.path).to_owned(), file.withdrawn, file.standing)
}

fn threads(root: &Root, judgement: &Judgement<'_>) -> Result<Vec<Thread>> {
    let mut told = HashMap::<KeystoneId, HashSet<_>>::default();
    for receipt in receipts::read(root, |_| true)? {
        let files = receipt.loom.files.iter().map(gist);
        receipt
            .loom
            .keystone
            .into_iter()
            .for_each(|id| told.entry(id).or_default().extend(files.clone()));
    }
    let edited = HashSet::from_iter(crate::verify::edited_files(root, judgement.files)?);
    let mut marks = HashMap::<Code, _>::default();
    let mut is_unread = |id: FileId| {
        round::recipients(judgement, id).into_iter().filter(|it| !it.is_reserved()).any(|agent| {
            let marks = marks.entry(agent).or_insert_with(|| marks::of(root, agent));
            Reader { judgement, agent, marks, now: root.now() }.unread_file(id).is_some()
        })
    };
    let is_told = |id: FileId| {
        judgement.rows_of(id).map(|at| &judgement.ledger[at]).all(|row| {
            let files = story::receipt_files(judgement, row);
            told.get(&row.id).is_some_and(|known| files.iter().all(|it| known.contains(&gist(it))))
        })
    };
    let mut found = Vec::new();
    let mut settled = prunable::settled(judgement);
    // An attachment may be listed by another thread too.
    let going = HashSet::from_iter(settled.iter().flatten().copied());
    let staying = Vec::from_iter(judgement.files.unordered().filter(|it| !going.contains(it)));
    let attached = HashSet::from_iter(story::attachments(judgement, &staying));
    settled.retain(|thread| {
        thread.iter().all(|id| !attached.contains(id) && !edited.contains(&judgement[*id].path))
    });
    for mut thread in settled {
        if thread.iter().all(|&id| is_told(id) && !is_unread(id)) {
            thread.retain(|&id| !prunable::stays(judgement, id));
            let files = leaves_first(judgement, &thread);
            let first = files.iter().rfind(|&&id| judgement[id].role != Role::Attachment);
            let topic = first.map(|&id| judgement[id].topic()).unwrap_or_default();
            found.push(Thread {
                topic,
                files: files.iter().map(|&id| judgement[id].path.clone()).collect(),
            });
        }
    }
    let of_claim = |files: Vec<FileId>| Thread {
        topic: "a claim".into(),
        files: files.iter().map(|&id| judgement[id].path.clone()).collect(),
    };
    found.extend(prunable::spent_claims(judgement, root.now()).into_iter().map(of_claim));
    Ok(found)
}

/// In this order, a prune that is cut short leaves no reference broken.
fn leaves_first(judgement: &Judgement<'_>, thread: &[FileId]) -> Vec<FileId> {
    let mut citing = HashMap::from_iter(thread.iter().map(|&id| (id, 0_usize)));
    for parent in thread.iter().flat_map(|&id| judgement.parents(id)) {
        citing.entry(parent).and_modify(|it| *it += 1);
    }
    let (mut order, mut at) =
        (Vec::from_iter(thread.iter().copied().filter(|id| citing[id] == 0)), 0);
    while let Some(&id) = order.get(at) {
        for parent in judgement.parents(id) {
            if let Some(left) = citing.get_mut(&parent) {
                *left -= 1;
                order.extend((*left == 0).then_some(parent));
            }
        }
        at += 1;
    }
    order
}
