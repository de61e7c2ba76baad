//! The files that a tool call writes. What a shell command writes in any other way, the commit hook sees.

use std::path::{Path, PathBuf};

use serde_json::Value;

const EDITORS: [&str; 8] =
    ["Write", "Edit", "MultiEdit", "NotebookEdit", "Delete", "StrReplace", "write_file", "replace"];
const PATH_KEYS: [&str; 4] = ["file_path", "notebook_path", "path", "target_file"];
const SHELLS: [&str; 4] = ["Bash", "Shell", "run_shell_command", "apply_patch"];
const PATCH_HEADS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// What a patch names, and where a command sends its output with `>` or `tee`.
fn in_command(command: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let (mut paths, mut document_end) = (Vec::new(), None::<String>);
    let is_patch = command.trim_start().starts_with("*** Begin Patch");
    for line in command.lines() {
        let patched = PATCH_HEADS.iter().find_map(|it| line.trim_start().strip_prefix(it));
        paths.extend(
            patched
                .filter(|_| command.contains("*** Begin Patch"))
                .map(|it| folder.join(it.trim())),
        );
        if is_patch || document_end.is_some() {
            document_end.take_if(|end| end == line.trim());
            continue;
        }
        let words = shlex::split(line).unwrap_or_default();
        for (at, word) in words.iter().enumerate() {
            let after = |mark: &str| {
                let rest = word.strip_prefix(mark)?.trim_start_matches(['>', '-']);
                let mut next = words[at + 1..].iter().filter(|it| !it.starts_with('-'));
                Some(
                    if rest.is_empty() { next.next()? } else { rest }
                        .trim_end_matches(';')
                        .to_owned(),
                )
            };
            match &**word {
                "cd" => folder.extend(after("cd")),
                "tee" => paths.extend(after("tee").map(|it| folder.join(it))),
                _ if word.contains(char::is_whitespace) => {}
                _ if word.starts_with("<<") && !word.starts_with("<<<") => {
                    document_end = after("<<")
                }
                _ => paths.extend(
                    after(">")
                        .filter(|it| !it.starts_with('&') && it != "/dev/null")
                        .map(|it| folder.join(it)),
                ),
            }
        }
    }
    paths
}

/// Each file, with its whole new text if the call gives that.
pub(super) fn of(input: &Value, folder: &Path) -> Vec<(PathBuf, Option<String>)> {
    let (tool, arguments) = (input["tool_name"].as_str().unwrap_or_default(), &input["tool_input"]);
    let text = |keys: &[&str]| keys.iter().find_map(|key| arguments[key].as_str());
    if EDITORS.contains(&tool) {
        Vec::from_iter(
            text(&PATH_KEYS)
                .map(|it| (folder.join(it), text(&["content", "contents"]).map(str::to_owned))),
        )
    } else if SHELLS.contains(&tool) {
        let folder =
            folder.join(text(&["workdir", "dir_path", "working_directory"]).unwrap_or_default());
        in_command(text(&["command"]).unwrap_or_default(), folder)
            .into_iter()
            .map(|it| (it, None))
            .collect()
    } else {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_writes_what_it_redirects_to_or_patches() {
        for (command, written) in [
            ("cat a >b 2>&1; echo x >> 'c d' | tee -a e", "b,c d,e"),
            ("cd src && cat <<'E' > a\n> quoted\nit's\nE\necho >b", "src/a,src/b"),
            ("loom send 'a > b' >/dev/null; cat a", ""),
            (
                "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+x > y\n*** Delete File: c d",
                "a,b,c d",
            ),
            ("apply_patch <<E\n*** Begin Patch\n*** Add File: a\n+x > y\nE", "a"),
        ] {
            let found = in_command(command, PathBuf::new());
            assert_eq!(
                Vec::from_iter(found.iter().map(|it| it.to_str().unwrap())).join(","),
                written,
                "{command}"
            );
        }
    }
}
