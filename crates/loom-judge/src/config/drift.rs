//! The `drift:` section of `loom.yaml`: reading it, and naming the models in it.

use super::reading::{Node, globs};
use crate::drift::{Edges, ModelNames, Override, Settings};
use loom_format::measure::Length;
use loom_format::text::{TextError, quoted};

/// The bare key turns the guard on.
pub(super) fn read(node: Node<'_>) -> Result<Option<Settings>, TextError> {
    let mut settings = Settings::default();
    if node.value.is_string() {
        let word = node.choice(&["on", "off", "true", "false", "yes", "no"])?;
        return Ok(matches!(word, "on" | "true" | "yes").then_some(settings));
    }
    let (mut embedding, mut nli) = (None, None);
    for (key, setting) in node.settings(&["embedding", "nli", "locale", "bands"])? {
        match key {
            "embedding" => embedding = Some(setting.text()?.to_owned()),
            "nli" => nli = Some(setting.text()?.to_owned()),
            "locale" => setting.text()?.clone_into(&mut settings.locale),
            _ => {
                settings.overrides =
                    setting.items().into_iter().map(band).collect::<Result<_, _>>()?
            }
        }
    }
    settings.models = match (embedding, nli) {
        (Some(embedding), Some(nli)) => Some(ModelNames { embedding, nli }),
        (None, None) => None,
        _ => {
            let help =
                "name both `embedding` and `nli`, or remove the one and run `loom drift setup`";
            return Err(node.flaw("`drift` names only one of its two models", help));
        }
    };
    Ok(Some(settings))
}

fn band(node: Node<'_>) -> Result<Override, TextError> {
    let mut band = Override::default();
    let keys =
        ["topic", "locale", "length", "delta_p_norm", "delta_embed", "delta_tools", "entailment"];
    for (key, setting) in node.settings(&keys)? {
        match key {
            "topic" => band.topics = Some(globs(setting, true)?),
            "locale" => band.locale = Some(setting.text()?.to_owned()),
            "length" => {
                band.length = Some(match setting.choice(&["short", "med", "medium", "long"])? {
                    "short" => Length::Short,
                    "long" => Length::Long,
                    _ => Length::Med,
                })
            }
            "delta_p_norm" => band.delta_p_norm = Some(edges(setting)?),
            "delta_embed" => band.delta_embed = Some(edges(setting)?),
            "delta_tools" => band.delta_tools = Some(edges(setting)?),
            _ => band.entailment = Some(share(setting)?),
        }
    }
    Ok(band)
}

fn share(node: Node<'_>) -> Result<f64, TextError> {
    let share = node.text()?.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    let flaw =
        || node.flaw(format!("`{}` is not from 0 to 1", node.key), "write a number such as 0.25");
    share.ok_or_else(flaw)
}

fn edges(node: Node<'_>) -> Result<Edges, TextError> {
    match node.items().into_iter().map(share).collect::<Result<Vec<f64>, _>>()?[..] {
        [low, high] if low <= high => Ok(Edges(low, high)),
        _ => Err(node.flaw(
            format!("`{}` should be two numbers, the smaller first", node.key),
            "write where low ends and high starts, as in [0.2, 0.5]",
        )),
    }
}

/// The settings with these models named, and every other line as it was. The caller reads the
/// result back, since a section that is not in block style cannot be edited by the line.
pub fn with_models(text: &str, models: &ModelNames) -> String {
    let key_of = |line: &str| Some(line.split_once(':')?.0.trim().to_lowercase());
    let is_inner = |line: &&str| line.is_empty() || line.starts_with([' ', '#']);
    let mut lines: Vec<&str> = text.lines().collect();
    let head = lines.iter().position(|it| !is_inner(it) && key_of(it).as_deref() == Some("drift"));
    let head = head.unwrap_or_else(|| {
        lines.extend(if lines.is_empty() { &["drift:"][..] } else { &["", "drift:"] });
        lines.len() - 1
    });
    let value = lines[head].split(['#']).next().and_then(|it| it.split_once(':'));
    if value.is_some_and(|(_, value)| !value.trim().is_empty() && !value.contains(':')) {
        lines[head] = "drift:";
    }
    let (before, after) = lines.split_at(head + 1);
    let (section, rest) = after.split_at(after.iter().take_while(|it| is_inner(it)).count());
    let first_key = section.iter().find(|it| !it.trim_start().starts_with('#') && it.contains(':'));
    let indent = first_key.map_or("  ", |it| &it[..it.len() - it.trim_start().len()]);
    let named = [("embedding", &models.embedding), ("nli", &models.nli)]
        .map(|(key, name)| format!("{indent}{key}: {}", quoted(name)));
    let kept =
        section.iter().filter(|it| !matches!(key_of(it).as_deref(), Some("embedding" | "nli")));
    let all = before
        .iter()
        .copied()
        .chain(named.iter().map(String::as_str))
        .chain(kept.chain(rest).copied());
    all.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Config, Paths};

    fn parse(text: &str) -> Result<Option<Settings>, TextError> {
        Config::parse(text.as_bytes(), Paths::standard()).map(|config| config.drift)
    }

    #[test]
    fn the_bare_key_turns_the_guard_on() {
        for (text, is_on) in [
            ("drift:", true),
            ("drift: {}", true),
            ("Drift: On", true),
            ("drift: off", false),
            ("", false),
        ] {
            assert_eq!(parse(text).unwrap().is_some(), is_on, "{text}");
        }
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
        let block =
            "drift: # mine\n    nli: x\n    embedding: y\n    locale: de\n\nignore: x # too\n";
        for text in ["", "ignore: x", "drift:\n", "drift: {}\nignore: x\n", "drift: off\n", block] {
            let edited = with_models(text, &models);
            assert_eq!(parse(&edited).unwrap().unwrap().models.as_ref(), Some(&models), "{edited}");
            assert_eq!(with_models(&edited, &models), edited);
        }
        let edited = with_models(block, &models);
        assert!(
            edited.starts_with("drift: # mine\n") && edited.ends_with("de\n\nignore: x # too\n")
        );
    }
}
