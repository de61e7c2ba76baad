//! husky, lefthook and the pre-commit framework. Each is joined in its own files, which are committed,
//! so they name no path of this machine.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use loom_format::text::{decode_lossy, sha256};
use loom_format::{Error, Result};

use super::outline::{with_block, without_block};
use super::{Done, HOOKS, calls_loom, runnable};
use crate::refuse;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Husky,
    Lefthook,
    PreCommit,
}

pub(super) struct Manager {
    kind: Kind,
    /// Its settings; for husky, the folder of the user's scripts.
    path: PathBuf,
    work_tree: PathBuf,
    /// Where git looks for hooks.
    hooks: PathBuf,
    /// What this root's entry is called.
    name: String,
    command: String,
}

fn text_of(path: &Path) -> String {
    decode_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

impl Manager {
    /// The one that git runs; failing that, one for which the repository has settings.
    pub(super) fn of(
        work_tree: &Path,
        hooks: &Path,
        prefix: &str,
        arguments: &str,
    ) -> Option<Self> {
        let husky = hooks
            .parent()
            .filter(|_| hooks.ends_with("_"))
            .map_or(work_tree.join(".husky"), Path::to_owned);
        let names = ["lefthook", ".lefthook", ".config/lefthook"];
        let lefthook = names.into_iter().flat_map(|name| {
            ["yml", "yaml", "toml", "json"].map(|it| work_tree.join(format!("{name}.{it}")))
        });
        let places =
            [(Kind::Husky, husky), (Kind::PreCommit, work_tree.join(".pre-commit-config.yaml"))];
        let name = if prefix.is_empty() {
            "loom".into()
        } else {
            format!("loom-{}", &sha256(prefix.as_bytes())[..6])
        };
        let manager = |(kind, path)| {
            let (work_tree, hooks, command) =
                (work_tree.into(), hooks.into(), format!("loom {arguments}"));
            Self { kind, path, work_tree, hooks, name: name.clone(), command }
        };
        let all = places.into_iter().chain(lefthook.map(|it| (Kind::Lefthook, it)));
        all.filter(|it| it.1.exists()).map(manager).min_by_key(|it| !it.is_active(HOOKS[0]))
    }

    fn title(&self) -> &'static str {
        match self.kind {
            Kind::Husky => "husky",
            Kind::Lefthook => "lefthook",
            Kind::PreCommit => "pre-commit",
        }
    }

    /// Whether git hands this hook to it.
    pub(super) fn is_active(&self, hook: &str) -> bool {
        let script = || runnable(&self.hooks.join(hook)).unwrap_or_default();
        match self.kind {
            Kind::Husky => self.hooks.starts_with(&self.path) && self.hooks.is_dir(),
            Kind::Lefthook => script().contains("lefthook"),
            Kind::PreCommit => script().contains("hook-impl"),
        }
    }

    pub(super) fn has_loom(&self) -> bool {
        let own =
            if self.kind == Kind::Husky { self.path.join(HOOKS[0]) } else { self.path.clone() };
        // The framework goes on running the hook that it found, under another name.
        let earlier = runnable(&self.hooks.join("pre-commit.legacy"))
            .filter(|_| self.kind == Kind::PreCommit);
        calls_loom(&text_of(&own)) || earlier.is_some_and(|it| calls_loom(&it))
    }

    /// Has it install its hooks, and gives whether git now runs it.
    pub(super) fn activate(&self) -> bool {
        let args: &[&str] = match self.kind {
            Kind::Husky => return self.is_active(HOOKS[0]),
            Kind::Lefthook => &["install"],
            Kind::PreCommit => &["install", "--hook-type", HOOKS[0], "--hook-type", HOOKS[1]],
        };
        let local = self.work_tree.join("node_modules/.bin").join(self.title());
        let mut install = Command::new(if local.exists() { local } else { self.title().into() });
        if !HOOKS.iter().all(|hook| self.is_active(hook)) {
            _ = install.args(args).current_dir(&self.work_tree).stdin(Stdio::null()).output();
        }
        self.is_active(HOOKS[0])
    }

    /// The keys above loom's entry, for each place that it goes, and the entry.
    fn entry(&self) -> (Vec<Vec<&'static str>>, String) {
        let (name, command) = (&self.name, serde_json::json!(self.command));
        if self.kind == Kind::Lefthook {
            return (
                HOOKS.map(|hook| vec![hook, "commands"]).into(),
                format!("{name}:\n  run: {command}"),
            );
        }
        let keys = [
            format!("name: {name}"),
            format!("entry: {command}"),
            "language: system".into(),
            "pass_filenames: false".into(),
            "always_run: true".into(),
            format!("stages: [{}]", HOOKS.join(", ")),
        ];
        (
            vec![vec!["repos"]],
            format!(
                "- repo: local # {name}\n  hooks:\n    - id: {name}\n      {}",
                keys.join("\n      ")
            ),
        )
    }

    fn write(&self, path: &Path, text: &str, action: &'static str) -> Result<Done> {
        let write = || match self.kind {
            Kind::Husky if text.trim().is_empty() => fs::remove_file(path),
            Kind::Husky if !path.exists() => fs::write(path, text)
                .and_then(|()| fs::set_permissions(path, Permissions::from_mode(0o755))),
            _ => fs::write(path, text),
        };
        (text_of(path) != text)
            .then(write)
            .transpose()
            .map_err(Error::io("write", &path.to_string_lossy()))?;
        Ok(Done { action, path: path.into(), kept: None, manager: Some(self.title()) })
    }

    pub(super) fn join(&self) -> Result<Vec<Done>> {
        if self.kind == Kind::Husky {
            return HOOKS.iter().map(|hook| self.join_script(&self.path.join(hook))).collect();
        }
        let (old, (places, entry)) = (text_of(&self.path), self.entry());
        if old.contains(&self.command)
            || (self.name == "loom" && calls_loom(&old) && !old.contains("--root"))
        {
            return Ok(vec![self.write(&self.path, &old, "installed")?]);
        }
        let new = places.iter().fold(old, |text, keys| with_block(&text, keys, &entry));
        let is_yaml = self.path.extension().is_some_and(|it| it == "yml" || it == "yaml");
        if !is_yaml || serde_yaml::from_str::<serde_yaml::Mapping>(&new).is_err() {
            let help = format!("have it run `{}` on {}", self.command, HOOKS.join(" and "));
            return refuse(format!("{} cannot simply be added to", self.path.display()), help);
        }
        Ok(vec![self.write(&self.path, &new, "installed")?])
    }

    fn line(&self) -> String {
        format!("{} || exit", self.command)
    }

    /// It comes after the formatters, but before a line that would end the script.
    fn join_script(&self, path: &Path) -> Result<Done> {
        let (old, own) = (text_of(path), self.line());
        let mut lines = Vec::from_iter(old.lines());
        if !lines.contains(&&*own) {
            let end =
                lines.iter().position(|it| matches!(it.split(' ').next(), Some("exec" | "exit")));
            lines.insert(end.unwrap_or(lines.len()), &own);
        }
        self.write(path, &(lines.join("\n") + "\n"), "installed")
    }

    pub(super) fn leave(&self) -> Result<Vec<Done>> {
        let files = if self.kind == Kind::Husky {
            HOOKS.map(|it| self.path.join(it)).into()
        } else {
            vec![self.path.clone()]
        };
        let (places, entry) = self.entry();
        let without = |old: &str| match self.kind {
            Kind::Husky => {
                old.lines().filter(|it| *it != self.line()).flat_map(|it| [it, "\n"]).collect()
            }
            Kind::Lefthook => {
                without_block(old, &places.concat(), entry.lines().next().unwrap_or_default())
            }
            Kind::PreCommit => {
                let new = without_block(old, &[], entry.lines().next().unwrap_or_default());
                if new.contains("repo:") { new } else { new.replacen("repos:", "repos: []", 1) }
            }
        };
        let joined = files
            .iter()
            .map(|path| (path, text_of(path)))
            .filter(|it| it.1.contains(&self.command));
        joined.map(|(path, old)| self.write(path, &without(&old), "removed")).collect()
    }
}
