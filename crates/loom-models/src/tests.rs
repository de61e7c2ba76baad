//! These tests fetch the real models, once, into the usual cache.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::thread;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::catalog::{CATALOG, CONFIG, Part, Pinned, TOKENIZER, WEIGHTS};
use super::fetch::{Origin, install, search};
use super::hub::Hub;
use super::tokenizer::Tokenizer;
use super::{EMBEDDING, NLI, Source, fetch, identity, integrity, load};
use loom_format::inference::{Failure, Inference, Models};

const DEBERTA: &str = "cross-encoder/nli-deberta-v3-xsmall";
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
    serde_json::from_str(include_str!("../tests/reference.json")).unwrap()
}

fn named(name: &str) -> Source {
    fetch(name, None, true).unwrap();
    Source::Named(name.into())
}

fn models(nli: &str) -> Box<dyn Models + Send + Sync> {
    load(&named(EMBEDDING), &named(nli)).unwrap()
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
    let flat = |all: &[Inference]| -> Vec<f32> {
        all.iter().flat_map(|one| [one.entailment, one.neutral, one.contradiction]).collect()
    };
    for name in CATALOG.iter().map(|model| model.name).filter(|name| *name != EMBEDDING) {
        let (models, expected) = (models(name), flat(&reference.inferences[name]));
        let alone: Vec<_> = pairs.iter().flat_map(|pair| models.infer(&[*pair]).unwrap()).collect();
        assert_close(name, &flat(&alone), &expected);
        assert_close(name, &flat(&models.infer(&pairs).unwrap()), &expected);
    }
}

#[test]
fn a_pair_past_the_limit_is_not_cut_short() {
    let long = "word ".repeat(300);
    for name in CATALOG.iter().map(|model| model.name).filter(|name| *name != EMBEDDING) {
        let failure = models(name).infer(&[("a", "b"), (&long, &long)]).unwrap_err();
        assert!(matches!(failure, Failure::TooLong { limit: 512, .. }), "{failure}");
    }
}

#[test]
fn the_unigram_model_cuts_as_the_library_does() {
    let path = fetch(DEBERTA, None, true).unwrap().join(TOKENIZER);
    let ours = Tokenizer::read(&path, None).unwrap();
    assert!(matches!(ours, Tokenizer::Unigram(_)));
    let theirs: tokenizers::Tokenizer = fs::read_to_string(&path).unwrap().parse().unwrap();
    let alphabet: Vec<_> = "aeinst ETX019.-_/[]\t\0é\u{301}ßﬁ½日本語🚀𐌰𐌱▁".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = (0..2000).map(|n| (0..n % 40).map(|_| random.choice(&alphabet).unwrap()).collect());
    for text in noise.chain(reference().sentences).chain(["a [SEP] b [UNK]𐌰".to_owned()]) {
        let expected = theirs.encode(text.as_str(), true).unwrap();
        assert_eq!(ours.encode(text.as_str()).unwrap().ids, expected.get_ids(), "{text:?}");
    }
}

/// A folder of links to a model's files.
fn linked(name: &str) -> TempDir {
    let (model, folder) = (fetch(name, None, true).unwrap(), tempdir().unwrap());
    for file in [CONFIG, TOKENIZER, WEIGHTS] {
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
    let (embedding, nli) = (linked(EMBEDDING), linked(DEBERTA));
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
    let nli = linked(DEBERTA);
    for (file, damage) in damages {
        let embedding = linked(EMBEDDING);
        edit(&embedding, file, damage);
        let failure = failure(&embedding, &nli);
        assert!(failure.contains(embedding.path().join(file).to_str().unwrap()), "{failure}");
    }
}

#[test]
fn the_wrong_kind_of_model_is_refused() {
    let (embedding, nli) = (linked(EMBEDDING), linked(DEBERTA));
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

const fn abc(name: &'static str) -> Part {
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    Part { name, size: 3, sha256 }
}

/// A model each of whose files holds `abc`.
const TINY: Pinned =
    Pinned { name: "a/tiny", revision: "1f", files: [abc(CONFIG), abc(TOKENIZER), abc(WEIGHTS)] };

fn write_tiny(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    TINY.files.iter().for_each(|part| fs::write(folder.join(part.name), "abc").unwrap());
}

/// A hub that gives `count` requests this answer, and then is gone. Gives its address.
fn serve(count: usize, status: &'static str, body: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(count) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            assert!(request[0].starts_with("GET /a/tiny/resolve/1f/"));
            let head = format!("HTTP/1.1 {status}\r\nContent-Length: 3\r\nConnection: close");
            stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        }
    });
    address
}

fn download(hub: &str, folder: &Path) -> loom_format::error::Result<()> {
    install(&TINY, folder, || Ok(Origin::Hub(Hub::new(hub, None))), true)
}

#[test]
fn a_bad_download_leaves_nothing_behind() {
    for (status, body, cause) in
        [("200 OK", "abd", "SHA-256"), ("200 OK", "a", CONFIG), ("404 Not Found", "abc", "404")]
    {
        let cache = tempdir().unwrap();
        let error = download(&serve(1, status, body), cache.path()).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        let left = fs::read_dir(cache.path()).unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(left.collect::<Vec<_>>(), [".lock"]);
    }
}

#[test]
fn downloads_at_once_after_a_killed_one_fetch_each_file_once() {
    let (cache, hub) = (tempdir().unwrap(), serve(3, "200 OK", "abc"));
    fs::write(cache.path().join(".draft"), "left by a killed download").unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| download(&hub, cache.path()).unwrap());
        }
    });
    assert_eq!(fs::read(cache.path().join(WEIGHTS)).unwrap(), b"abc");
    assert!(!cache.path().join(".draft").exists());
}

#[test]
fn a_file_damaged_in_the_cache_is_found_and_fetched_again() {
    let cache = tempdir().unwrap();
    download(&serve(3, "200 OK", "abc"), cache.path()).unwrap();
    assert_eq!(integrity::check(&TINY, cache.path()), Ok(()));
    let (weights, other) = (cache.path().join(WEIGHTS), cache.path().join("other"));
    fs::write(&other, "abd").unwrap();
    fs::rename(other, weights).unwrap();
    assert_eq!(integrity::check(&TINY, cache.path()).unwrap_err().0, WEIGHTS);
    download(&serve(1, "200 OK", "abc"), cache.path()).unwrap();
    assert_eq!(integrity::check(&TINY, cache.path()), Ok(()));
}

#[test]
fn a_model_is_taken_from_a_folder_in_any_layout() {
    let take = |from: &TempDir| {
        let cache = tempdir().unwrap();
        install(&TINY, cache.path(), || search(&TINY, from.path()).map(Origin::Folder), true)
            .map(|()| fs::read_to_string(cache.path().join(WEIGHTS)).unwrap())
    };
    for place in
        ["", "a/tiny", "tiny", "models--a--tiny/snapshots/1f", "hub/models--a--tiny/snapshots/2e"]
    {
        let from = tempdir().unwrap();
        assert!(take(&from).unwrap_err().message.contains("does not hold"));
        write_tiny(&from.path().join(place));
        assert_eq!(take(&from).unwrap(), "abc");
        fs::write(from.path().join(place).join(WEIGHTS), "abd").unwrap();
        assert!(take(&from).unwrap_err().message.contains("SHA-256"));
    }
}
