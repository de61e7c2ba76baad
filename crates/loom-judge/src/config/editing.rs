//! Small edits of `loom.yaml`, with the rest of the file left as it is.

use loom_format::Code;
use loom_format::text::quoted;
use loom_format::trust::Retired;

use super::drift::ModelNames;

fn key_of(line: &str) -> Option<String> {
    Some(line.split_once(':')?.0.trim().to_lowercase())
}

fn is_inner(line: &&str) -> bool {
    line.is_empty() || line.starts_with([' ', '#'])
}

/// The line on which a top-level key stands.
fn head_of(lines: &[&str], key: &str) -> Option<usize> {
    lines.iter().position(|it| !is_inner(it) && key_of(it).as_deref() == Some(key))
}

/// The settings with this section at their end, in place of any that they had under its key.
fn with_section(text: &str, key: &str, inner: &str) -> String {
    let mut lines = Vec::from_iter(text.lines());
    if let Some(head) = head_of(&lines, key) {
        let inner = lines[head + 1..].iter().take_while(|it| it.starts_with(' ')).count();
        lines.drain(head..=head + inner);
    }
    format!("{}\n\n{key}:\n{inner}", lines.join("\n").trim_end()).trim_start().to_owned()
}

/// The settings with a `captain` section that names this signers file.
pub fn with_signers(text: &str, path: &str) -> String {
    with_section(text, "captain", &format!("  allowed_signers: {path}\n"))
}

pub fn with_retired(text: &str, retired: &Retired) -> String {
    let line = |(agent, next)| format!("  \"{agent}\": {}\n", serde_json::json!(next));
    with_section(text, "retired", &String::from_iter(retired.0.iter().map(line)))
}

/// The settings with one more agent at the top of a roster in block style.
pub fn with_agent(text: &str, agent: Code) -> String {
    let mut lines = Vec::from_iter(text.lines());
    let Some(head) = head_of(&lines, "agents") else {
        return format!("agents:\n  {agent}: {{}}\n\n{text}");
    };
    let first = lines.get(head + 1).copied().unwrap_or_default();
    let indent = &first[..first.len() - first.trim_start().len()];
    let line = if first.trim_start().starts_with('-') {
        format!("{indent}- {agent}")
    } else {
        format!("{indent}{agent}: {{}}")
    };
    lines.insert(head + 1, &line);
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

/// The settings with these models named, and every other line as it was. The caller reads the
/// result back, since a section that is not in block style cannot be edited by the line.
pub fn with_models(text: &str, models: &ModelNames) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let head = head_of(&lines, "drift");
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
    let is_kept = |line: &&&str| !matches!(key_of(line).as_deref(), Some("embedding" | "nli"));
    let named = named.each_ref().map(String::as_str);
    let all = before.iter().chain(&named).chain(section.iter().filter(is_kept)).chain(rest);
    all.flat_map(|line| [line, "\n"]).collect()
}
