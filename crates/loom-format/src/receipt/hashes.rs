//! The hashes by which a receipt knows a file or a row again.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde_json::Value;

use crate::artifact::signed::substance_hash;
use crate::ids::Digest;
use crate::text::{decode, decode_lossy, with_lf};

fn hashes(text: &str) -> [Digest; 2] {
    let mut marks = String::with_capacity(text.len());
    marks.extend(text.split_whitespace());
    [Digest::of(text), Digest::of(&marks)]
}

/// The hashes of a file's decoded text, with and without its white space.
pub fn text_hashes(bytes: &[u8]) -> [Digest; 2] {
    hashes(&decode_lossy(bytes))
}

/// Every hash that a receipt may hold for a file with this name and these bytes. Format 1 also read UTF-16
/// with no byte order mark, and stray bytes in UTF-8 as Windows-1252.
pub fn recorded_hashes(name: &str, bytes: &[u8]) -> Vec<Digest> {
    let mut all = text_hashes(bytes).to_vec();
    all.extend(substance_hash(name, bytes));
    if decode(bytes).is_err() {
        let chunks = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks();
        let stray = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
        let mixed = chunks.flat_map(|it| [it.valid().into(), stray(it.invalid())]).collect();
        let texts = [UTF_16LE.decode(bytes).0, UTF_16BE.decode(bytes).0, String::into(mixed)];
        all.extend(texts.iter().flat_map(|text| hashes(&with_lf(text))));
    }
    all
}

/// The hash of a row as compact JSON, so that spaces and line ends do not matter.
pub fn row_hash(json: &str) -> Digest {
    let compact = serde_json::from_str::<Value>(json).map(|row| row.to_string());
    Digest::of(compact.as_deref().unwrap_or(json))
}
