//! SentencePiece's unigram model, on one hash table.
//!
//! The `tokenizers` crate builds a trie with a table in every node, which a one-shot weave would
//! have to do for all of DeBERTa's 128,000 pieces.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Deserialize;
use tokenizers::models::unigram::UnigramTrainer;
use tokenizers::{Model, Result, Token};

/// How much less likely SentencePiece takes an unknown character to be than the rarest piece.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Deserialize)]
struct Stored {
    unk_id: u32,
    vocab: Vec<(Box<str>, f64)>,
    #[serde(default)]
    byte_fallback: bool,
}

#[derive(Deserialize)]
#[serde(try_from = "Stored")]
pub(super) struct Unigram {
    /// Each piece's id and log probability.
    pieces: HashMap<Box<str>, (u32, f64)>,
    unknown: (u32, f64),
    longest: usize,
}

impl TryFrom<Stored> for Unigram {
    type Error = &'static str;

    fn try_from(stored: Stored) -> std::result::Result<Self, Self::Error> {
        let Stored { unk_id, vocab, byte_fallback } = stored;
        if byte_fallback || unk_id as usize >= vocab.len() {
            return Err("not a plain unigram model");
        }
        let rarest = vocab.iter().map(|(_, score)| *score).fold(f64::INFINITY, f64::min);
        let longest = vocab.iter().map(|(piece, _)| piece.len()).max().unwrap_or(0);
        let pieces = vocab.into_iter().enumerate();
        let pieces = pieces.map(|(id, (piece, score))| (piece, (id as u32, score))).collect();
        Ok(Self { pieces, unknown: (unk_id, rarest - UNKNOWN_PENALTY), longest })
    }
}

impl Model for Unigram {
    type Trainer = UnigramTrainer;

    /// The likeliest way to cut a word, by Viterbi's method.
    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        // For each end, the best score so far, and the start and id of the piece that gives it.
        let mut best: Vec<Option<(f64, usize, u32)>> = vec![None; word.len() + 1];
        for (start, first) in word.char_indices() {
            let before = best[start].map_or(0.0, |(score, ..)| score);
            let shortest = start + first.len_utf8();
            let farthest = word.len().min(start + self.longest).max(shortest);
            for (end, best) in best.iter_mut().enumerate().take(farthest + 1).skip(shortest) {
                let piece = word.get(start..end).and_then(|piece| self.pieces.get(piece));
                if let Some(&(id, score)) = piece.or((end == shortest).then_some(&self.unknown))
                    && best.is_none_or(|(other, ..)| before + score > other)
                {
                    *best = Some((before + score, start, id));
                }
            }
        }
        let (mut tokens, mut end) = (Vec::<Token>::new(), word.len());
        while let Some((_, start, id)) = best[end] {
            match tokens.last_mut() {
                // A run of unknown characters is one token.
                Some(next) if id == self.unknown.0 && next.id == id => next.offsets.0 = start,
                _ => tokens.push(Token::new(id, String::new(), (start, end))),
            }
            end = start;
        }
        tokens.reverse();
        for token in &mut tokens {
            token.value = word[token.offsets.0..token.offsets.1].into();
        }
        Ok(tokens)
    }

    fn token_to_id(&self, token: &str) -> Option<u32> {
        self.pieces.get(token).map(|(id, _)| *id)
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        self.pieces.iter().find(|(_, (other, _))| *other == id).map(|(piece, _)| piece.to_string())
    }

    fn get_vocab(&self) -> std::collections::HashMap<String, u32> {
        self.pieces.iter().map(|(piece, (id, _))| (piece.to_string(), *id)).collect()
    }

    fn get_vocab_size(&self) -> usize {
        self.pieces.len()
    }

    fn save(&self, _folder: &Path, _prefix: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("loom does not write tokenizers".into())
    }

    fn get_trainer(&self) -> UnigramTrainer {
        UnigramTrainer::default()
    }
}
