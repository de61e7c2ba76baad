//! The packages in which one class hands its work to the next.

use loom_format::text::sha256;
use serde::Serialize;
use serde_json::{Value, json};

use super::drift_log::Entry;
use super::interpretation::Interpretation;
use super::invariants::Check;
use super::signal::ANCHOR;
use super::standing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) enum Class {
    A,
    B,
    C,
    D,
}

pub(super) const KEYS: [&str; 8] = [
    "handoff_id",
    "source_class",
    "target_class",
    "session_anchor",
    "envelope",
    "payload",
    "invariant_status",
    "timestamp",
];

/// Adds a package to the result, if the class that receives it accepts it.
pub(super) fn send(
    result: &mut Interpretation,
    [source, target]: [Class; 2],
    payload: Value,
) -> Result<(), Entry> {
    let results = [&*result].into_iter().chain(result.substrates.iter().flatten());
    let is_violated = results.flat_map(|it| &it.invariants).any(Check::is_violated);
    let seed = json!([result.inputs_sha256, result.envelope_sha256, result.handoffs.len()]);
    let package = json!({
        "handoff_id": uuid(&sha256(seed.to_string().as_bytes())),
        "source_class": source,
        "target_class": target,
        "session_anchor": ANCHOR,
        "envelope": result.envelope,
        "payload": payload,
        "invariant_status": if is_violated { "violation_flagged" } else { "all_clear" },
        "timestamp": result.timestamp,
    });
    check(&package, result.envelope_sha256.as_deref())?;
    result.handoffs.push(package);
    Ok(())
}

/// What a receiver checks: the anchor, every key, and that the envelope is the one that was filled.
pub(super) fn check(package: &Value, envelope_sha256: Option<&str>) -> Result<(), Entry> {
    if !package["session_anchor"].as_str().is_some_and(standing::is_anchor) {
        let message = "a handoff package has no valid `session_anchor`".to_owned();
        return Err(Entry { signal: "WARN", rule: "session_anchor", message });
    }
    if let Some(key) = KEYS.iter().find(|key| package.get(key).is_none()) {
        return Err(Entry::halt("handoff", format!("a handoff package has no `{key}`")));
    }
    let envelope = Some(&package["envelope"]).filter(|it| !it.is_null());
    if envelope.map(|it| sha256(it.to_string().as_bytes())).as_deref() != envelope_sha256 {
        let message = "a handoff package carries another envelope than the pass".to_owned();
        return Err(Entry::halt("envelope_integrity", message));
    }
    Ok(())
}

/// A UUID of version 8, which leaves the bits to the application, from a hexadecimal hash.
fn uuid(hash: &str) -> String {
    let [a, b, c, d, e] = [0..8, 8..12, 12..15, 15..18, 18..30].map(|digits| &hash[digits]);
    format!("{a}-{b}-8{c}-8{d}-{e}")
}
