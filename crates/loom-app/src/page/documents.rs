//! The files that may be shown: plain ones in coord and the inbox, and no others.

use loom_format::artifact::stamp::split_extension;
use loom_format::text::{decode_lossy, fence, whole_characters};
use loom_format::{Digest, Result, path};

use crate::store::read::Version;
use crate::{Root, refuse};

const MOST_FILE_BYTES: u64 = 16 << 20;
const MOST_DOCUMENT_BYTES: u64 = 1 << 20;
/// Of a body that is one of many on a page.
const MOST_BODY_BYTES: u64 = fence::MOST_BYTES as u64 + (32 << 10);
const CUT: &str = "\n\n… (the file goes on)";

/// What a file says: a part to be shown as it is, and then a part in Markdown.
pub struct Text {
    pub path: String,
    /// Who wrote it, where nothing else says.
    pub byline: Option<String>,
    pub is_captains: bool,
    pub verbatim: String,
    pub markdown: String,
}

/// Up to `most` bytes, and whether there are more.
fn read(root: &Root, given: &str, most: u64) -> Result<(Vec<u8>, bool)> {
    let is_hidden = |path: &str| path.split('/').any(|part| part.starts_with('.'));
    let is_below = |folder: &&str| given.strip_prefix(*folder).is_some_and(|it| !is_hidden(it));
    let is_shown = path::join("", given).is_some_and(|plain| plain == given)
        && root.is_woven(given)
        && root.woven_folders().iter().any(is_below);
    let bytes = is_shown.then(|| root.read(given, most + 1).ok()).flatten();
    let Some(mut bytes) = bytes else {
        let help = "give its path from the root";
        return refuse("there is no such file in coord or the inbox", help);
    };
    let is_cut = bytes.len() as u64 > most;
    bytes.truncate(most as usize);
    Ok((bytes, is_cut))
}

pub fn bytes(root: &Root, path: &str) -> Result<Vec<u8>> {
    match read(root, path, MOST_FILE_BYTES)? {
        (bytes, false) => Ok(bytes),
        _ => refuse(format!("{path} is larger than 16 MiB"), "open it from the folder"),
    }
}

fn is_markdown(path: &str) -> bool {
    let extension =
        split_extension(path::name(path).trim_end_matches(".data")).1.to_ascii_lowercase();
    matches!(extension.trim_start_matches('.'), "md" | "markdown" | "txt")
}

fn text_up_to(root: &Root, path: &str, most: u64) -> Result<Text> {
    let (bytes, is_cut) = read(root, path, most)?;
    let bytes = if is_cut { whole_characters(&bytes) } else { &bytes };
    let whole = format!("{}{}", decode_lossy(bytes), if is_cut { CUT } else { "" });
    let (verbatim, markdown) = match fence::split(&whole) {
        _ if whole.contains('\0') => ("", "*This file is not text.*"),
        _ if !is_markdown(path) => (&*whole, ""),
        Ok(Some(fenced)) => (fenced.yaml, fenced.body),
        Ok(None) => ("", &*whole),
        Err(_) => (&*whole, ""),
    };
    let [path, verbatim, markdown] = [path, verbatim, markdown].map(str::to_owned);
    Ok(Text { path, byline: None, is_captains: false, verbatim, markdown })
}

/// It differs once the file has been written again.
pub fn version(root: &Root, path: &str) -> String {
    Digest::of(&format!("{:?}", Version::at(&root.at(path))))[..16].to_owned()
}

pub fn text(root: &Root, path: &str) -> Result<Text> {
    text_up_to(root, path, MOST_DOCUMENT_BYTES)
}

/// A message without its frontmatter. `None` for a file that has no body.
pub(crate) fn body(root: &Root, path: &str) -> Option<Text> {
    let text = is_markdown(path).then(|| text_up_to(root, path, MOST_BODY_BYTES).ok())??;
    Some(Text { verbatim: String::new(), ..text })
}
