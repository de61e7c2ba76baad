//! `loom schema config`.

use std::collections::BTreeSet;

use super::*;

fn schema() -> Schema {
    Schema::of(&["schema", "config"])
}

fn keys(object: &Value) -> BTreeSet<&str> {
    object["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

/// What loom makes of these settings.
fn read(settings: &str) -> Run {
    let root = Root::new();
    root.write("loom.yaml", settings);
    root.loom(&["query"])
}

#[test]
fn it_takes_the_settings_of_the_docs_the_stored_roots_and_init() {
    let (schema, root) = (schema(), Root::bare());
    let mut all = texts(&["loom.yaml", "tests"], "/loom.yaml");
    root.loom(&["init", "--agents", "AZL,BOW"]).ok();
    all.push(root.read("loom.yaml"));
    root.loom(&["captain", "init", "--key", "../key", "--no-passphrase"]).ok();
    all.push(root.read("loom.yaml"));
    let shown = documented(&Vec::from_iter(keys(&schema.tree)));
    all.iter().map(|text| yaml(text)).chain(shown).for_each(|it| schema.describes(&it));
}

#[test]
fn it_takes_the_short_forms_that_loom_takes() {
    let schema = schema();
    for text in [
        "",
        "drift: off",
        "drift: true",
        "agents: [AZL, BOW]",
        "agents: {AZL: null}",
        "ignore: drafts",
        "rules: {frame-loop: off, stamp: error}",
    ] {
        schema.accepts(&yaml(text));
        read(text).ok();
    }
}

#[test]
fn it_refuses_settings_that_loom_refuses() {
    let schema = schema();
    for text in [
        "agnets: [AZL]",
        "worktrees: true",
        "paths: coord",
        "agents: [CAPTAIN]",
        "agents: {A: {}}",
        "agents: {AZL: {role: boss}}",
        "rules: {consent-missing: off}",
        "rules: {consent-implict: error}",
        "captain: {allowed_signers: null}",
        "drift: {nli: x}",
        "drift: {bands: [{entailment: 50}]}",
        "drift: {bands: [{delta_embed: [0.2]}]}",
        "ipd: {pattern_limit: many}",
    ] {
        schema.refuses(&yaml(text));
        assert_eq!(read(text).code, 2, "{text}");
    }
}

/// loom answers an unknown key with the list of those that it knows there.
#[test]
fn it_has_exactly_the_keys_that_loom_reads() {
    let tree = schema().tree;
    for (settings, pointer) in [
        ("?", ""),
        ("paths: {?}", "/properties/paths"),
        ("agents: {AZL: {?}}", "/properties/agents/additionalProperties"),
        ("captain: {?}", "/properties/captain"),
        ("rules: {?}", "/properties/rules"),
        ("ipd: {?}", "/properties/ipd"),
        ("drift: {?}", "/properties/drift/anyOf/1"),
        ("drift: {bands: [{?}]}", "/$defs/band"),
    ] {
        let refusal = read(&settings.replace('?', "zzzzzzzz: off")).stderr;
        let known = refusal.split_once("use one of: ").expect(&refusal).1.trim().split(", ");
        assert_eq!(keys(tree.pointer(pointer).unwrap()), known.collect(), "{settings}");
    }
}

#[test]
fn it_lets_only_warnings_be_lowered() {
    let rules = &schema().tree["properties"]["rules"]["properties"];
    for rule in Root::bare().json(&["explain"]) {
        let [name, severity] = ["rule", "severity"].map(|key| rule[key].as_str().unwrap());
        assert_eq!(rules[name]["$ref"], format!("#/$defs/{severity}"), "{name}");
    }
}

#[test]
fn it_states_the_defaults_that_loom_uses() {
    let tree = schema().tree;
    let limit = &tree["properties"]["ipd"]["properties"]["pattern_limit"]["default"];
    assert_eq!(*limit, loom_ipd::DEFAULT_PATTERN_LIMIT);
    let entailment = tree["$defs"]["band"]["properties"]["entailment"]["default"].as_f64().unwrap();
    assert_eq!(entailment as f32, loom_judge::drift::meaning::ENTAILMENT);
}
