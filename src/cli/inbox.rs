//! `inbox`.

use loom_app::query::lately_self_ratified;
use loom_app::{Loom, Root, captain};
use loom_format::keystone::consents;
use loom_format::text::clip;
use loom_format::trust::Basis;
use loom_format::{Code, Result, Verdict, path};
use loom_views::inbox::{Item, Kind};

use super::output::{BAD, BOLD, DIM, DUE, Output, PLAIN, Styled, age, plainly};
use super::paths::shown;

const MOST_LATELY: usize = 5;
const MOST_DIFF_CHARS: usize = 6000;

pub(super) fn inbox(root: Root, out: &mut Output) -> Result<()> {
    let mut loom = Loom::read(root.clone());
    let items = captain::inbox(&root, &loom.judge()?)?;
    if out.is_json {
        return items.iter().try_for_each(|item| out.json(item));
    }
    items.iter().try_for_each(|item| show_item(item, out))?;
    if items.is_empty() {
        out.remark("Nothing awaits the Captain. Changes of direction arrive here; `loom query` shows what was agreed.")?;
    }
    let (ledger, config) = (&loom.ledger.ledger, &loom.root.config);
    let lately = lately_self_ratified(ledger, config.zone, MOST_LATELY);
    if !lately.is_empty() {
        out.line(Styled(BOLD, "Self-ratified lately (`loom void ID` revokes one):"))?;
    }
    for row in lately.iter().map(|&place| &ledger[place]) {
        let when = row.time(config.zone).map(age).unwrap_or_default();
        let about = format!(
            "{}, {when}, {}:",
            Code::join(&row.terms.codes(), "-"),
            consents(&row.signed_by)
        );
        let (id, agreement) = (Styled(PLAIN, &row.id), Styled(PLAIN, &row.terms.agreement));
        writeln!(out, "  {id}  {} {agreement}", Styled(DIM, &about))?;
    }
    let trust = match config.trust.failure() {
        Some((message, help)) => format!("Sealing has stopped: {message}. To go on, {help}."),
        None if config.trust.is_enrolled() => return Ok(()),
        None if config.trust.basis != Basis::Unsigned => "Nothing can be sealed until the Captain has a key: run `loom captain init`.".into(),
        None => "Answers are taken on trust: anyone who can write to the inbox can seal. `loom captain init` ends that.".into(),
    };
    if items.is_empty() { out.remark(&trust) } else { out.line(Styled(DIM, &trust)) }
}

fn show_item(item: &Item, out: &mut Output) -> Result<()> {
    let (style, title) = match item.kind {
        Kind::Decision | Kind::Stalled | Kind::Permit => {
            (DUE, item.id.as_deref().unwrap_or_default())
        }
        Kind::Note => (BOLD, "note"),
        Kind::Stuck => (BAD, "stuck"),
    };
    let waiting = match &item.waiting[..] {
        _ if item.kind == Kind::Stalled => format!("stalled, proposed {}", age(item.since)),
        codes if item.kind == Kind::Permit => {
            format!("permit for {}, asked {}", Code::list(codes, ", "), age(item.since))
        }
        [] => format!("edited {}", age(item.since)),
        codes => format!("{} waiting, stamped {}", Code::list(codes, ", "), age(item.since)),
    };
    let verdict = item.verdict.map(|it| format!("{}  ", plainly(it))).unwrap_or_default();
    let title = Styled(style, title);
    writeln!(out, "{title}  {}{}", Styled(BAD, &verdict), Styled(PLAIN, &waiting))?;
    out.detail("proposed:  ", item.agreement.as_deref().unwrap_or_default())?;
    for old in &item.replaces {
        let agreement = old.agreement.as_deref().unwrap_or("?");
        out.detail("replaces:  ", &format!("{agreement} ({})", old.id))?;
        out.detail("sealed on: ", old.conditions.as_deref().unwrap_or_default())?;
    }
    out.detail("because:   ", item.proposer_reason.as_deref().unwrap_or_default())?;
    out.detail("why here:  ", &item.reason)?;
    for it in &item.objections {
        let from = it.from.map(|it| it.to_string()).unwrap_or_default();
        out.detail(
            "objection: ",
            &format!("{from}: {}", clip(it.words.as_deref().unwrap_or_default(), 2000)),
        )?;
    }
    for it in &item.history {
        out.detail(
            "before:    ",
            &format!(
                "you {} \"{}\": {}",
                it.action,
                it.agreement,
                it.reason.as_deref().unwrap_or_default()
            ),
        )?;
    }
    out.detail("changed:   ", &item.changes.join("\n"))?;
    if matches!(item.kind, Kind::Decision | Kind::Permit)
        && item.text.is_none()
        && !item.waiting.is_empty()
    {
        out.detail("proof:     ", &consents(&item.signed_by))?;
    }
    if item.kind == Kind::Stalled {
        out.detail("consented: ", &Code::list(&item.waiting, ", "))?;
    }
    // Its first line is in the reason.
    let drift = item.drift.as_deref().and_then(|it| it.split_once('\n'));
    out.detail("drift:     ", drift.map_or("", |it| it.1))?;
    super::record::show_frame(&serde_json::json!(item.frame), out)?;
    let diff = item.diff.as_deref().unwrap_or_default();
    out.detail("", &clip(diff, MOST_DIFF_CHARS))?;
    if diff.chars().count() > MOST_DIFF_CHARS {
        out.detail(
            "",
            &format!(
                "`loom read {} --all` prints the rest",
                item.id.as_deref().unwrap_or_default()
            ),
        )?;
    }
    out.detail("endorsed:  ", &Code::join(&item.endorsed_by, ", "))?;
    // A seal covers the whole of a task, so the whole is shown.
    let most = if item.kind == Kind::Decision { usize::MAX } else { 2000 };
    out.detail("says:      ", &clip(item.text.as_deref().unwrap_or_default(), most))?;
    item.attachments.iter().try_for_each(|path| out.detail("attached:  ", &shown(path)))?;
    item.notes.iter().try_for_each(|it| out.detail("see note:  ", path::name(it)))?;
    out.detail("file:      ", &shown(item.source_ref.as_deref().unwrap_or(&item.path)))?;
    let overrule = if item.verdict == Some(Verdict::Void) { " --overrule" } else { "" };
    if let Some(hex) = item.id.as_ref().and_then(|id| id.rsplit('-').next()) {
        let changed =
            item.changed.as_ref().map(|hash| format!(" --changed {hash}")).unwrap_or_default();
        let refusal = if item.source_ref.is_none() {
            "undo the edit".into()
        } else {
            format!("loom void {hex} --reason \"…\"")
        };
        let ways = format!("loom seal {hex}{overrule}{changed}    or    {refusal}");
        out.detail("answer:    ", &ways)?;
    }
    if item.kind == Kind::Note {
        out.detail("answer:    ", &format!("loom answer {} \"…\"", path::name(&item.path)))?;
    }
    if item.kind == Kind::Stuck {
        out.detail(
            "answer:    ",
            &format!(
                "its parties mend it    or    loom void {} --reason \"…\"",
                path::name(&item.path)
            ),
        )?;
    }
    out.line("")
}
