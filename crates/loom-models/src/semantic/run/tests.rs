//! These tests fetch the real models, once, into the usual cache.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use loom_format::inference::{Failure, Inference, Models};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::{Shortcuts, load, load_with};
use crate::pinned::{CONFIG, EMBEDDING, FILES, NLI, PINNED, TOKENIZER, WEIGHTS};
use crate::{Source, fetch, identity};

const TOLERANCE: f32 = 1e-3;

/// Written by `tests/reference.py`.
#[derive(Deserialize)]
struct Reference {
    sentences: Vec<String>,
    pairs: Vec<(String, String)>,
    embeddings: Vec<Vec<f32>>,
    inferences: BTreeMap<String, Vec<Inference>>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../../tests/reference.json")).unwrap()
}

fn named(name: &str) -> Source {
    fetch(name, None, true).unwrap();
    Source::Named(name.into())
}

fn models(nli: &str) -> Box<dyn Models + Send + Sync> {
    load(&named(EMBEDDING), &named(nli)).unwrap()
}

fn flat(all: &[Inference]) -> Vec<f32> {
    all.iter().flat_map(|one| [one.entailment, one.neutral, one.contradiction]).collect()
}

fn assert_close(what: &str, ours: &[f32], theirs: &[f32]) {
    assert_eq!(ours.len(), theirs.len(), "{what}");
    let gaps = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs());
    let widest = gaps.max_by(f32::total_cmp).unwrap();
    println!("{what}: within {widest:e}");
    assert!(widest < TOLERANCE, "{what}: {ours:?} is not {theirs:?}");
}

#[test]
fn embeddings_match_python_alone_and_in_a_batch() {
    let (reference, models) = (reference(), models(NLI));
    let sentences: Vec<_> = reference.sentences.iter().map(String::as_str).collect();
    let alone: Vec<_> = sentences.iter().flat_map(|text| models.embed(&[text]).unwrap()).collect();
    let expected = reference.embeddings.concat();
    assert_close("alone", &alone.concat(), &expected);
    // Enough for more than one batch.
    let together = models.embed(&sentences.repeat(2)).unwrap();
    assert_close("together", &together.concat(), &expected.repeat(2));
    assert!(models.embed(&[]).unwrap().is_empty());
}

#[test]
fn inferences_match_python_alone_and_in_a_batch() {
    let reference = reference();
    let pairs: Vec<_> = reference.pairs.iter().map(|(a, b)| (a.as_str(), b.as_str())).collect();
    for name in PINNED.iter().map(|model| model.name).filter(|name| *name != EMBEDDING) {
        let (models, expected) = (models(name), flat(&reference.inferences[name]));
        let alone: Vec<_> = pairs.iter().flat_map(|pair| models.infer(&[*pair]).unwrap()).collect();
        assert_close(name, &flat(&alone), &expected);
        assert_close(name, &flat(&models.infer(&pairs).unwrap()), &expected);
    }
}

#[test]
fn a_pair_past_the_limit_is_not_cut_short() {
    let long = "word ".repeat(300);
    for name in PINNED.iter().map(|model| model.name).filter(|name| *name != EMBEDDING) {
        let failure = models(name).infer(&[("a", "b"), (&long, &long)]).unwrap_err();
        assert!(matches!(failure, Failure::TooLong { limit: 512, .. }), "{failure}");
    }
}

#[test]
fn the_shortcuts_change_no_answer() {
    let words = "we must not keep logs for 30 days <pad> [PAD] größer 日志 🚀 . , xqzj".split(' ');
    let (words, mut random) = (Vec::from_iter(words), fastrand::Rng::with_seed(1));
    let mut text =
        |length| Vec::from_iter((0..length).map(|_| *random.choice(&words).unwrap())).join(" ");
    let texts = Vec::from_iter((0..8).map(&mut text));
    let texts = Vec::from_iter(texts.iter().map(String::as_str));
    // DeBERTa reads these as 128 and 129 tokens: the most that its shortcut takes, and one more.
    let long = ["log"; 124].join(" ");
    let edges = [(long.as_str(), "log"), (long.as_str(), "log log")];
    for name in PINNED.iter().map(|model| model.name).filter(|name| *name != EMBEDDING) {
        let mut pairs = Vec::from_iter(texts.chunks(2).map(|two| (two[0], two[1])));
        pairs.extend(edges.iter().filter(|_| name == NLI));
        let [plain, fast] = [Shortcuts::NONE, Shortcuts::ALL].map(|shortcuts| {
            let models = load_with(&named(EMBEDDING), &named(name), shortcuts).unwrap();
            [models.embed(&texts).unwrap().concat(), flat(&models.infer(&pairs).unwrap())].concat()
        });
        assert_close(name, &fast, &plain);
    }
}

/// A folder of links to a model's files.
fn linked(name: &str) -> TempDir {
    let (model, folder) = (fetch(name, None, true).unwrap(), tempdir().unwrap());
    for file in FILES {
        symlink(model.join(file), folder.path().join(file)).unwrap();
    }
    folder
}

/// Puts an edited copy in the place of one link.
fn edit(folder: &TempDir, file: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let path = folder.path().join(file);
    let mut bytes = fs::read(&path).unwrap();
    change(&mut bytes);
    fs::remove_file(&path).unwrap();
    fs::write(path, bytes).unwrap();
}

fn configure(folder: &TempDir, key: &str, value: Value) {
    edit(folder, CONFIG, |bytes| {
        let mut config: Value = serde_json::from_slice(bytes).unwrap();
        config[key] = value;
        *bytes = config.to_string().into();
    });
}

fn source(folder: &TempDir) -> Source {
    Source::Folder(folder.path().into())
}

fn failure(embedding: &TempDir, nli: &TempDir) -> String {
    let run = load(&source(embedding), &source(nli))
        .and_then(|models| models.embed(&["a"]).and_then(|_| models.infer(&[("a", "b")])));
    run.unwrap_err().to_string()
}

#[test]
fn a_folder_is_a_model_whose_labels_come_in_its_own_order() {
    let (embedding, nli) = (linked(EMBEDDING), linked(NLI));
    let before = identity(&source(&nli)).unwrap();
    configure(&nli, "id2label", json!({"0": "ENTAILMENT", "1": "neutral", "2": "contradiction"}));
    assert_ne!(identity(&source(&nli)).unwrap(), before);
    let models = load(&source(&embedding), &source(&nli)).unwrap();
    assert!(models.infer(&[("Ship it.", "Do not ship it.")]).unwrap()[0].entailment > 0.9);

    fs::remove_file(nli.path().join(TOKENIZER)).unwrap();
    assert_eq!(identity(&source(&nli)), None);
    assert!(
        load(&source(&embedding), &source(&nli)).err().unwrap().to_string().contains(TOKENIZER)
    );
}

#[test]
fn a_damaged_file_is_named() {
    type Damage = fn(&mut Vec<u8>);
    let halve: Damage = |bytes| bytes.truncate(bytes.len() / 2);
    let damages: [(_, Damage); 6] = [
        (CONFIG, halve),
        (TOKENIZER, halve),
        (WEIGHTS, halve),
        (WEIGHTS, Vec::clear),
        (WEIGHTS, |bytes| bytes[..64].fill(0xff)),
        // These bytes read as NaN.
        (WEIGHTS, |bytes| bytes[80_000_000..80_001_000].fill(0xff)),
    ];
    let nli = linked(NLI);
    for (file, damage) in damages {
        let embedding = linked(EMBEDDING);
        edit(&embedding, file, damage);
        let failure = failure(&embedding, &nli);
        assert!(failure.contains(embedding.path().join(file).to_str().unwrap()), "{failure}");
    }
}

#[test]
fn the_wrong_kind_of_model_is_refused() {
    let (embedding, nli) = (linked(EMBEDDING), linked(NLI));
    assert!(failure(&embedding, &embedding).contains("id2label"));
    assert!(failure(&nli, &nli).contains("classifier"));
    for (key, value, cause) in [
        ("model_type", json!("gpt2"), "gpt2"),
        ("hidden_act", json!("relu"), "relu"),
        ("num_attention_heads", json!(0), "num_attention_heads"),
        ("num_hidden_layers", json!(3), "more layers"),
        ("hidden_size", json!(768), "shape"),
    ] {
        let embedding = linked(EMBEDDING);
        configure(&embedding, key, value);
        let failure = failure(&embedding, &nli);
        assert!(failure.contains(cause), "{failure}");
    }
}
