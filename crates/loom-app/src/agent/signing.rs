//! Signing what a bound agent writes, with a command or by hand.

use loom_format::artifact::signed::{SignedWord, with_keys};
use loom_format::text::decode;
use loom_format::{Code, Error, Result};
use loom_judge::Target;

use super::Posted;
use crate::session::WriteSession;
use crate::{MOST_QUOTED_BYTES, Root, lookup, refuse};

/// Signs a file of the agent's own, in place.
pub fn sign(root: &Root, author: Code, text: &str) -> Result<Posted> {
    if !root.config.trust.has_key(author) {
        let help =
            format!("its stamp is its word until the Captain runs `loom agent add {author}`");
        return refuse(format!("{author} has no key"), help);
    }
    if root.bound != Some(author) {
        return refuse(
            format!("only a process that is bound to {author} signs for it"),
            format!("leave it to {author}"),
        );
    }
    let mut session = WriteSession::open(root.clone())?;
    let path = session.ask(|judgement| match lookup::node(root, judgement, text)? {
        Target::File(id) if judgement[id].speaker() != Some(author) => {
            let help =
                format!("an agent signs its own files, and a joint that says `by: {author}`");
            refuse(format!("{} is not {author}'s", judgement[id].name), help)
        }
        Target::File(id) if judgement.is_in_row(id) => {
            refuse(format!("{} is part of a keystone", judgement[id].name), "it needs no signature")
        }
        Target::File(id) => Ok(judgement[id].path.to_string()),
        _ => refuse(format!("`{text}` is no file"), "name a stamped file"),
    })?;
    let bytes = root.read(&path, MOST_QUOTED_BYTES).map_err(Error::io("read", &path))?;
    let old = decode(&bytes).map_err(|error| Error::in_file(&path, error))?;
    let signed = |word: &SignedWord| with_keys(&path, &old, word);
    let Some(new) =
        session.signed(&path, &signed)?.filter(|_| (bytes.len() as u64) < MOST_QUOTED_BYTES)
    else {
        let help = "a signed file has frontmatter or top-level keys, one `key: value` to a line, and is under 64 MiB";
        return refuse(format!("{path} cannot take a signature"), help);
    };
    root.replace(&path, new.as_bytes())?;
    session.weave_in(std::slice::from_ref(&path))?;
    session.posted(path, None)
}
