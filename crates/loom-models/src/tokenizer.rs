//! Cuts text into a model's tokens, as its `tokenizer.json` says.

use std::fs;
use std::path::Path;

use tokenizers::{
    DecoderWrapper, EncodeInput, Model, NormalizerWrapper, PostProcessorWrapper,
    PreTokenizerWrapper, Result, TokenizerImpl, TruncationParams,
};

use super::unigram::Unigram;

type With<M> =
    TokenizerImpl<M, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

pub(super) struct Tokens {
    pub(super) ids: Vec<u32>,
    /// Which half of a pair each token is in.
    pub(super) segments: Vec<u32>,
}

pub(super) enum Tokenizer {
    Unigram(Box<With<Unigram>>),
    Other(Box<tokenizers::Tokenizer>),
}

impl Tokenizer {
    /// Text is cut short only past `cut` tokens, whatever the file asks for, and is never padded.
    pub(super) fn read(path: &Path, cut: Option<usize>) -> Result<Self> {
        fn set<M: Model>(tokenizer: &mut With<M>, cut: Option<usize>) -> Result<()> {
            let cut = cut.map(|max_length| TruncationParams { max_length, ..Default::default() });
            tokenizer.with_padding(None).with_truncation(cut).map(|_| ())
        }
        let text = fs::read_to_string(path)?;
        if let Ok(mut tokenizer) = serde_json::from_str(&text) {
            set(&mut tokenizer, cut)?;
            return Ok(Self::Unigram(Box::new(tokenizer)));
        }
        let mut tokenizer: tokenizers::Tokenizer = text.parse()?;
        set(&mut tokenizer, cut)?;
        Ok(Self::Other(Box::new(tokenizer)))
    }

    pub(super) fn encode<'a>(&self, text: impl Into<EncodeInput<'a>>) -> Result<Tokens> {
        let encoding = match self {
            Self::Unigram(tokenizer) => tokenizer.encode_fast(text, true),
            Self::Other(tokenizer) => tokenizer.encode_fast(text, true),
        }?;
        if !encoding.get_special_tokens_mask().starts_with(&[1]) {
            return Err("it does not mark the start of a text".into());
        }
        Ok(Tokens { ids: encoding.get_ids().into(), segments: encoding.get_type_ids().into() })
    }
}
