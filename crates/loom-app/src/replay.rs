//! Finding the decision that someone wants replayed, and its receipts.

use loom_format::{Error, KeystoneId, Result};
use loom_judge::{Judgement, Target};
use loom_views::replay::Replay;

use crate::lookup::{self, Named};
use crate::{Root, receipts};

fn id_of(root: &Root, judgement: &Judgement<'_>, text: &str) -> Result<KeystoneId> {
    // A joint that was voided before it had a row, and then pruned, lives on only in its receipts.
    let named = lookup::find(root, judgement, text).or_else(|error| {
        let receipts = receipts::read(root, |line| line.contains(text))?;
        let ids = receipts.iter().filter_map(|it| it.loom.keystone.clone()).collect();
        lookup::pick_id(text, ids)?.map(Named::Id).ok_or(error)
    });
    let ids = match named? {
        Named::Id(id) => {
            vec![judgement.ledger.keystone(&id).map_or(id, |at| judgement.ledger[at].id.clone())]
        }
        Named::File(file) => match judgement.subject(Target::File(file)) {
            Target::File(joint)
                if judgement[joint].codes().len() > 1 || judgement[joint].task.is_some() =>
            {
                let drafted = judgement.draft(joint).map(|it| vec![it.id.clone()]);
                drafted.unwrap_or_else(|| judgement.ids_of_joint(&judgement[joint].name))
            }
            _ if loom_judge::proposal::is_one(judgement, file) => {
                let (ledger, name) = (&judgement.ledger, &judgement[file].name);
                let rows = ledger
                    .of_joint(name)
                    .chain(ledger.consented_by(name))
                    .map(|at| ledger[at].id.clone());
                rows.chain(ledger.voids_of(name).filter_map(|it| it.keystone.clone())).collect()
            }
            _ => judgement.ids_cited_by(file),
        },
    };
    ids.into_iter().next().ok_or_else(|| {
        let message = format!("`{text}` has led to no decision");
        Error::refused(message, "`loom thread` shows how it stands")
    })
}

pub fn replay(root: &Root, judgement: &Judgement<'_>, text: &str) -> Result<Replay> {
    let id = id_of(root, judgement, text)?;
    let mut receipts = receipts::read(root, |line| line.contains(&*id))?;
    receipts.retain(|receipt| receipt.loom.keystone.as_ref() == Some(&id));
    Ok(loom_views::replay::of(judgement, id, receipts))
}
