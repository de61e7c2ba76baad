//! Class D alone (task T-08): reviews a saved report, and alters nothing.

use loom_format::text::{self, document, sha256};
use serde_json::Value;

use super::drift_log::{Entry, RULES, SIGNALS};
use super::envelope::{Consequence, FIELDS, UNRESOLVED};
use super::interpretation::{Audit, NOTES};
use super::operators::Operator;
use super::wording::quote;
use super::{guardian, handoff};

impl Audit {
    pub fn of(report: &str, bytes: &[u8]) -> Self {
        let saved = match text::decode(bytes).map(|text| parse_report(&text)) {
            Ok(Some(saved)) => saved,
            Ok(None) => return Self::unreadable(report, "it is not an `interpretation.json`"),
            Err(error) => return Self::unreadable(report, &error.message),
        };
        let mut entries: Vec<_> = items(&saved["drift_log"]).filter_map(recorded).collect();
        for result in
            [&saved].into_iter().chain(items(&saved["substrates"])).chain(items(&saved["columns"]))
        {
            entries.extend(faults(result));
        }
        let status = saved["status"].as_str().map(str::to_owned);
        Self { report: report.to_owned(), status, clear: entries.is_empty(), entries, notes: NOTES }
    }

    pub fn unreadable(report: &str, cause: &str) -> Self {
        let entries = vec![Entry::halt("output_contract", format!("cannot audit it: {cause}"))];
        Self { report: report.to_owned(), status: None, clear: false, entries, notes: NOTES }
    }
}

/// The tree of a text that is an `interpretation.json`.
pub(super) fn parse_report(text: &str) -> Option<Value> {
    let tree = document::json(text).ok()?;
    (tree.get("inputs_sha256").is_some() && tree.get("status").is_some()).then_some(tree)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn recorded(entry: &Value) -> Option<Entry> {
    let signal = SIGNALS.into_iter().find(|it| entry["signal"] == *it)?;
    let rule = RULES.into_iter().find(|it| entry["rule"] == *it)?;
    Some(Entry { signal, rule, message: entry["message"].as_str()?.to_owned() })
}

fn faults(result: &Value) -> Vec<Entry> {
    let hash = result["envelope_sha256"].as_str();
    let halts = |rule| move |message| Entry::halt(rule, message);
    let envelope = envelope_faults(result).into_iter().map(halts("envelope_integrity"));
    let contract = contract_faults(result).into_iter().map(halts("output_contract"));
    let wording = wording_fault(result).map(halts("prohibited_content"));
    let package = items(&result["handoffs"]).find_map(|it| handoff::check(it, hash).err());
    envelope.chain(contract).chain(wording).chain(package).collect()
}

fn outputs(result: &Value) -> impl Iterator<Item = (Operator, &Value)> {
    let keys = ["patterns", "periodicity", "local_symmetry", "transition_topology"];
    let operators = Operator::ALL.into_iter().map(|(_, operator)| operator);
    operators.zip(keys.map(|key| &result[key])).filter(|(_, it)| !it.is_null())
}

fn envelope_faults(result: &Value) -> Vec<String> {
    let envelope = &result["envelope"];
    let Some(fields) = envelope.as_object() else {
        let ran = outputs(result).next();
        return Vec::from_iter(ran.map(|_| "operators ran without an envelope".to_owned()));
    };
    let mut faults = Vec::new();
    if !fields.keys().eq(FIELDS.iter().map(|field| field.name)) {
        faults.push("the envelope does not have the twelve fields in order".to_owned());
    } else if result["envelope_sha256"] != sha256(envelope.to_string().as_bytes()) {
        faults.push("the envelope was changed after it was filled".to_owned());
    }
    let is_open = |field: &str| envelope[field] == UNRESOLVED;
    for field in FIELDS.iter().filter(|it| matches!(it.if_unresolved, Consequence::Halt(_))) {
        if result["status"] == "complete" && is_open(field.name) {
            faults.push(format!("the pass is complete with `{}` unresolved", field.name));
        }
    }
    for (operator, _) in outputs(result) {
        let open = operator.needs().iter().find(|field| is_open(field));
        faults.extend(open.map(|it| format!("`{operator}` ran with `{it}` unresolved")));
    }
    faults
}

fn contract_faults(result: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    if result["notes"] != NOTES {
        faults.push("the structural-only note is missing or rewritten".to_owned());
    }
    let is_complete = result["status"] == "complete";
    for (invariant, outcome) in result["invariants"].as_object().into_iter().flatten() {
        if is_complete && outcome == "violated" {
            faults.push(format!("the pass is complete with {} violated", quote(invariant)));
        }
    }
    let is_selected = |name: &str| items(&result["settings"]["select"]).any(|it| it == name);
    for (name, operator) in Operator::ALL {
        let is_due = is_selected(name) && result["suppressed"][name].is_null();
        let fault = match outputs(result).find(|(it, _)| *it == operator) {
            Some(_) if !is_complete => "has output in a pass that is not complete",
            Some(_) if !is_due => "ran although it is not selected, or is suppressed",
            Some((_, output)) if overstates(output) => "has a score outside 0 to 1",
            None if is_complete && is_due && !result["stream"].is_null() => "has lost its output",
            _ => continue,
        };
        faults.push(format!("`{name}` {fault}"));
    }
    faults
}

fn overstates(output: &Value) -> bool {
    let confidences = items(&output["transitions"]).map(|it| &it["confidence"]);
    let similarities = items(output).flat_map(|it| items(&it["similarity_range"]));
    let scores = [&output["confidence"], &output["symmetry_score"]].into_iter();
    let mut scores = scores.chain(confidences).chain(similarities).filter_map(Value::as_f64);
    scores.any(|score| !(0.0..=1.0).contains(&score))
}

/// A halt's summary may hold a parser's or the system's words, so only its findings are screened.
fn wording_fault(result: &Value) -> Option<String> {
    let sentences = [&result["summary"]].into_iter().chain(items(&result["remarks"]));
    let kinds = items(&result["transition_topology"]["transitions"]).map(|it| &it["type"]);
    let labels = items(&result["local_symmetry"]["regions"]).chain(kinds);
    let worded = sentences.filter(|_| result["status"] != "halted").chain(labels);
    let kind = worded.filter_map(Value::as_str).find_map(guardian::prohibited)?;
    Some(format!("the report's wording holds {kind}"))
}
