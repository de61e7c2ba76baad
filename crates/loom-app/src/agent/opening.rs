//! Sending a plain message that opens a thread, in a large root.
//!
//! Such a message consents to nothing and stops nothing, so no file's text can change what becomes of it.
//! It needs only the names that are taken, and makes no pass. What others have dropped waits for the next one.

use loom_format::artifact::outgoing::slug_of;
use loom_format::text::{nfc, tidy};
use loom_format::{Code, Result, path};

use super::send::Message;
use crate::Root;
use crate::session::WriteSession;
use crate::store::{LEAST_FILES, lock, names};

/// A session that has only the author's files on the topic. `None` if the message needs the whole root.
pub(super) fn session(
    root: &Root,
    author: Code,
    kind: &str,
    message: &Message,
) -> Result<Option<WriteSession>> {
    let is_plain = kind == "MSG"
        && message.agreement.is_none()
        && message.reply_to.is_none()
        && message.supersedes.is_empty()
        && message.attachments.is_empty();
    // With no roster, only the files show who is known.
    let topic = message.topic.as_ref().filter(|_| is_plain && !root.config.roster.is_empty());
    let Some(slug) = topic.map(|it| slug_of(&tidy(it))) else { return Ok(None) };
    let (lock, time) = (lock::for_writing(root)?, root.now());
    let (head, tail) = (format!("{author}-"), format!("-{slug}"));
    let is_own = |name: &str| name.starts_with(&head) && nfc(name).contains(&tail);
    // A row keeps the name of a file that has been pruned.
    let this_minute = format!("{}{tail}", time.format("-%m-%d-%H-%M"));
    let (listed, is_in_a_row) = rayon::join(
        || names::matching(root, &is_own),
        || names::may_be_in_ledger(root, &this_minute),
    );
    let Some((_, mut own)) = listed.filter(|it| it.0 >= LEAST_FILES && !is_in_a_row) else {
        return Ok(None);
    };
    // No older file can have the message's name, or be what it repeats.
    let days =
        [time - super::repeats::FOR_PROPOSALS, time].map(|it| it.format("-%m-%d-").to_string());
    own.retain(|it| days.iter().any(|day| path::name(it).contains(day)));
    Ok(Some(WriteSession::among(root.clone(), lock, time, &own)))
}
