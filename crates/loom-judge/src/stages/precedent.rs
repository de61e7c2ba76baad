//! What has been before the Captain once goes there again, under whatever name it comes back.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;
use loom_format::text::loose;
use loom_format::{Code, KeystoneId, Role, Row, notice_id};

use super::answers::{AnswerIndex, Subject};
use crate::files::FileId;
use crate::graph::Graph;
use crate::outcome::{Fate, Reason};

/// Some parties, and the loose form of a sentence. Joints that have both in common are twins.
pub(crate) type Twins = (Vec<Code>, String);

pub(crate) fn twins(parties: &[String], sentence: &str) -> Twins {
    let mut codes = Vec::from_iter(parties.iter().filter_map(|it| Code::of_party(it)));
    codes.sort_unstable();
    (codes, loose(sentence))
}

struct Known {
    fates: RefCell<HashMap<Twins, Vec<(KeystoneId, Fate)>>>,
    /// The ids named by voids that give no sentence, by the date and time in them.
    bare_voids: HashMap<String, Vec<KeystoneId>>,
}

/// It is read from the root when the first joint needs it.
#[derive(Default)]
pub(crate) struct Precedents(OnceCell<Known>);

fn digits(id: &str) -> &str {
    id.rsplit_once('-').map_or(id, |(digits, _)| digits)
}

impl Precedents {
    fn known(&self, graph: &Graph<'_>, answers: &AnswerIndex) -> &Known {
        self.0.get_or_init(|| {
            let (mut fates, mut bare_voids) = <(HashMap<_, Vec<_>>, HashMap<_, Vec<_>>)>::default();
            for row in graph.ledger.revocations() {
                let key = twins(&row.terms.parties, &row.terms.agreement);
                fates.entry(key).or_default().push((row.keystone_id().clone(), Fate::Revoked));
            }
            let noticed = |id| Some((id, notice_id(&graph[id].name)?, Fate::Sent));
            let mut told = Vec::from_iter(graph.on_agenda(Role::Notice).filter_map(noticed));
            for (subject, files) in &answers.open {
                let Subject::Id(keystone) = subject else { continue };
                let voids = files.iter().filter(|&&id| graph[id].role == Role::Void);
                told.extend(voids.map(|&void| (void, keystone.clone(), Fate::Voided)));
            }
            for (id, keystone, fate) in told {
                match graph[id].agreement() {
                    None if fate == Fate::Voided => {
                        bare_voids.entry(digits(&keystone).to_owned()).or_default().push(keystone);
                    }
                    Some(sentence)
                        if !graph.ledger.row(&keystone).is_some_and(|it| it.is_sealed) =>
                    {
                        let key = twins(&graph[id].parties(), sentence);
                        fates.entry(key).or_default().push((keystone, fate));
                    }
                    _ => {}
                }
            }
            Known { fates: fates.into(), bare_voids }
        })
    }

    pub(crate) fn note(&mut self, graph: &Graph, answers: &AnswerIndex, draft: &Row, fate: Fate) {
        let mut fates = self.known(graph, answers).fates.borrow_mut();
        let key = twins(&draft.terms.parties, &draft.terms.agreement);
        fates.entry(key).or_default().push((draft.id.clone(), fate));
    }

    /// How this joint, or a twin of it, has been before the Captain.
    pub(crate) fn of(
        &self,
        graph: &Graph,
        answers: &AnswerIndex,
        joint: FileId,
        draft: &Row,
    ) -> Option<Reason> {
        let known = self.known(graph, answers);
        let fates = known.fates.borrow();
        let fates = fates.get(&twins(&draft.terms.parties, &draft.terms.agreement));
        if let Some((id, fate)) = fates.into_iter().flatten().filter(|it| it.0 != draft.id).min() {
            return Some(Reason::Twin(id.clone(), *fate));
        }
        let noticed = graph.noticed_ids(&graph[joint].name).into_iter().min();
        if noticed.is_some() || fates.is_some() || graph.files.notices(&draft.id).next().is_some() {
            return Some(Reason::SentBefore(noticed.unwrap_or_else(|| draft.id.clone())));
        }
        // The joint may have been edited, and its notice deleted, to get round a void.
        let voided = known.bare_voids.get(digits(&draft.id))?.iter();
        voided.filter(|id| graph.by_id(id).is_none()).min().cloned().map(Reason::EarlierFormVoided)
    }
}
