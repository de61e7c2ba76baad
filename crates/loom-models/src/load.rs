//! Opens the two models. Their files are checked at once, and read when they are first needed.

use std::fmt::Display;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread;

use candle_core::Tensor;

use super::catalog::{self, TOKENIZER, WEIGHTS};
use super::config::Config;
use super::embedder::Embedder;
use super::encoder::Encoder;
use super::nli::Nli;
use super::source::cache;
use super::tokenizer::{Tokenizer, Tokens};
use super::weights::Weights;
use super::{Source, integrity};
use loom_format::inference::{Failure, Inference, Models};

/// Never uses the network.
pub fn load(embedding: &Source, nli: &Source) -> Result<Box<dyn Models + Send + Sync>, Failure> {
    Ok(Box::new(Both(Embedder::new(Model::open(embedding)?)?, Nli::new(Model::open(nli)?)?)))
}

struct Both(Embedder, Nli);

impl Models for Both {
    fn embed(&self, sentences: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        if sentences.is_empty() { Ok(Vec::new()) } else { self.0.embed(sentences) }
    }

    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        if pairs.is_empty() { Ok(Vec::new()) } else { self.1.infer(pairs) }
    }
}

/// What is wrong with one of a model's files.
pub(super) struct Violation {
    file: &'static str,
    cause: String,
}

impl Violation {
    pub(super) fn new(file: &'static str, cause: impl Display) -> Self {
        // candle puts a backtrace after the first line, if RUST_BACKTRACE is set.
        Self { file, cause: cause.to_string().lines().next().unwrap_or_default().into() }
    }

    /// For `map_err`.
    pub(super) fn of<E: Display>(file: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::new(file, cause)
    }
}

/// A model's folder, and what to do if something in it is wrong.
pub(super) struct Place {
    pub(super) folder: PathBuf,
    remedy: &'static str,
}

impl Place {
    fn of(source: &Source) -> Result<Self, Failure> {
        let name = match source {
            Source::Named(name) => name,
            Source::Folder(folder) => {
                let remedy = "mend the folder, or run `loom drift setup` for the default models";
                return Ok(Self { folder: folder.clone(), remedy });
            }
        };
        let model = catalog::find(name).ok_or_else(|| {
            let (cause, remedy) = catalog::unknown(name);
            Failure::Unavailable(format!("{cause}; {remedy}"))
        })?;
        let cache = cache().ok_or_else(|| {
            Failure::Unavailable(format!(
                "there is no home folder to find {name} in; set LOOM_MODELS"
            ))
        })?;
        let place = Self { folder: cache.join(name), remedy: "run `loom drift setup`" };
        integrity::check(model, &place.folder).map_err(|(file, cause)| place.blame(file)(cause))?;
        Ok(place)
    }

    fn explain(&self, violation: Violation) -> Failure {
        let path = self.folder.join(violation.file);
        Failure::Unavailable(format!(
            "cannot use {}: {}; {}",
            path.display(),
            violation.cause,
            self.remedy
        ))
    }

    /// For `map_err`: this file is at fault.
    pub(super) fn blame<E: Display>(&self, file: &'static str) -> impl Fn(E) -> Failure {
        move |cause| self.explain(Violation::new(file, cause))
    }
}

pub(super) struct Model {
    pub(super) place: Place,
    pub(super) config: Config,
    pub(super) weights: Weights,
    /// How many tokens of a text are kept, if not all.
    pub(super) cut: Option<usize>,
    read: OnceLock<Result<(Tokenizer, Encoder), Failure>>,
}

impl Model {
    fn open(source: &Source) -> Result<Self, Failure> {
        let place = Place::of(source)?;
        let config = Config::read(&place.folder).map_err(|violation| place.explain(violation))?;
        File::open(place.folder.join(TOKENIZER)).map_err(place.blame(TOKENIZER))?;
        let weights = Weights::open(&place.folder.join(WEIGHTS)).map_err(place.blame(WEIGHTS))?;
        Ok(Self { place, config, weights, cut: None, read: OnceLock::new() })
    }

    fn read(&self) -> Result<&(Tokenizer, Encoder), Failure> {
        let read = || {
            let path = self.place.folder.join(TOKENIZER);
            let (tokenizer, encoder) = thread::scope(|scope| {
                let encoder = scope.spawn(|| Encoder::read(&self.weights, &self.config));
                (caught(|| Tokenizer::read(&path, self.cut)), encoder.join())
            });
            let encoder =
                encoder.map_err(|_| "it is damaged").map_err(self.place.blame(WEIGHTS))?;
            Ok((
                tokenizer.map_err(self.place.blame(TOKENIZER))?,
                encoder.map_err(self.place.blame(WEIGHTS))?,
            ))
        };
        self.read.get_or_init(read).as_ref().map_err(Failure::clone)
    }

    pub(super) fn tokenize<'a>(
        &self,
        texts: &[impl Into<tokenizers::EncodeInput<'a>> + Copy],
    ) -> Result<Vec<Tokens>, Failure> {
        let (tokenizer, _) = self.read()?;
        caught(|| texts.iter().map(|&text| tokenizer.encode(text)).collect())
            .map_err(self.place.blame(TOKENIZER))
    }

    /// What `pool` makes of each text's states.
    pub(super) fn run(
        &self,
        texts: &[Tokens],
        pool: impl Fn(&Tensor) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<Vec<Vec<f32>>, Failure> {
        let (_, encoder) = self.read()?;
        encoder.run(&self.weights, &self.config, texts, pool).map_err(self.place.blame(WEIGHTS))
    }
}

/// The `tokenizers` crate panics on some damaged files, and that must not end a daemon.
fn caught<T>(work: impl FnOnce() -> tokenizers::Result<T>) -> tokenizers::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("it is damaged".into()))
}
