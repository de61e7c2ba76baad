//! The order of a pass: A, then B, then C, with D before and after.

use loom_format::TextError;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::drift_log::Entry;
use super::handoff::{self, Class};
use super::inputs::{EnvelopeFile, Inputs, Parts, Work};
use super::interpretation::{Audit, Interpretation, Status, StreamFacts};
use super::invariants::Check;
use super::limits::{MOST_COLUMNS, MOST_SAMPLES};
use super::request::Request;
use super::selection::{self, Findings};
use super::standing::{self, Standing};
use super::stream::Binding;
use super::task::Task;
use super::wording::quote;
use super::{envelope, given_envelope, guardian, operating, provisions, stream, summary};

pub(super) fn make(inputs: &Inputs) -> Interpretation {
    let mut result = blank(inputs);
    match (&inputs.parts, &inputs.work) {
        (Ok(parts), _) if !admit(&mut result, parts, inputs.settings.standing) => {}
        (Err(requests), _) | (_, Err(requests)) => result.requests.clone_from(requests),
        (Ok(parts), Ok(Work::Own)) => match prepare(&mut result, parts, inputs) {
            keys if keys.is_empty() || !result.requests.is_empty() => operate(&mut result),
            keys => each_column(&mut result, parts, inputs, keys),
        },
        (_, Ok(Work::Substrates(members))) => integrate(&mut result, members, inputs),
        (_, Ok(Work::Lineage(map))) => {
            result.lineage_map = Some(map.clone());
            result.status = Status::Complete;
        }
        (_, Ok(Work::Audit(audits))) => review(&mut result, audits),
    }
    conclude(result)
}

fn blank(inputs: &Inputs) -> Interpretation {
    Interpretation::new(inputs.task, &inputs.name, inputs.fingerprint(), &inputs.timestamp)
}

/// Class D, before anything runs.
fn admit(result: &mut Interpretation, parts: &Parts, standing: Standing) -> bool {
    let signal = &parts.signal;
    result.signal_id.clone_from(&signal.id);
    result.raw_query.clone_from(&signal.raw_query);
    let flagged = || {
        let message = "the handoff package is marked `violation_flagged`";
        let help = "resolve the violation, and fill the envelope again";
        let error = TextError::new(None, message, help);
        signal.is_flagged.then(|| (vec![Entry::halt("invariant", message.into())], error))
    };
    if let Some((entries, error)) = standing::rejection(&signal.anchor, standing).or_else(flagged) {
        result.drift_log.extend(entries);
        result.ask(error);
        return false;
    }
    result.remarks.clone_from(&signal.remarks);
    true
}

/// Class A. Envelope and stream are both read even if one halts, so that the author learns all
/// that is needed. If several columns are each to have a pass, it gives their keys.
fn prepare(result: &mut Interpretation, parts: &Parts, inputs: &Inputs) -> Vec<String> {
    let mut config = parts.signal.config.clone();
    if let Some(only) = inputs.task.only_operator() {
        if !config.select.contains(&only) {
            let message = format!("{} runs `{only}`, which `query.select` leaves out", inputs.task);
            result.ask(TextError::new(None, message, "select it, or choose another task"));
        }
        config.select = vec![only];
    }
    result.settings = Some(config);
    match given_envelope::missing(inputs.task, parts) {
        Some(error) => result.ask(error),
        None => fill_envelope(result, parts, &inputs.settings.substrates),
    }
    let filled = result.envelope_sha256.as_deref();
    if let Some(error) = given_envelope::changed(inputs.task, parts, filled) {
        result.drift_log.push(Entry::halt("envelope_integrity", error.message.clone()));
        result.ask(error);
    }
    if inputs.task == Task::EnvelopeOnly && result.requests.is_empty() {
        result.invariants.iter_mut().for_each(|it| it.detail = "no operator ran".into());
        result.status = Status::Complete;
        return Vec::new();
    }
    let keys = (inputs.task != Task::EnvelopeOnly).then(|| read_stream(result, parts)).flatten();
    if let (Some(envelope), Some(config)) = (&result.envelope, &result.settings) {
        let length = result.stream.as_ref().map_or(0, |it| it.length);
        result.suppressed =
            selection::suppressions(envelope, config, length, inputs.settings.pattern_limit);
    }
    keys.unwrap_or_default()
}

fn fill_envelope(result: &mut Interpretation, parts: &Parts, substrates: &[String]) {
    let EnvelopeFile { name: file, answers, .. } = match &parts.envelope {
        Ok(found) => found,
        Err(requests) => return result.requests.extend_from_slice(requests),
    };
    let (envelope, mut requests) = envelope::resolve(file, answers, substrates);
    if parts.is_bare {
        let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
        let home = quote(&format!("{stem}.yaml"));
        for request in &mut requests {
            let flag = request
                .field
                .map(|it| format!(", or give `{}`", provisions::flag(it)))
                .unwrap_or_default();
            request.remedy = format!("in {home} beside it, {}{flag}", request.remedy);
        }
    }
    result.requests.extend(requests);
    result.unresolved = envelope.unresolved().collect();
    result.invariants = envelope.invariants().iter().map(|it| Check::not_reached(it)).collect();
    result.envelope_sha256 = Some(envelope.sha256());
    result.envelope = Some(envelope);
}

/// Gives the keys of the columns, if it reads no stream but finds several.
fn read_stream(result: &mut Interpretation, parts: &Parts) -> Option<Vec<String>> {
    let signal = &parts.signal;
    let binding = &Binding {
        key: result.column.clone().or(signal.binding.key.clone()),
        ..signal.binding.clone()
    };
    let (file, reading) = match &parts.stream_file {
        Ok(Some(file)) => (&file.name, stream::from_file(&file.name, &file.text, binding)),
        Ok(None) => (&result.signal, signal.read_inline(binding)?),
        Err(request) => {
            result.requests.push(request.clone());
            return None;
        }
    };
    if let Some(keys) = reading.as_ref().ok().map(|it| &it.keys).filter(|it| !it.is_empty()) {
        return Some(keys.clone());
    }
    let usable = reading.and_then(|reading| {
        let (length, gaps) = stream::length_and_gaps(&reading.stream);
        let kind = if reading.stream.numbers().is_some() { "numeric" } else { "symbolic" };
        let column = reading.column;
        result.stream = Some(StreamFacts { file: file.clone(), column, kind, length, gaps });
        result.remarks.extend(reading.remarks);
        result.axis = reading.axis;
        match stream::lacks_structure(&reading.stream) {
            Some(error) => Err(TextError { line: signal.inline_line(), ..error }),
            None => Ok(reading.stream),
        }
    });
    result.samples = usable.map_err(|error| result.requests.push(Request::new(file, error))).ok();
    None
}

/// Classes B and C, if class A has left nothing to ask for.
fn operate(result: &mut Interpretation) {
    let Some(stream) = result.samples.take_if(|_| result.requests.is_empty()) else { return };
    if let Err(entry) = operating::run(result, stream) {
        halt_for_own_fault(result, entry);
    }
}

/// A pass on each of these columns. One that cannot be read, or is constant, stops no other.
fn each_column(whole: &mut Interpretation, parts: &Parts, inputs: &Inputs, keys: Vec<String>) {
    let too_much = |what| {
        TextError::new(
            None,
            format!("the table has more than {what}"),
            "name one column, or split the table",
        )
    };
    if keys.len() > MOST_COLUMNS {
        return whole.ask(too_much(format!("{MOST_COLUMNS} columns of values")));
    }
    let (mut results, mut samples) = (Vec::new(), 0);
    for key in keys {
        let mut result = Interpretation { column: Some(key), ..blank(inputs) };
        prepare(&mut result, parts, inputs);
        samples += result.stream.as_ref().map_or(0, |it| it.length);
        if samples > MOST_SAMPLES {
            return whole
                .ask(too_much(format!("{} million samples in all", MOST_SAMPLES / 1_000_000)));
        }
        results.push(result);
    }
    for result in &mut results {
        operate(result);
        result.summary = summary::of(result);
        whole.drift_log.extend(result.drift_log.iter().cloned());
    }
    let has = |status: &Status| results.iter().any(|result| result.status == *status);
    whole.status =
        [Status::Withheld, Status::Complete].into_iter().find(has).unwrap_or(Status::Halted);
    if whole.status == Status::Halted {
        whole.requests.extend(results.iter().flat_map(|it| it.requests.clone()));
    }
    whole.columns = Some(results);
}

/// Task T-09. No operator starts until every envelope is filled, and no output goes out unless
/// every substrate's may.
fn integrate(whole: &mut Interpretation, members: &[Parts], inputs: &Inputs) {
    let prepared = |parts| {
        let mut result = blank(inputs);
        if admit(&mut result, parts, Standing::Clear)
            && !prepare(&mut result, parts, inputs).is_empty()
        {
            result.ask(TextError::new(
                None,
                "a substrate has one stream",
                "name its column as `stream_key`",
            ));
        }
        result
    };
    let mut results: Vec<_> = members.iter().map(prepared).collect();
    for later in 1..results.len() {
        let hash = &results[later].envelope_sha256;
        let same = |it: &Interpretation| hash.is_some() && it.envelope_sha256 == *hash;
        if let Some(first) = results[..later].iter().position(same) {
            let message = format!("it has the same envelope as substrate {}", first + 1);
            let help = "fill one envelope for each substrate";
            results[later].ask(TextError::new(None, message, help));
        }
    }
    if results.iter().all(|result| result.requests.is_empty()) {
        results.par_iter_mut().for_each(operate);
    }
    let has = |status: &Status| results.iter().any(|result| result.status == *status);
    let worst = [Status::Halted, Status::Withheld].into_iter().find(has);
    whole.status = worst.unwrap_or(Status::Complete);
    for (result, number) in results.iter_mut().zip(1..) {
        let numbered = |text: &str| format!("substrate {number}: {text}");
        let requests = result.requests.iter().cloned();
        whole.requests.extend(requests.map(|it| Request { cause: numbered(&it.cause), ..it }));
        let entries = result.drift_log.iter().cloned();
        whole.drift_log.extend(entries.map(|it| Entry { message: numbered(&it.message), ..it }));
        if whole.status != Status::Complete && result.requests.is_empty() {
            (result.status, result.findings) = (Status::Withheld, Findings::default());
        }
        result.summary = summary::of(result);
    }
    whole.substrates = Some(results);
}

/// Task T-08.
fn review(result: &mut Interpretation, audits: &[Audit]) {
    let help = "mend its signal, and make the pass again";
    for audit in audits {
        let errors = audit.entries.iter().map(|entry| TextError::new(None, &entry.message, help));
        result.requests.extend(Request::each(&audit.report, errors.collect()));
    }
    if result.requests.is_empty() {
        result.status = Status::Complete;
    }
    result.audit = Some(audits.to_vec());
}

/// Writes the summary, and has the guardian screen a result that is not halted.
fn conclude(mut result: Interpretation) -> Interpretation {
    result.summary = summary::of(&result);
    let screened = (result.status != Status::Halted).then(|| guardian::screen(&result));
    if let Some(entry) = screened.flatten() {
        result.remarks.clear();
        halt_for_own_fault(&mut result, entry);
    }
    if let Err(entry) = escalate(&mut result) {
        halt_for_own_fault(&mut result, entry);
    }
    result.summary = summary::of(&result);
    result
}

/// The last class at work hands the result to the guardian, which answers with its signals.
fn escalate(result: &mut Interpretation) -> Result<(), Entry> {
    if result.task == Task::Audit {
        return Ok(());
    }
    let has_operated = !result.handoffs.is_empty() || result.members().is_some();
    let last = if has_operated { Class::C } else { Class::A };
    let status = json!({"status": result.status});
    handoff::send(result, [last, Class::D], status)?;
    let signals: Value = result.drift_log.iter().map(|entry| entry.signal).collect();
    handoff::send(result, [Class::D, last], json!({"signals": signals}))
}

fn halt_for_own_fault(result: &mut Interpretation, entry: Entry) {
    result.ask(TextError::new(None, &entry.message, "report this fault in loom, with the signal"));
    result.drift_log.push(entry);
    result.findings = Findings::default();
    (result.substrates, result.columns) = (None, None);
    result.status = Status::Halted;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prohibited_wording_halts_a_finished_pass() {
        let mut result = Interpretation::new(Task::Full, "s.json", "", "");
        result.status = Status::Complete;
        result.findings.patterns = Some(Vec::new());
        result.remarks.push("The step is due to load.".into());
        let result = conclude(result);
        assert_eq!((result.status, &result.findings.patterns), (Status::Halted, &None));
        let entry = &result.drift_log[0];
        assert_eq!((entry.signal, entry.rule), ("HALT", "prohibited_content"));
        assert!(!result.to_json().contains("due to"));
    }
}
