//! Setting up the drift guard's models, measuring two sentences, and counting what it has done.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use loom_format::artifact::MOST_AGREEMENT_CHARS;
use loom_format::inference::Failure;
use loom_format::measure::{Measure, Relation};
use loom_format::text::{decode_lossy, tidy};
use loom_format::{Error, Result};
use loom_judge::config::{self, Config};
use loom_judge::drift::{self, Earlier, GuardModels, Later, ModelNames, Settings};
use loom_models::{self as semantic, Source};
use loom_views::drift_events::Counts;
use serde::Serialize;

use crate::feed::Feed;
use crate::refuse;
use crate::session::WriteSession;
use crate::store::models::{CachedModels, source};
use crate::store::{LedgerFile, Root};

fn cannot_run(failure: Failure) -> Error {
    let help = match semantic::BUILT {
        true => "`loom drift setup` fetches the models, and `--from DIR` takes them from a folder",
        false => "after that, run `loom drift setup`",
    };
    Error::failed(failure.to_string(), help)
}

fn default_models() -> ModelNames {
    ModelNames { embedding: semantic::EMBEDDING.into(), nli: semantic::NLI.into() }
}

/// The same root with these models, whatever its settings say.
fn with_models(root: &Root, models: ModelNames) -> Root {
    let mut root = root.clone();
    root.config.drift.get_or_insert_default().models = Some(models);
    root
}

pub struct Wishes<'a> {
    pub embedding: Option<String>,
    pub nli: Option<String>,
    pub from: Option<&'a Path>,
    pub is_quiet: bool,
}

#[derive(Serialize)]
pub struct SetUp {
    #[serde(flatten)]
    pub models: ModelNames,
    /// Outside a root the models are only fetched.
    pub enabled: bool,
    pub keystones: usize,
}

/// A folder that was named on the command line, as `loom.yaml` has to spell it.
fn settled(root: &Root, given: String) -> String {
    let folder = Path::new(&given).canonicalize().ok().filter(|folder| folder.is_dir());
    let Some(folder) = folder else { return given };
    root.relative(&folder).map_or_else(|| folder.to_string_lossy().into(), |it| format!("./{it}"))
}

/// Fetches the models, tries them, embeds what is in force, and only then turns them on.
pub fn set_up(found: Option<Root>, wishes: Wishes<'_>) -> Result<SetUp> {
    let root = found.clone().unwrap_or_else(|| Root::with_defaults(".".into()));
    let current = root.config.models().cloned().unwrap_or_else(default_models);
    let models = ModelNames {
        embedding: wishes.embedding.map_or(current.embedding, |it| settled(&root, it)),
        nli: wishes.nli.map_or(current.nli, |it| settled(&root, it)),
    };
    let settings = found.as_ref().map(|root| settings_with(root, &models)).transpose()?;
    for named in [&models.embedding, &models.nli] {
        if let Source::Named(name) = source(&root.folder, named) {
            semantic::fetch(&name, wishes.from, wishes.is_quiet)?;
        }
    }
    let cached = CachedModels::of(&with_models(&root, models.clone()));
    let cached = cached.expect("the models have just been named");
    cached.try_out().map_err(cannot_run)?;
    let Some(settings) = settings else {
        return Ok(SetUp { models, enabled: false, keystones: 0 });
    };
    let keystones = embed_ledger(&root, &cached, wishes.is_quiet)?;
    if root.config.models() != Some(&models) {
        root.replace(config::FILE_NAME, settings.as_bytes())?;
    }
    // Joints may be waiting for these models.
    WriteSession::open(root.reopen()?).map(|_| SetUp { models, enabled: true, keystones })
}

fn embed_ledger(root: &Root, cached: &CachedModels, is_quiet: bool) -> Result<usize> {
    let ledger = LedgerFile::read(root)?.ledger;
    let in_force = ledger.all().filter(|&place| ledger.is_in_force(place));
    let sentences: Vec<&str> = in_force.map(|place| &*ledger[place].terms.agreement).collect();
    let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
    let style = ProgressStyle::with_template("embedding keystones {wide_bar} {pos}/{len} {eta}");
    bar.set_style(style.expect("the template is fixed"));
    let learnt = cached.learn(&sentences, &|done, all| {
        cached.save();
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    learnt.map(|keys| keys.len()).map_err(cannot_run)
}

fn settings_with(root: &Root, models: &ModelNames) -> Result<String> {
    let old = std::fs::read(root.at(config::FILE_NAME)).unwrap_or_default();
    let text = config::with_models(&decode_lossy(&old), models);
    let read_back = Config::parse(text.as_bytes(), root.config.paths.clone());
    if root.config.models() == Some(models) || read_back.is_ok_and(|it| it.models() == Some(models))
    {
        return Ok(text);
    }
    let ModelNames { embedding, nli } = models;
    let help =
        format!("put `embedding: {embedding}` and `nli: {nli}` under `drift:`, and run this again");
    refuse("loom.yaml cannot simply be added to", help)
}

/// Two sentences to measure. By default the new one supersedes the old.
#[derive(Default)]
pub struct Pair {
    pub sentences: [String; 2],
    pub tools: [Vec<String>; 2],
    pub topic: String,
    pub locale: Option<String>,
    pub relation: Relation,
}

/// Measures each pair. Outside a root it uses the default models, if they have been fetched.
pub fn compare(root: Option<Root>, pairs: &[Pair]) -> Result<Vec<Measure>> {
    let mut lengths = pairs.iter().flat_map(|it| &it.sentences).map(|it| tidy(it).chars().count());
    if lengths.any(|length| !(1..=MOST_AGREEMENT_CHARS).contains(&length)) {
        let help = "give two agreements, each of one sentence";
        return refuse("a sentence is empty, or has over 1,000 characters", help);
    }
    let is_set_up = root.is_some();
    let root =
        root.unwrap_or_else(|| with_models(&Root::with_defaults(".".into()), default_models()));
    let cached = CachedModels::of(&root).filter(|cached| is_set_up || cached.check().is_ok());
    cached.as_ref().map(GuardModels::check).transpose().map_err(cannot_run)?;
    let settings: Settings = root.config.drift.clone().unwrap_or_default();
    let measure = |pair: &Pair| {
        let [old, new] = pair.sentences.each_ref().map(|sentence| tidy(sentence));
        let topic = tidy(&pair.topic.to_lowercase());
        let stakes = root.config.stakes_of(&topic);
        let (tools, relation) = (&pair.tools[0], pair.relation);
        let old = Earlier { id: None, sentence: &old, tools, relation, stakes };
        let (tools, locale) = (&pair.tools[1], pair.locale.as_deref());
        let new = Later { sentence: &new, tools, topic: &topic, locale, revises: None };
        drift::measure(&settings, cached.as_ref().map(|it| it as _), &old, &new).map_err(cannot_run)
    };
    pairs.iter().map(measure).collect()
}

#[derive(Serialize)]
pub struct Report {
    pub enabled: bool,
    pub models: Option<ModelNames>,
    /// What the guard cannot see, or why it cannot run.
    pub note: Option<String>,
    #[serde(flatten)]
    pub counts: Counts,
}

/// Why the models that a root names cannot be run, if they cannot. It loads them.
pub(super) fn failure(root: &Root) -> Option<Error> {
    CachedModels::of(root)?.try_out().err().map(cannot_run)
}

pub fn report(root: &Root, since: Option<&str>) -> Result<Report> {
    let mut counts = Counts::new();
    Feed::new(root, since, &[])?.advance(root)?.iter().for_each(|event| counts.take(event));
    let note = match (&root.config.drift, root.config.models()) {
        (None, _) => Some("the guard is off; `drift:` in loom.yaml turns it on, and `loom drift setup` adds its models".into()),
        (_, None) => Some(drift::WITHOUT_MODELS.to_owned()),
        _ => failure(root).map(|error| format!("{}; {}", error.message, error.help)),
    };
    let (enabled, models) = (root.config.drift.is_some(), root.config.models().cloned());
    Ok(Report { enabled, models, note, counts })
}
