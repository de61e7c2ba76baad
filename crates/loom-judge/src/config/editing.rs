//! Naming the models in `loom.yaml`, with the rest of the file left as it is.

use loom_format::text::quoted;

use super::drift::ModelNames;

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
    let is_kept = |line: &&&str| !matches!(key_of(line).as_deref(), Some("embedding" | "nli"));
    let named = named.each_ref().map(String::as_str);
    let all = before.iter().chain(&named).chain(section.iter().filter(is_kept)).chain(rest);
    all.flat_map(|line| [line, "\n"]).collect()
}
