//! Cuts text into a model's tokens, as its `tokenizer.json` says.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use tokenizers::{EncodeInput, Encoding, Result, Tokenizer, TruncationParams};

/// Text is cut short only past `cut` tokens, whatever the file asks for, and is never padded.
pub(super) fn read(path: &Path, cut: Option<usize>) -> Result<Tokenizer> {
    let mut tokenizer = caught(|| Tokenizer::from_file(path))?;
    let cut = cut.map(|max_length| TruncationParams { max_length, ..Default::default() });
    caught(|| tokenizer.with_padding(None).with_truncation(cut).map(drop))?;
    Ok(tokenizer)
}

pub(super) fn encode(tokenizer: &Tokenizer, text: EncodeInput) -> Result<Encoding> {
    let encoding = caught(|| tokenizer.encode_fast(text, true))?;
    if !encoding.get_special_tokens_mask().starts_with(&[1]) {
        return Err("it does not mark the start of a text".into());
    }
    Ok(encoding)
}

/// The `tokenizers` crate panics on some damaged files, and that must not end a daemon.
fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it is damaged".into()))
}
