//! The file by which loom asks the Captain for a seal.
//!
//! Its name and bytes are a stored format. They come from a keystone's terms alone, so clones that
//! write the same notice never conflict. Nearly every line has the id in it, because git takes a
//! new file for a renamed one if half their lines are the same, and a rebase then conflicts.

use super::terms::Terms;
use crate::artifact::frame::Item;
use crate::artifact::stamp::{Stamp, short_slug};
use crate::text::{clip, markdown, quoted};

const MOST_EVIDENCE: usize = 6;

pub fn name(terms: &Terms) -> String {
    let stamp = terms.stamp();
    let hex = &terms.digest()[..10];
    format!("AXM-INBOX-A000-{}-{}-{hex}.md", stamp.moment, short_slug(&stamp.slug))
}

/// Of a framed joint it also shows the first few items of `evidence`.
pub fn text(terms: &Terms, evidence: &[Item]) -> String {
    let item = |item: &Item| format!("- Evidence: {}\n", markdown(&clip(&item.to_string(), 160)));
    let evidence: String = evidence.iter().take(MOST_EVIDENCE).map(item).collect();
    let id = terms.id();
    let hex = &id[id.len() - 10..];
    let parties: Vec<String> = terms.parties.iter().map(|party| quoted(party)).collect();
    let replaces = match &terms.superseded[..] {
        [] => "nothing".to_owned(),
        ids => markdown(&ids.join(", ")),
    };
    format!(
        "---
keystone: {id}
parties: [{parties}]
agreement: {agreement}
mode: {mode}
back_reference: {joint}
---
# {id} awaits the Captain's seal

> {sentence}

- Proposed by: {proposers}
- Topic: {topic}
- Would replace: {replaces}
{evidence}- Digest: {digest}

Until you answer, {id} has no effect.
`loom inbox` says why {hex} is here, and who is waiting.

    loom seal {hex}
    loom void {hex} --reason \"why not\"

To answer {hex} by hand, drop a CAPTAIN-SEAL or
CAPTAIN-VOID file here that cites {id}.
",
        parties = parties.join(", "),
        agreement = quoted(&terms.agreement),
        mode = terms.mode.as_str(),
        joint = if Stamp::parse(&terms.name).is_ok() {
            terms.name.clone()
        } else {
            quoted(&terms.name)
        },
        sentence = markdown(&terms.agreement),
        proposers = markdown(&terms.parties.join(", ")),
        topic = markdown(&terms.topic),
        digest = terms.digest(),
    )
}
