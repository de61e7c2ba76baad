//! What was read is what is sealed: the inbox, and what has changed in an item since it came there.

use foldhash::HashMap;
use loom_format::receipt::{Intent, ReceiptFile, text_hashes};
use loom_format::text::{clip, tidy};
use loom_format::{Digest, KeystoneId, Part, Result, Role, Row, path, sorted};
use loom_ipd::MOST_BYTES;
use loom_judge::{FileId, Judgement, story};
use loom_views::inbox::{self, Item};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::page::documents;
use crate::store::home::{Home, SHOWN};
use crate::{Root, receipts};

const MOST_QUOTED_CHARS: usize = 400;
const MOST_REASON_CHARS: usize = 2000;

/// The files of an item, with the start of each body under `words`.
#[derive(Serialize, Deserialize)]
struct Shown {
    id: KeystoneId,
    files: Vec<ReceiptFile>,
}

/// Each item as it was when it reached the inbox, and as the Captain was first shown it. Agents can
/// rewrite the first of these, and the second is kept outside the root.
pub(super) struct Baselines {
    routed: HashMap<KeystoneId, Vec<ReceiptFile>>,
    shown: HashMap<KeystoneId, Vec<ReceiptFile>>,
}

fn body_of(root: &Root, path: &str) -> Option<String> {
    documents::body(root, path).map(|it| it.markdown.trim().to_owned()).filter(|it| !it.is_empty())
}

pub(super) fn as_it_is(
    root: &Root,
    judgement: &Judgement<'_>,
    id: FileId,
    role: Part,
) -> ReceiptFile {
    let file = &judgement[id];
    let hashes = root.read(&file.path, MOST_BYTES).map(|bytes| text_hashes(&bytes).map(Some));
    let [sha256, marks_sha256] = hashes.unwrap_or_default();
    let words =
        body_of(root, &file.path).map(|it| clip(&tidy(&it), MOST_QUOTED_CHARS).into_owned());
    let frame = file.header.frame.as_ref().map(|frame| json!(frame));
    ReceiptFile {
        path: file.path.clone(),
        role,
        sha256,
        marks_sha256,
        words,
        frame,
        ..ReceiptFile::default()
    }
}

/// The files that a seal would approve, with their attachments.
pub(super) fn files_of(root: &Root, judgement: &Judgement<'_>, row: &Row) -> Vec<ReceiptFile> {
    let grounds = story::grounds(judgement, row);
    let attached =
        story::attachments(judgement, &grounds).into_iter().map(|id| (id, Part::Attachment));
    let all = grounds.iter().map(|&id| (id, Part::Consent)).chain(attached);
    all.map(|(id, role)| as_it_is(root, judgement, id, role)).collect()
}

/// White space counts in an attachment, which may be code.
fn content(file: &ReceiptFile) -> &Option<Digest> {
    if file.role == Part::Attachment { &file.sha256 } else { &file.marks_sha256 }
}

/// Stands for the item as it is now, so that the Captain can say that its changes have been read.
pub(super) fn hash_of(files: &[ReceiptFile]) -> String {
    Digest::of(&json!(Vec::from_iter(files.iter().map(content))).to_string())[..10].to_owned()
}

fn difference(old: &ReceiptFile, new: &ReceiptFile, has_old_body: bool) -> String {
    let value = |file: &ReceiptFile, key: &str| {
        file.frame.as_ref().and_then(|it| it.get(key)).map_or("nothing".into(), Value::to_string)
    };
    let keys = sorted(
        [old, new]
            .into_iter()
            .flat_map(|it| it.frame.iter().flat_map(Value::as_object))
            .flat_map(|it| it.keys()),
    );
    let changed = keys.into_iter().filter(|key| value(old, key) != value(new, key));
    let mut parts = Vec::from_iter(
        changed.map(|key| format!("`{key}` was {} and is {}", value(old, key), value(new, key))),
    );
    let quoted =
        |file: &ReceiptFile| file.words.as_ref().map_or("nothing".into(), |it| format!("\"{it}\""));
    if has_old_body && old.words != new.words {
        parts.push(format!("it said {} and says {}", quoted(old), quoted(new)));
    } else if parts.is_empty() && new.words.is_some() {
        parts.push(format!("it now says {}", quoted(new)));
    }
    let detail = if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) };
    format!("{} has been edited{detail}", path::name(&new.path))
}

impl Baselines {
    pub(super) fn read(root: &Root) -> Result<Self> {
        let is_routing = |line: &str| line.contains(r#""human_approval":"PENDING""#);
        let (mut routed, mut shown) = (HashMap::default(), HashMap::default());
        for receipt in receipts::read(root, is_routing)?
            .into_iter()
            .filter(|it| it.request.intent != Intent::Drift)
        {
            receipt.loom.keystone.map(|id| routed.entry(id).or_insert(receipt.loom.files));
        }
        for Shown { id, files } in Home::of(&root.folder).lines(SHOWN) {
            shown.entry(id).or_insert(files);
        }
        Ok(Self { routed, shown })
    }

    /// The other ids under which the joint of this name has been in the inbox.
    pub(super) fn earlier_ids(&self, row: &Row) -> Vec<KeystoneId> {
        let has_joint =
            |files: &[ReceiptFile]| files.iter().any(|it| path::name(&it.path) == row.terms.name);
        sorted(
            self.routed
                .iter()
                .chain(&self.shown)
                .filter(|it| *it.0 != row.id && has_joint(it.1))
                .map(|it| it.0.clone()),
        )
    }

    /// What has changed in the item with this id, one clause for each file. `now` are its files.
    pub(super) fn changes(
        &self,
        root: &Root,
        judgement: &Judgement<'_>,
        id: &str,
        now: &[ReceiptFile],
    ) -> Vec<String> {
        let mut changes = std::collections::BTreeMap::new();
        for (before, has_bodies) in [(self.routed.get(id), false), (self.shown.get(id), true)] {
            let Some(before) = before else { continue };
            let is_read = |it: &&ReceiptFile| {
                matches!(
                    it.role,
                    Part::Task | Part::Proposal | Part::Consent | Part::Joint | Part::Attachment
                )
            };
            for old in before.iter().filter(is_read).filter(|it| content(it).is_some()) {
                let name = path::name(&old.path);
                let file =
                    judgement.files.at(&old.path).or_else(|| judgement.files.named(name).next());
                match file.map(|id| as_it_is(root, judgement, id, old.role)) {
                    Some(new) if content(&new) != content(old) => {
                        changes.insert(name, difference(old, &new, has_bodies))
                    }
                    None if old.role == Part::Attachment && judgement.ledger.get(id).is_none() => {
                        changes.insert(name, format!("{name} has been removed"))
                    }
                    _ => None,
                };
            }
            let is_new = |name: &&str| before.iter().all(|old| path::name(&old.path) != *name);
            changes.extend(
                now.iter()
                    .map(|it| path::name(&it.path))
                    .filter(is_new)
                    .map(|name| (name, format!("{name} has been added"))),
            );
        }
        changes.into_values().collect()
    }
}

/// What the proposer gave as the reason: under `reason`, and in the body.
fn proposer_reason(root: &Root, judgement: &Judgement<'_>, row: &Row) -> Option<String> {
    let proposal = &judgement[*story::grounds(judgement, row).first()?];
    let parts = [proposal.header.words.clone(), body_of(root, &proposal.path)];
    let reason = Vec::from_iter(parts.into_iter().flatten()).join("\n");
    (!reason.is_empty() && proposal.task.is_none() && proposal.role != Role::Ack)
        .then(|| clip(&reason, MOST_REASON_CHARS).into_owned())
}

/// What awaits the Captain, with each proposer's reason and any change since it came.
pub fn inbox(root: &Root, judgement: &Judgement<'_>) -> Result<Vec<Item>> {
    let mut items = inbox::items(judgement, root.now());
    fill_in(root, judgement, &mut items).map(|()| items)
}

/// Adds those to some items, which then count as shown.
pub(crate) fn fill_in(root: &Root, judgement: &Judgement<'_>, items: &mut [Item]) -> Result<()> {
    let baselines =
        items.iter().any(|it| it.id.is_some()).then(|| Baselines::read(root)).transpose()?;
    let mut unseen = Vec::new();
    for item in items {
        if item.kind == inbox::Kind::Note && item.text.is_none() {
            item.text = body_of(root, &item.path);
        }
        let (Some(row), Some(baselines)) = (&item.row, &baselines) else { continue };
        item.diff = crate::documents::account(root, &judgement.ledger, row);
        let files = files_of(root, judgement, row);
        item.proposer_reason = proposer_reason(root, judgement, row);
        item.changes = baselines.changes(root, judgement, &row.id, &files);
        item.changed = (!item.changes.is_empty()).then(|| hash_of(&files));
        unseen.extend(
            (!baselines.shown.contains_key(&row.id)).then(|| Shown { id: row.id.clone(), files }),
        );
    }
    Home::of(&root.folder).append(SHOWN, &unseen);
    Ok(())
}
