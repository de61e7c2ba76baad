//! `loom ipd schema`.

use super::*;

#[test]
fn the_signal_schema_takes_the_example_the_template_and_the_docs() {
    let schema = Schema::of(&["ipd", "schema"]);
    let mut signals = texts(&["examples"], ".json");
    signals.extend(texts(&["tests/format-1"], "-load.json"));
    signals.push(printed(&["ipd", "new"]));
    let shown = documented(&["envelope", "substrates"]);
    signals.iter().map(|text| yaml(text)).chain(shown).for_each(|it| schema.accepts(&it));
}

#[test]
fn the_signal_schema_refuses_mistakes_with_or_without_the_wrappers() {
    let schema = Schema::of(&["ipd", "schema"]);
    for (wrapper, keys) in [
        ("query_envelope", "{query: {select: [patern]}}"),
        ("query_envelope", "{query: {where: {min_similarity: 85}}}"),
        ("query_envelope", "{input_binding: {source: data.csv}}"),
        ("signal_input", "{stream: 7}"),
        ("envelope", "{invariants: {finite: true}}"),
    ] {
        schema.refuses(&yaml(keys));
        schema.refuses(&yaml(&format!("{wrapper}: {keys}")));
    }
}

#[test]
fn the_interpretation_schema_takes_the_report_of_each_task() {
    let (schema, folder) = (Schema::of(&["ipd", "schema", "interpretation"]), Root::bare());
    schema.accepts(&yaml(&texts(&["tests/format-1"], "/interpretation.json")[0]));
    let example = &texts(&["examples"], ".json")[0];
    folder.write("one.json", example);
    folder.write("blank.yaml", printed(&["ipd", "new"]));
    let other = example.replace("Conditions", "Incident");
    folder.write("two.json", format!(r#"{{"task": "T-09", "substrates": [{example}, {other}]}}"#));
    let report = |args: &[&str]| folder.json(&[&["ipd", "run"], args].concat()).remove(0);
    for task in 1..=10 {
        schema.accepts(&report(&["one.json", "--task", &format!("T-{task:02}")]));
    }
    schema.accepts(&report(&["blank.yaml"]));
    schema.accepts(&report(&["two.json"]));
    report(&["one.json", "--out", "saved"]);
    schema.accepts(&report(&["saved/interpretation.json", "--task", "T-08"]));
}
