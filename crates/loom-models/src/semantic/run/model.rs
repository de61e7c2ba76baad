//! One model: its tokenizer and its network, read when they are first needed.

use std::fs::File;
use std::sync::OnceLock;
use std::thread;

use candle_core::{Tensor, bail};
use candle_nn::VarBuilder;
use loom_format::inference::Failure;
use rayon::prelude::*;
use tokenizers::{EncodeInput, Encoding, Tokenizer};

use super::config::Config;
use super::network::Network;
use super::place::Place;
use super::shortcuts::Shortcuts;
use super::tokenizer;
use super::weights::Weights;
use crate::pinned::{TOKENIZER, WEIGHTS};
use crate::source::Source;

/// The most tokens in a batch of more than one text.
const BATCH: usize = 160;

pub(super) struct Model {
    pub(super) place: Place,
    pub(super) config: Config,
    /// How many tokens of a text are kept, if not all.
    pub(super) cut: Option<usize>,
    weights: Weights,
    shortcuts: Shortcuts,
    read: OnceLock<Result<(Tokenizer, Network), Failure>>,
}

impl Model {
    pub(super) fn open(source: &Source, shortcuts: Shortcuts) -> Result<Self, Failure> {
        let place = Place::of(source)?;
        let config = Config::read(&place)?;
        File::open(place.folder.join(TOKENIZER)).map_err(place.blame(TOKENIZER))?;
        let weights = Weights::open(place.folder.join(WEIGHTS)).map_err(place.blame(WEIGHTS))?;
        Ok(Self { place, config, cut: None, weights, shortcuts, read: OnceLock::new() })
    }

    fn read(&self) -> Result<&(Tokenizer, Network), Failure> {
        let read = || {
            let (path, shortcuts) = (self.place.folder.join(TOKENIZER), self.shortcuts);
            let (tokenizer, network) = thread::scope(|scope| {
                let network = scope.spawn(|| Network::read(&self.weights, &self.config, shortcuts));
                (tokenizer::read(&path, self.cut), network.join())
            });
            let network =
                network.map_err(|_| "it is damaged").map_err(self.place.blame(WEIGHTS))?;
            Ok((
                tokenizer.map_err(self.place.blame(TOKENIZER))?,
                network.map_err(self.place.blame(WEIGHTS))?,
            ))
        };
        self.read.get_or_init(read).as_ref().map_err(Failure::clone)
    }

    pub(super) fn tokenize<'a>(
        &self,
        texts: &[impl Into<EncodeInput<'a>> + Copy],
    ) -> Result<Vec<Encoding>, Failure> {
        let (tokenizer, _) = self.read()?;
        let encoded = texts.iter().map(|&text| tokenizer::encode(tokenizer, text.into()));
        encoded.collect::<Result<_, _>>().map_err(self.place.blame(TOKENIZER))
    }

    /// What `head` makes of each text's states, in the order of the texts.
    pub(super) fn run(
        &self,
        texts: &[Encoding],
        head: impl Fn(&Tensor, &VarBuilder) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<Vec<Vec<f32>>, Failure> {
        let (_, network) = self.read()?;
        // Only texts of one length share a batch, so none is padded.
        let length = |index: &usize| texts[*index].len();
        let mut order = Vec::from_iter(0..texts.len());
        order.sort_by_key(length);
        let alike = order.chunk_by(|one, other| length(one) == length(other));
        let batches = alike.flat_map(|alike| alike.chunks((BATCH / length(&alike[0])).max(1)));
        let run = |batch: &[usize]| -> candle_core::Result<Vec<Vec<f32>>> {
            let batch = Vec::from_iter(batch.iter().map(|&index| &texts[index]));
            let (states, weights) = network.run(&self.weights, &self.config, &batch)?;
            let answer = |text| {
                let answer: Vec<f32> = head(&states.get(text)?, &weights)?.to_vec1()?;
                if !answer.iter().all(|number| number.is_finite()) {
                    bail!("it is damaged: its answer is not a number");
                }
                Ok(answer)
            };
            (0..batch.len()).map(answer).collect()
        };
        let found: Result<Vec<_>, _> = Vec::from_iter(batches).into_par_iter().map(run).collect();
        let found = found.map_err(self.place.blame(WEIGHTS))?.into_iter().flatten();
        let mut answers = vec![Vec::new(); texts.len()];
        for (&index, answer) in order.iter().zip(found) {
            answers[index] = answer;
        }
        Ok(answers)
    }
}
