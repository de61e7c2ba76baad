//! The text of a systemd user unit.

use std::path::Path;

use loom_format::Result;

use super::Launch;
use crate::refuse;

const TEMPLATE: &str = include_str!("../../loom.service");
/// What stands for the root and for the binary in the template.
const ROOT: &str = "%h/loom";
const BINARY: &str = "/usr/bin/env loom";

/// A path with systemd's specifiers switched off.
fn literal(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || c == '\\'));
    let Some(text) = text else {
        return refuse(format!("a unit file cannot name {}", path.display()), "rename that folder");
    };
    Ok(text.replace('%', "%%"))
}

fn word(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

pub(super) fn text(launch: &Launch) -> Result<String> {
    let (root, binary) = (literal(&launch.root)?, literal(&launch.binary)?);
    let value = |text: &str| word(&text.replace('%', "%%"));
    let flags: String = launch.flags.iter().map(|it| format!(" {}", value(it))).collect();
    // With the dash, a worktree that has been removed is no fault.
    let writable =
        launch.writable.iter().map(|it| Ok(format!(" {}", word(&format!("-{}", literal(it)?)))));
    let writable: String = writable.collect::<Result<_>>()?;
    let variable = |(name, text): &(&str, String)| {
        format!("\nEnvironment={}", value(&format!("{name}={text}")))
    };
    let line = |line: &str| match line.split_once('=') {
        Some(("Description", _)) => line.replace(ROOT, &root),
        Some(("ExecStart", _)) => line
            .replace(ROOT, &(word(&root) + &flags).replace('$', "$$"))
            .replacen(BINARY, &word(&binary), 1),
        Some(("Environment", _)) => {
            line.to_owned() + &String::from_iter(launch.variables.iter().map(variable))
        }
        _ => line.replace(ROOT, &(word(&root) + &writable)),
    };
    let lines = TEMPLATE.lines().skip_while(|line| !line.starts_with('['));
    let body: String = lines.map(|it| line(it) + "\n").collect();
    Ok(format!("# Written by `loom service install`.\n\n{body}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_literal_word() {
        let text = |root: &str| {
            let (flags, variables, writable) = Default::default();
            text(&Launch {
                binary: "/opt/my tools/loom".into(),
                root: root.into(),
                flags,
                variables,
                writable,
            })
        };
        let unit = text("/home/a b/100% \"$HOME\"").unwrap();
        assert!(unit.contains(
            r#"ExecStart="/opt/my tools/loom" watch --root "/home/a b/100%% \"$$HOME\"""#
        ));
        assert!(unit.contains(r#"ReadWritePaths="/home/a b/100%% \"$HOME\"""#));
        assert!(text("/a\nExecStartPre=/bin/x").is_err());
    }
}
