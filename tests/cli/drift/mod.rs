//! The drift guard. What needs the real models is built only with the feature `semantic`.

#[cfg(feature = "semantic")]
mod accuracy;
#[cfg(feature = "semantic")]
mod meaning;
mod outage;
mod tools;

use serde_json::Value;

use crate::support::*;

const RETRY: &str = "Failed uploads must be retried three times.";
const REWORDED: &str = "We must retry a failed upload three times.";

fn guarded(settings: &str) -> Root {
    let root = Root::new();
    root.settings(settings);
    root
}

/// An exchange after these joints, with more keys on its proposal. It gives the joint's name.
fn agree(
    root: &Root,
    minute: usize,
    slug: &str,
    sentence: &str,
    keys: &str,
    after: &[&str],
) -> String {
    let terms = terms(sentence, MAINTENANCE);
    let proposal = root.put(name("AZL-MSG", minute, slug), after, &format!("{terms}\n{keys}"));
    let ack = root.put(name("BOW-ACK", minute + 1, slug), &[&proposal], "");
    root.put(name("AZL-BOW-COORD", minute + 2, slug), &[&ack], &terms)
}

/// The paths of the guard's holds.
fn holds(root: &Root) -> Vec<String> {
    root.snapshot().into_keys().filter(|path| path.contains("/AXM-HOLD-")).collect()
}

fn events(root: &Root, kind: &str) -> Vec<Value> {
    root.json(&["events", "--type", kind])
}

/// The branch and state of each measurement so far.
fn routes(root: &Root) -> Vec<String> {
    let found = events(root, "DELTA_TRIAD_EVAL");
    let pairs = column(&found, "triad_branch_id").into_iter().zip(column(&found, "mrp_state"));
    pairs.map(|(branch, state)| format!("{branch} {state}")).collect()
}

/// The user's own cache, with the default models fetched into it.
#[cfg(feature = "semantic")]
fn models() -> String {
    static FETCHED: std::sync::Once = std::sync::Once::new();
    FETCHED.call_once(|| {
        // Only the download gets the caller's environment, with its proxy and certificates.
        let nowhere = Root::bare();
        let mut setup = std::process::Command::new(loom());
        Run::of(setup.args(["drift", "setup"]).env_remove("LOOM_ROOT").current_dir(&nowhere.path))
            .ok();
    });
    let set = |name| std::env::var(name).ok().filter(|value: &String| !value.is_empty());
    let cache = || set("XDG_CACHE_HOME").unwrap_or_else(|| set("HOME").unwrap() + "/.cache");
    set("LOOM_MODELS").unwrap_or_else(|| cache() + "/loom/models")
}

#[cfg(feature = "semantic")]
fn with_models(settings: &str) -> Root {
    let mut root = guarded(settings);
    root.env.push(("LOOM_MODELS", models()));
    root.loom(&["drift", "setup"]).ok();
    root
}
