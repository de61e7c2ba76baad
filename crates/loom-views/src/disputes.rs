//! The objections that stand against an agreement.

use foldhash::HashMap;
use loom_format::{Code, Role, RootPath, RowId, reach};
use loom_judge::{FileId, Judgement, Target};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Objection {
    pub from: Option<Code>,
    pub words: Option<String>,
    pub path: RootPath,
}

/// `None` if its author has withdrawn it, or has since consented to the sentence.
fn standing(judgement: &Judgement, id: FileId, sentence: &str) -> Option<Objection> {
    let (file, from) = (&judgement[id], judgement[id].author());
    let is_lifted = || {
        judgement.is_withdrawn(id)
            || from.is_some_and(|it| judgement.has_consented_since(id, it, sentence))
    };
    (file.role == Role::Objection && !is_lifted()).then(|| Objection {
        from,
        words: file.header.words.clone(),
        path: file.path.clone(),
    })
}

/// Against a joint or a proposal, or the files before it that stand for its sentence.
pub fn against(judgement: &Judgement, id: FileId, sentence: &str) -> Vec<Objection> {
    let is_for_it =
        |&it: &FileId| !judgement.ends_walk(it) && judgement.stands_for([it]).contains(&sentence);
    let files = reach([id], |it| judgement.parents(it).into_iter().filter(is_for_it));
    let replies = judgement.files.sorted(files.into_iter().flat_map(|it| judgement.children(it)));
    replies.into_iter().filter_map(|it| standing(judgement, it, sentence)).collect()
}

/// Against each keystone that has any. One to a mere consent counts only if it is a party's.
pub fn by_keystone(judgement: &Judgement) -> HashMap<RowId, Vec<Objection>> {
    let (ledger, mut found) = (&judgement.ledger, HashMap::<RowId, Vec<Objection>>::default());
    for id in judgement
        .files
        .sorted(judgement.files.unordered().filter(|&id| judgement[id].role == Role::Objection))
    {
        let is_party = |&at: &RowId| {
            judgement[id].author().is_some_and(|it| ledger[at].terms.codes().contains(&it))
        };
        let rows = judgement.targets(id).into_iter().flat_map(|target| match target {
            Target::Keystone(at) | Target::Consent(at) => vec![at],
            Target::File(file) => judgement
                .rows_of(file)
                .chain(ledger.consented_by(&judgement[file].name).filter(is_party))
                .collect(),
            Target::Other => Vec::new(),
        });
        for at in loom_format::sorted(rows)
            .into_iter()
            .filter(|&at| ledger.is_in_force(at) || ledger.is_contested(at))
        {
            if let Some(objection) = standing(judgement, id, &ledger[at].terms.agreement) {
                found.entry(at).or_default().push(objection);
            }
        }
    }
    found
}
