//! Classes B and C: the operators run one at a time, and the invariants are checked after each.

use serde_json::json;

use super::drift_log::Entry;
use super::handoff::{self, Class};
use super::interpretation::{Checked, Interpretation, Status};
use super::operators::{self, Operator, Stream};
use super::selection::{self, Findings};
use super::task::Task;
use super::wording::{list, quote};
use super::{contract, invariants};

/// Checks every invariant on what is known so far, and gives whether all may still hold.
fn check(
    result: &mut Interpretation,
    stream: &Stream,
    findings: &Findings,
    after: Operator,
) -> bool {
    let checks =
        result.invariants.iter().map(|it| invariants::check(&it.invariant, stream, findings));
    result.invariants = checks.collect();
    let violated = Vec::from_iter(
        result.invariants.iter().filter(|it| it.is_violated()).map(|it| it.invariant.clone()),
    );
    result.invariant_checks.push(Checked { after, violated });
    result.invariants.iter().all(|it| !it.is_violated())
}

/// The error is a fault of loom's own.
pub(super) fn run(result: &mut Interpretation, stream: Stream) -> Result<(), Entry> {
    let Some(config) = result.settings.clone().filter(|_| result.envelope.is_some()) else {
        return Err(Entry::halt("envelope_integrity", "the operators have no envelope".into()));
    };
    // A saved envelope comes from class C's storage, not from a new interrogation.
    let source = if result.task == Task::Rerun { Class::C } else { Class::A };
    let (order, length) =
        (json!({"stream": result.stream, "select": config.select}), stream.length());
    handoff::send(result, [source, Class::B], order)?;
    let tamed = operators::set_aside(&stream).map(|(tamed, wild)| {
        let places = list(wild.into_iter().map(|it| result.place(it)));
        result.remarks.push(format!(
            "Set aside as gaps, since nothing else would show beside them: the samples at {places}."
        ));
        tamed
    });

    let held_back = Vec::from_iter(result.suppressed.iter().map(|it| it.operator));
    let due = Vec::from_iter(config.select.iter().copied().filter(|it| !held_back.contains(it)));
    let (mut findings, mut ran) = (Findings::default(), Vec::new());
    let prepared = std::cell::LazyCell::new(|| {
        operators::normalize(tamed.as_ref().unwrap_or(&stream), config.normalization)
    });
    for &operator in &due {
        selection::run(operator, &prepared, &config, &mut findings);
        ran.push(operator);
        if !check(result, &stream, &findings, operator) {
            break;
        }
    }
    drop(prepared);
    if due.is_empty() {
        result.invariants = result
            .invariants
            .iter()
            .map(|it| invariants::check(&it.invariant, &stream, &findings))
            .collect();
    }
    result.samples = Some(tamed.unwrap_or(stream));
    handoff::send(result, [Class::B, Class::C], json!({"ran": ran, "suppressed": held_back}))?;
    if let Some(operator) = contract::breach(&findings, length) {
        return Err(Entry::halt(
            "output_contract",
            format!("the output of `{operator}` is outside its schema"),
        ));
    }
    let sizes = config.pattern.window_sizes.iter().flatten();
    let too_long = list(sizes.filter(|&&size| size > length / 2).map(usize::to_string));
    if findings.patterns.is_some() && !too_long.is_empty() {
        let remark = "Window sizes that do not fit twice in the stream were not searched";
        result.remarks.push(format!("{remark}: {too_long}."));
    }
    result.status = Status::Complete;
    for check in result.invariants.iter_mut().filter(|check| check.is_violated()) {
        let label = result
            .axis
            .as_ref()
            .zip(check.position)
            .map(|(axis, at)| format!(", at {}", quote(&axis.label(at))));
        check.detail += &label.unwrap_or_default();
        result
            .drift_log
            .push(Entry::halt("invariant", format!("{} is violated", quote(&check.invariant))));
        result.status = Status::Withheld;
    }
    if result.status == Status::Complete {
        result.findings = findings;
    }
    Ok(())
}
