//! `read`: one file, keystone or document, or all that is unread.

use loom_format::artifact::scope::Document;
use loom_format::{Code, Result, Role, RowId, path};
use loom_judge::proposal::{self, Course};
use loom_judge::{FileId, Judgement, round, story};
use loom_views::mail::{self, Focus, Reader};
use loom_views::news::{self, Kind, News};

use super::address::check_author;
use super::delivery::{Amount, Delivery, text_of};
use crate::lookup::{self, Named};
use crate::store::marks;
use crate::{Loom, Root, documents, fail, refuse};

pub fn read(
    root: Root,
    agent: Option<Code>,
    file: Option<&str>,
    amount: Amount,
) -> Result<Delivery> {
    agent.map(|agent| check_author(&root.config, agent)).transpose()?;
    let mut loom = Loom::read_for_agent(root.clone());
    let judgement = &loom.judge()?;
    let news = match (file, agent) {
        (Some(text), _) => named(&root, judgement, agent, text)?,
        (None, Some(_)) if matches!(amount, Amount::Page(2..)) => {
            return refuse("only one file has pages", "name it, or leave out --page");
        }
        (None, Some(agent)) => {
            let reader =
                Reader { judgement, agent, marks: &marks::of(&root, agent), now: root.now() };
            let (mut news, unread) = reader.mail(&Focus::all(judgement));
            news.truncate(unread);
            news
        }
        (None, None) => {
            return fail("whose mail is this?", "name a file, or give --as CODE or LOOM_AGENT");
        }
    };
    Delivery::of(&root, judgement, agent, news, amount)
}

fn named(
    root: &Root,
    judgement: &Judgement<'_>,
    agent: Option<Code>,
    text: &str,
) -> Result<Vec<News>> {
    match lookup::find(root, judgement, text) {
        Ok(Named::File(id)) => Ok(of_file(judgement, agent, id)),
        Ok(Named::Id(id)) => {
            match (judgement.ledger.keystone(&id), judgement.by_id(&id).and_then(|it| it.file())) {
                (Some(place), _) => Ok(vec![of_keystone(root, judgement, place)]),
                (None, Some(id)) => Ok(of_file(judgement, agent, id)),
                (None, None) => Ok(judgement
                    .ledger
                    .voids_on(&id)
                    .filter_map(|it| news::of_void(judgement, it))
                    .collect()),
            }
        }
        Err(error) => {
            let document = document(judgement, text).ok_or(error)?;
            let place = documents::place(root, &document);
            let text = documents::text(root, &document).or_else(|cause| {
                refuse(
                    format!("the document {} {cause}", document.name),
                    format!("its file is {}", root.at(&place).display()),
                )
            })?;
            Ok(vec![News {
                text: Some(text),
                remark: Some(document.name),
                ..News::new(Kind::File, place.into(), Vec::new())
            }])
        }
    }
}

/// Someone who owes a consent is shown the proposal before an ACK of it.
fn of_file(judgement: &Judgement<'_>, agent: Option<Code>, id: FileId) -> Vec<News> {
    let is_owed = |&it: &FileId| {
        it != id
            && matches!(proposal::course(judgement, it), Course::Open(round) if agent.is_some_and(|it| round.missing.contains(&it)))
    };
    let shown = round::proposal(judgement, id).filter(is_owed).into_iter().chain([id]);
    let news = |id: FileId| {
        let news = News { remark: mail::closure(judgement, id), ..news::of_file(judgement, id) };
        if judgement[id].role == Role::Attachment {
            News { kind: Kind::File, ..news }
        } else {
            news
        }
    };
    shown.map(news).collect()
}

/// Its sentence and its verdict, then its proposal if that survives, else its documents.
fn of_keystone(root: &Root, judgement: &Judgement<'_>, place: RowId) -> News {
    let (ledger, row) = (&judgement.ledger, &judgement.ledger[place]);
    let pending = || News {
        id: Some(row.id.clone()),
        text: Some(row.terms.agreement.clone()),
        ..News::new(Kind::Hold, row.source_ref.clone(), row.terms.codes())
    };
    let news = news::of_row(judgement, place).unwrap_or_else(pending);
    let proposal =
        story::grounds(judgement, row).into_iter().find(|&it| proposal::is_one(judgement, it));
    let more = proposal
        .map(|it| text_of(root, judgement, &judgement[it].path))
        .or_else(|| documents::account(root, ledger, row));
    let text = Vec::from_iter(news.text.clone().into_iter().chain(more)).join("\n");
    News {
        text: Some(text),
        remark: Some(ledger.standing(place).as_str().replace('-', " ")),
        ..news
    }
}

/// By the start of its hash; or by its name, that of the newest keystone in force.
fn document(judgement: &Judgement<'_>, text: &str) -> Option<Document> {
    let (ledger, name) = (&judgement.ledger, path::name(text));
    let stated = judgement
        .files
        .all()
        .filter_map(|id| judgement[id].header.frame.as_ref()?.bounds.documents.as_ref());
    let mut all = ledger.all().flat_map(|at| documents::of(&ledger[at])).chain(stated.flatten());
    let by_name = || {
        let in_force = ledger.all().rev().filter(|&at| ledger.is_in_force(at));
        in_force
            .flat_map(|at| documents::of(&ledger[at]))
            .find(|it| it.name == text || it.name == name)
    };
    all.find(|it| name.len() >= 6 && it.sha256.starts_with(name)).or_else(by_name).cloned()
}
