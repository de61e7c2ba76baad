//! A root's models: loaded on first need and then kept, and never asked the same thing twice.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;

use loom_format::inference::{Failure, Inference, Models};
use loom_format::text::sha256;
use loom_judge::drift::{GuardModels, ModelNames, deltas};
use loom_models::{self as semantic, Source};

use super::memo::{self, Key, Memo};
use super::root::{Root, named_path};

/// Embeddings are saved after each batch, so a long first run that is cut short is not lost.
const BATCH: usize = 256;

/// A folder starts with `/`, `.` or `~`, or is there. Anything else is a model's name.
pub fn source(root: &Path, named: &str) -> Source {
    let folder = named_path(root, named);
    if named.starts_with(['/', '.', '~']) || (folder.is_dir() && !named.contains('/')) {
        Source::Folder(folder)
    } else {
        Source::Named(named.to_owned())
    }
}

type Loaded = Result<Box<dyn Models + Send + Sync>, Failure>;

pub struct CachedModels {
    root: Root,
    sources: [Source; 2],
    /// `None` for a model whose files are not there.
    identities: [Option<String>; 2],
    loaded: OnceCell<Loaded>,
    /// The embeddings, and the inferences.
    memos: [OnceCell<RefCell<Memo>>; 2],
    has_failed: Cell<bool>,
}

fn sources(root: &Root, names: &ModelNames) -> [Source; 2] {
    [&names.embedding, &names.nli].map(|name| source(&root.folder, name))
}

impl CachedModels {
    /// `None` if the root names no models. Nothing is loaded yet.
    pub fn of(root: &Root) -> Option<Self> {
        let sources = sources(root, root.config.models()?);
        Some(Self {
            root: root.clone(),
            identities: sources.each_ref().map(semantic::identity),
            sources,
            loaded: OnceCell::new(),
            memos: Default::default(),
            has_failed: Cell::new(false),
        })
    }

    /// Whether the root still names these models, and their files are as they were.
    pub(crate) fn is_current(&self, root: &Root) -> bool {
        root.config.models().is_some_and(|names| sources(root, names) == self.sources)
            && self.sources.each_ref().map(semantic::identity) == self.identities
    }

    /// Whether a model has been needed, and could not be run.
    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    fn run<T>(&self, ask: impl FnOnce(&dyn Models) -> Result<T, Failure>) -> Result<T, Failure> {
        let loaded = self.loaded.get_or_init(|| semantic::load(&self.sources[0], &self.sources[1]));
        let answer = loaded.as_ref().map_err(Clone::clone).and_then(|models| ask(&**models));
        self.has_failed.set(self.has_failed() || matches!(answer, Err(Failure::Unavailable(_))));
        answer
    }

    fn memo(&self, model: usize) -> &RefCell<Memo> {
        self.memos[model].get_or_init(|| {
            let identity = sha256(self.identities[model].as_deref().unwrap_or_default().as_bytes());
            let name = format!("{}-{}.bin", ["embeddings", "inferences"][model], &identity[..16]);
            RefCell::new(Memo::read(&self.root, &name))
        })
    }

    /// Writes what has been learnt to `.loom/`. Only a writer does so.
    pub fn save(&self) {
        for memo in self.memos.iter().filter_map(OnceCell::get) {
            memo.borrow_mut().save(&self.root);
        }
    }

    /// Sees to it that each sentence has an embedding, and gives their keys. `advance` is told how
    /// many of how many are done.
    pub fn learn(
        &self,
        sentences: &[&str],
        advance: &dyn Fn(usize, usize),
    ) -> Result<Vec<Key>, Failure> {
        let (keys, memo) =
            (Vec::from_iter(sentences.iter().map(|it| memo::key(&[it]))), self.memo(0));
        let mut unknown: Vec<(&str, Key)> =
            sentences.iter().copied().zip(keys.iter().copied()).collect();
        unknown.retain(|(_, key)| memo.borrow().get(key).is_none());
        unknown.sort_unstable_by_key(|&(sentence, key)| (sentence.len(), key));
        unknown.dedup();
        for (number, batch) in unknown.chunks(BATCH).enumerate() {
            let texts: Vec<&str> = batch.iter().map(|it| it.0).collect();
            for ((_, key), vector) in batch.iter().zip(self.run(|models| models.embed(&texts))?) {
                memo.borrow_mut().put(*key, vector);
            }
            advance(number * BATCH + batch.len(), unknown.len());
        }
        Ok(keys)
    }

    /// Loads both models and runs each once.
    pub(crate) fn try_out(&self) -> Result<(), Failure> {
        const SENTENCE: &str = "The models work.";
        self.run(|models| models.embed(&[SENTENCE]).and(models.infer(&[(SENTENCE, SENTENCE)])))
            .map(drop)
    }
}

impl Models for CachedModels {
    fn embed(&self, sentences: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        let (keys, memo) = (self.learn(sentences, &|_, _| ())?, self.memo(0).borrow());
        Ok(keys.iter().map(|key| memo.get(key).unwrap_or_default().to_vec()).collect())
    }

    /// One pair at a time, so that no answer depends on what else was asked.
    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        let infer = |&(premise, hypothesis): &(&str, &str)| {
            let (key, memo) = (memo::key(&[premise, hypothesis]), self.memo(1));
            if let Some(&[entailment, neutral, contradiction]) = memo.borrow().get(&key) {
                return Ok(Inference { entailment, neutral, contradiction });
            }
            let found = self.run(|models| models.infer(&[(premise, hypothesis)]))?[0];
            memo.borrow_mut().put(key, vec![found.entailment, found.neutral, found.contradiction]);
            Ok(found)
        };
        pairs.iter().map(infer).collect()
    }
}

impl GuardModels for CachedModels {
    fn check(&self) -> Result<(), Failure> {
        let is_there = semantic::BUILT && self.identities.iter().all(Option::is_some);
        if is_there && self.loaded.get().is_none() { Ok(()) } else { self.run(|_| Ok(())) }
    }

    fn distances(&self, sentence: &str, others: &[&str]) -> Result<Vec<f32>, Failure> {
        let (own, keys) = (self.embed(&[sentence])?.concat(), self.learn(others, &|_, _| ())?);
        let memo = self.memo(0).borrow();
        Ok(keys.iter().map(|key| deltas::cosine(&own, memo.get(key).unwrap_or_default())).collect())
    }
}
