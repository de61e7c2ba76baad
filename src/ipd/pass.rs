//! The order of a pass: A, then B, then C, with D before and after.

use super::guardian::{self, Entry};
use super::inputs::{Inputs, Parts};
use super::interpretation::{Interpretation, Request, Status, StreamFacts};
use super::invariants::{self, Check, Outcome};
use super::operators::Stream;
use super::selection::{self, Findings};
use super::signal::Config;
use super::wording::{list, quote};
use super::{contract, envelope, stream, summary};
use crate::text::Flaw;

/// Task T-01.
pub(super) fn full(inputs: &Inputs) -> Interpretation {
    let mut result = Interpretation::new("T-01", &inputs.name, inputs.fingerprint());
    match &inputs.parts {
        Ok(parts) if admit(&mut result, parts) => {
            // Both are read even if one halts, so that the author learns all that is needed.
            fill_envelope(&mut result, parts, &inputs.substrates);
            if let Some(stream) = read_stream(&mut result, parts) {
                if result.requests.is_empty() {
                    operate(&mut result, &stream, &parts.signal.config, inputs);
                }
                result.samples = Some(stream);
            }
        }
        Ok(_) => {}
        Err(requests) => result.requests.clone_from(requests),
    }
    conclude(result)
}

fn admit(result: &mut Interpretation, parts: &Parts) -> bool {
    let signal = &parts.signal;
    result.signal_id.clone_from(&signal.id);
    result.raw_query.clone_from(&signal.raw_query);
    if let Some((warning, flaw)) = guardian::check_anchor(&signal.anchor) {
        result.drift_log.push(warning);
        result.requests.push(Request::new(&result.signal, flaw));
        return false;
    }
    result.settings = Some(signal.config.clone());
    result.remarks.clone_from(&signal.remarks);
    true
}

fn fill_envelope(result: &mut Interpretation, parts: &Parts, substrates: &[String]) {
    let (file, answers) = match &parts.answers {
        Ok(found) => found,
        Err(requests) => return result.requests.extend_from_slice(requests),
    };
    let (envelope, mut requests) = envelope::resolve(file, answers, substrates);
    if parts.is_bare {
        let stem = file.rsplit_once('.').map_or(file.as_str(), |(stem, _)| stem);
        let home = quote(&format!("{stem}.yaml"));
        for request in &mut requests {
            request.remedy = format!("in {home} beside it, {}", request.remedy);
        }
    }
    result.requests.extend(requests);
    result.unresolved = envelope.unresolved().collect();
    result.invariants = envelope.invariants().iter().map(|it| Check::not_reached(it)).collect();
    result.envelope_sha256 = Some(envelope.sha256());
    result.envelope = Some(envelope);
}

fn read_stream(result: &mut Interpretation, parts: &Parts) -> Option<Stream> {
    let signal = &parts.signal;
    let (file, reading) = match &parts.stream_file {
        Ok(Some(file)) => (&file.name, stream::from_file(&file.name, &file.text, &signal.binding)),
        Ok(None) => (&result.signal, signal.read_inline()?),
        Err(request) => {
            result.requests.push(request.clone());
            return None;
        }
    };
    let usable = reading.and_then(|reading| {
        let (length, gaps) = stream::length_and_gaps(&reading.stream);
        let kind =
            if matches!(reading.stream, Stream::Numeric(_)) { "numeric" } else { "symbolic" };
        let column = reading.column;
        result.stream = Some(StreamFacts { file: file.clone(), column, kind, length, gaps });
        result.remarks.extend(reading.remarks);
        match stream::lacks_structure(&reading.stream) {
            Some(flaw) => Err(Flaw { line: signal.inline_line(), ..flaw }),
            None => Ok(reading.stream),
        }
    });
    usable.map_err(|flaw| result.requests.push(Request::new(file, flaw))).ok()
}

fn operate(result: &mut Interpretation, stream: &Stream, config: &Config, inputs: &Inputs) {
    let Some(envelope) = &result.envelope else { return };
    let (length, _) = stream::length_and_gaps(stream);
    result.suppressed = selection::suppressions(envelope, config, length, inputs.pattern_limit);
    let findings = selection::run(stream, config, &result.suppressed, &inputs.progress);
    if let Some(operator) = contract::breach(&findings, length) {
        let message = format!("the output of `{}` is outside its schema", operator.name());
        return halt_for_own_fault(result, Entry::halt("output_contract", message));
    }
    let too_long = config.window_sizes.iter().flatten().filter(|&&size| size > length / 2);
    let too_long = list(too_long.map(usize::to_string));
    if findings.patterns.is_some() && !too_long.is_empty() {
        let remark = "Window sizes that do not fit twice in the stream were not searched";
        result.remarks.push(format!("{remark}: {too_long}."));
    }
    let check = |invariant: &String| invariants::check(invariant, stream, &findings);
    result.invariants = envelope.invariants().iter().map(check).collect();
    result.status = Status::Complete;
    for check in result.invariants.iter().filter(|check| check.outcome == Outcome::Violated) {
        let message = format!("{} is violated", quote(&check.invariant));
        result.drift_log.push(Entry::halt("invariant", message));
        result.status = Status::Withheld;
    }
    if result.status == Status::Complete {
        result.findings = findings;
    }
}

/// Words the summary, and gives the guardian the last say on a result that would go out.
fn conclude(mut result: Interpretation) -> Interpretation {
    result.summary = summary::of(&result);
    if result.status != Status::Halted
        && let Some(entry) = guardian::screen(&result)
    {
        result.remarks.clear();
        halt_for_own_fault(&mut result, entry);
        result.summary = summary::of(&result);
    }
    result
}

fn halt_for_own_fault(result: &mut Interpretation, entry: Entry) {
    let flaw = Flaw::new(None, &entry.message, "report this fault in loom, with the signal");
    result.requests.push(Request::new(&result.signal, flaw));
    result.drift_log.push(entry);
    result.findings = Findings::default();
    result.status = Status::Halted;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prohibited_wording_halts_a_finished_pass() {
        let mut result = Interpretation::new("T-01", "s.json", "");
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
