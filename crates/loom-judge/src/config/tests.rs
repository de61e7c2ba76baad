use loom_format::measure::Length;

use super::*;

fn parse(text: &str) -> Result<Option<Settings>, TextError> {
    Config::parse(text.as_bytes(), Paths::standard()).map(|config| config.drift)
}

#[test]
fn the_bare_key_turns_the_guard_on() {
    for text in ["drift:", "drift: {}", "Drift: On"] {
        assert!(parse(text).unwrap().is_some(), "{text}");
    }
    assert!(parse("drift: off").unwrap().is_none() && parse("").unwrap().is_none());
    for text in [
        "drift: {nli: x}",
        "drift: {bands: {delta_embed: [0.5, 0.2]}}",
        "drift: {bands: [{entailment: 50}]}",
        "drift: [x]",
    ] {
        assert!(parse(text).is_err(), "{text}");
    }
}

#[test]
fn naming_the_models_keeps_the_rest() {
    let models = ModelNames { embedding: "a/b".into(), nli: "/my models/#2".into() };
    let block = "drift: # mine\n    nli: x\n    embedding: y\n    locale: de\n\nignore: x # too\n";
    for text in ["", "ignore: x", "drift:\n", "drift: {}\nignore: x\n", "drift: off\n", block] {
        let edited = with_models(text, &models);
        assert_eq!(parse(&edited).unwrap().unwrap().models.as_ref(), Some(&models), "{edited}");
        assert_eq!(with_models(&edited, &models), edited);
    }
    let edited = with_models(block, &models);
    assert!(edited.starts_with("drift: # mine\n") && edited.ends_with("de\n\nignore: x # too\n"));
}

#[test]
fn loose_forms_give_the_same_settings() {
    let text = "High Stakes: ./Billing*/\nagents: azl, bow\nIPD: {pattern-limit: 1_000}\n\
        timezone:\npaths: {keystones: 'rows\\'}\ndrift: {bands: {length: Medium, locale: 007}}";
    let config = Config::parse(text.as_bytes(), Paths::standard()).unwrap();
    assert!(config.is_high_stakes("billing-api"));
    assert_eq!(Vec::from_iter(config.roster.keys().map(Code::as_str)), ["AZL", "BOW"]);
    assert_eq!(config.pattern_limit, Some(1000));
    assert_eq!(config.paths.keystones, "rows/keystones.jsonl");
    let band = &config.drift.unwrap().overrides[0];
    assert_eq!((band.length, band.locale.as_deref()), (Some(Length::Med), Some("007")));
}

#[test]
fn a_refusal_names_the_line_the_cause_and_the_remedy() {
    for (text, line, cause, remedy) in [
        ("ipd:\n  patern_limit: 1", 2, "unknown key `patern_limit`", "mean `pattern_limit`?"),
        ("ipd:\nIPD:", 2, "the key `ipd` is repeated", "keep one"),
        ("agents:\n  AZL:\n    role: audtor", 3, "unknown value `audtor`", "mean `auditor`?"),
        ("agents:\n  AZL:\n  AXM:", 3, "the code `AXM` is reserved", "such as AZL"),
        ("rules:\n  hygiene: off\n  stamp: off", 3, "`stamp` is an error", "remove the line"),
        ("drift:\n  bands:\n    entailment: 2", 3, "`entailment` is not from 0 to 1", "0.25"),
        ("ipd:\npaths:\n  inbox: coord/in", 2, "paths lies in another", "side by side"),
        ("ipd:\ncaptain:\n  allowed_signers:", 2, "has no path", "name the signers file"),
    ] {
        let error = parse(text).unwrap_err();
        assert_eq!(error.line, Some(line), "{text}");
        assert!(error.message.contains(cause) && error.help.contains(remedy), "{error:?}");
    }
}
