//! What each harness needs in its own files. A file that can be committed gets no code and no local path.

use std::fs;
use std::path::PathBuf;

use loom_format::{Code, Error, Result};
use serde_json::{Value, json};

use super::merging::{self, COMMAND, Entry};
use super::{Harness, WAKE};
use crate::Root;
use crate::store::git::Repository;
use crate::store::read::if_there;
use crate::store::record::Record;

const INSTRUCTIONS: &str = include_str!("instructions.md");
/// In a worktree, a link to the root. Settings name this, since it is the same on every machine.
const LINK: &str = ".loom/record";
const CODEX_SETTINGS: &str = ".codex/config.toml";
const CODEX_ROOTS: [&str; 2] = ["sandbox_workspace_write", "writable_roots"];
const HOOK_SECONDS: u64 = 20;
/// An idle agent's mail is waited for this long.
pub(super) const IDLE_SECONDS: u64 = 86_400;

pub(super) enum Content {
    Json(Vec<Entry>),
    Toml(Vec<Entry>),
    Instructions,
    Link(PathBuf),
}

pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) content: Content,
    /// Its path from the top of a worktree, if git should pass over it.
    pub(super) hidden_as: Option<&'static str>,
    /// Other worktrees rely on it too.
    pub(super) is_common: bool,
}

/// What to do to a file.
pub(super) enum Edit {
    Write(String),
    Link(PathBuf),
    Delete,
}

impl File {
    fn new(path: PathBuf, content: Content) -> Self {
        Self { path, content, hidden_as: None, is_common: false }
    }

    /// `None` if the file is as it should be.
    pub(super) fn edit(&self, removes: bool) -> Result<Option<Edit>> {
        let shown = self.path.to_string_lossy();
        let flaw = |cause: String| {
            Error::refused(
                format!("{shown}: {cause}"),
                "mend it, and run this again; nothing has been changed",
            )
        };
        if let Content::Link(target) = &self.content {
            return Ok(match self.path.read_link() {
                found if removes => found.ok().map(|_| Edit::Delete),
                found => (found.ok().as_ref() != Some(target)).then(|| Edit::Link(target.clone())),
            });
        }
        let bytes =
            if_there(fs::read(&self.path)).map_err(Error::io("read", &shown))?.unwrap_or_default();
        let whole = String::from_utf8(bytes).map_err(|_| flaw("it is not UTF-8".into()))?;
        let text = whole.trim_start_matches('\u{feff}');
        let old = text.replace("\r\n", "\n");
        let new = match &self.content {
            Content::Json(entries) => merging::json(&old, entries, removes),
            Content::Toml(entries) => merging::toml(&old, entries, removes),
            _ => merging::markdown(&old, INSTRUCTIONS, removes),
        };
        Ok(match new.map_err(flaw)? {
            new if new == old => None,
            new if new.trim().is_empty() => Some(Edit::Delete),
            new => {
                let new = if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
                Some(Edit::Write([&whole[..whole.len() - text.len()], &new].concat()))
            }
        })
    }
}

/// The events, each with the tools that it is for. The command never fails, even where loom is not installed.
fn hooks(harness: Harness) -> Vec<Entry> {
    const EDITS: Option<&str> = Some("Edit|Write|MultiEdit|NotebookEdit|Bash");
    let events: &[(&'static str, Option<&str>)] = match harness {
        Harness::Claude => &[
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("PreToolUse", EDITS),
            ("PermissionRequest", Some("Write")),
            ("PostToolUse", None),
            ("Stop", None),
        ],
        Harness::Codex => &[
            ("SessionStart", None),
            ("UserPromptSubmit", None),
            ("PreToolUse", EDITS),
            ("PostToolUse", None),
            ("Stop", None),
        ],
        Harness::Gemini => &[
            ("SessionStart", None),
            ("BeforeAgent", None),
            ("BeforeTool", Some("^(write_file|replace|run_shell_command)$")),
            ("AfterTool", None),
            ("AfterAgent", None),
            ("PreCompress", None),
        ],
        Harness::Cursor => &[
            ("sessionStart", None),
            ("preToolUse", Some("Write|Delete|Shell")),
            ("postToolUse", None),
            ("stop", None),
            ("preCompact", None),
        ],
    };
    let name = harness.name();
    let command = format!("{COMMAND} {name} || true");
    let entry = |&(event, matcher): &(&'static str, Option<&str>)| {
        let mut handlers = vec![match harness {
            Harness::Gemini => {
                json!({"name": "loom", "type": "command", "command": command, "timeout": HOOK_SECONDS * 1000})
            }
            Harness::Cursor => json!({"command": command, "timeout": HOOK_SECONDS}),
            _ => json!({"type": "command", "command": command, "timeout": HOOK_SECONDS}),
        }];
        handlers.extend(match (harness, event) {
            (Harness::Claude, "Stop") => Some(json!({
                "type": "command", "command": format!("{COMMAND} {name} --idle; [ $? != {WAKE} ] || exit 2"),
                "asyncRewake": true, "timeout": IDLE_SECONDS + HOOK_SECONDS,
            })),
            (Harness::Codex, "Stop") => Some(json!({
                "type": "command", "command": format!("{COMMAND} {name} --idle || true"),
                "async": true, "timeout": IDLE_SECONDS + HOOK_SECONDS,
            })),
            _ => None,
        });
        let mut hook = if harness == Harness::Cursor {
            handlers.remove(0)
        } else {
            json!({"hooks": handlers})
        };
        matcher.inspect(|it| hook["matcher"] = (*it).into());
        Entry::Hooks(vec!["hooks", event], vec![hook])
    };
    events.iter().map(entry).collect()
}

fn is_tracked(worktree: &Repository, path: &str) -> bool {
    worktree.ask(&["ls-files", "--error-unmatch", "--", path]).is_ok_and(|it| it.is_some())
}

/// Whether a project lists writable folders for Codex. That list takes the place of the user's.
pub(super) fn overrides_codex_roots(worktree: &Repository) -> bool {
    let text = fs::read_to_string(worktree.work_tree.join(CODEX_SETTINGS)).unwrap_or_default();
    let settings = text.parse::<toml_edit::DocumentMut>().unwrap_or_default();
    settings.get(CODEX_ROOTS[0]).and_then(|it| it.get(CODEX_ROOTS[1])).is_some()
}

pub(super) fn of(harness: Harness, root: &Root, worktree: &Repository, agent: Code) -> Vec<File> {
    let at = |path: &str| worktree.work_tree.join(path);
    let hidden = |path: &'static str, content| File {
        hidden_as: Some(path),
        ..File::new(at(path), content)
    };
    let mut server = json!({"command": "loom", "args": ["mcp", "--harness", harness.name()]});
    // A sandbox lets an agent write only in its worktree, and not in git's folder.
    let record = Some(&root.folder)
        .filter(|it| Record::at(it).is_some() || !it.starts_with(&worktree.work_tree));
    let grant =
        |keys: &[&'static str], path: Value| record.map(|_| Entry::Item(keys.to_vec(), path));
    let link = record.map(|it| hidden(LINK, Content::Link(it.clone())));
    let (mut own, mut files) = (hooks(harness), Vec::new());
    let instructions = match harness {
        Harness::Claude => {
            const LOCAL: &str = ".claude/settings.local.json";
            own.push(Entry::Item(vec!["enabledMcpjsonServers"], "loom".into()));
            own.push(Entry::Item(vec!["permissions", "allow"], "mcp__loom".into()));
            if !is_tracked(worktree, LOCAL) {
                own.extend(grant(&["permissions", "additionalDirectories"], json!(root.folder)));
                own.extend(grant(&["sandbox", "filesystem", "allowWrite"], json!(root.folder)));
                own.extend(
                    (!worktree.is_linked())
                        .then(|| Entry::Key(vec!["env", "LOOM_AGENT"], json!(agent))),
                );
            }
            files.push(File::new(
                at(".mcp.json"),
                Content::Json(vec![Entry::Key(vec!["mcpServers", "loom"], server)]),
            ));
            files.push(hidden(LOCAL, Content::Json(own)));
            // A new CLAUDE.md would hide AGENTS.md from it.
            ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]
                .into_iter()
                .find(|it| at(it).exists())
                .unwrap_or("CLAUDE.md")
        }
        Harness::Codex => {
            let entries = vec![Entry::Key(vec!["mcp_servers", "loom"], server)];
            files.push(File::new(at(CODEX_SETTINGS), Content::Toml(entries)));
            // Its sandbox takes no link, and a real path belongs only in the user's own settings.
            let home = std::env::var_os("CODEX_HOME")
                .map(PathBuf::from)
                .or_else(|| Some(std::env::home_dir()?.join(".codex")));
            files.extend(home.zip(grant(&CODEX_ROOTS, json!(root.folder))).map(|(home, entry)| {
                File {
                    is_common: true,
                    ..File::new(home.join("config.toml"), Content::Toml(vec![entry]))
                }
            }));
            // In a linked worktree, Codex runs the hooks of the main one.
            const HOOKS: &str = ".codex/hooks.json";
            let main = worktree.main_work_tree().map(|it| File {
                path: it.join(HOOKS),
                is_common: true,
                ..hidden(HOOKS, Content::Json(hooks(harness)))
            });
            files.push(File {
                is_common: !worktree.is_linked(),
                ..File::new(at(HOOKS), Content::Json(own))
            });
            files.extend(main);
            if at("AGENTS.override.md").exists() { "AGENTS.override.md" } else { "AGENTS.md" }
        }
        Harness::Gemini => {
            server["trust"] = true.into();
            own.insert(0, Entry::Key(vec!["mcpServers", "loom"], server));
            own.extend(grant(&["context", "includeDirectories"], LINK.into()));
            files.push(File::new(at(".gemini/settings.json"), Content::Json(own)));
            files.extend(link);
            "GEMINI.md"
        }
        Harness::Cursor => {
            server = json!({"type": "stdio", "command": "loom", "args": ["mcp", "--harness", "cursor", "--worktree", "${workspaceFolder}"]});
            own.insert(0, Entry::Needed("version", 1.into()));
            files.push(File::new(
                at(".cursor/mcp.json"),
                Content::Json(vec![Entry::Key(vec!["mcpServers", "loom"], server)]),
            ));
            files.push(File::new(at(".cursor/hooks.json"), Content::Json(own)));
            let paths = grant(&["additionalReadwritePaths"], LINK.into());
            files.extend(
                paths
                    .map(|it| File::new(at(".cursor/sandbox.json"), Content::Json(vec![it])))
                    .into_iter()
                    .chain(link),
            );
            "AGENTS.md"
        }
    };
    files.push(File::new(at(instructions), Content::Instructions));
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Run with `LOOM_BLESS=1` to write those files anew.
    #[test]
    fn the_plugin_has_the_hooks_and_the_instructions_that_setup_writes() {
        let head = "---\nname: loom\ndescription: Use when you work beside other agents in a repository that has a loom record, to read mail, reach an agreement, claim files, or change a governed or locked file.\n---\n\n";
        let hooks = merging::json("", &hooks(Harness::Claude), false).unwrap();
        for (name, text) in
            [("hooks/hooks.json", hooks), ("skills/loom/SKILL.md", [head, INSTRUCTIONS].concat())]
        {
            let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../plugin").join(name);
            if std::env::var_os("LOOM_BLESS").is_some() {
                fs::write(&path, &text).unwrap();
            }
            assert_eq!(fs::read_to_string(path).unwrap(), text);
        }
    }
}
