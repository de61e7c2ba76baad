//! The systemd user unit of one root.

use std::fs;
use std::path::{Path, PathBuf};

use loom_format::text::sha256;
use loom_format::{Error, Result};

use crate::refuse;

const TEMPLATE: &str = include_str!("../loom.service");
/// What stands for the root and for the binary in the template.
const ROOT: &str = "%h/loom";
const BINARY: &str = "/usr/bin/env loom";

pub struct Unit {
    pub name: String,
    pub path: PathBuf,
}

impl Unit {
    /// Named for the root's folder, with a hash that tells roots of one name apart.
    pub fn of(root: &Path) -> Result<Self> {
        let config = crate::environment::config_home()?;
        let label = root.file_name().unwrap_or_default().to_string_lossy();
        let label: String =
            label.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(40).collect();
        let name =
            format!("loom-{label}-{}.service", &sha256(root.as_os_str().as_encoded_bytes())[..6]);
        Ok(Self { path: config.join("systemd/user").join(&name), name })
    }

    /// A signers file that was named for this command is named in the unit too.
    pub fn install(&self, root: &Path, signers: Option<&Path>) -> Result<()> {
        let binary = std::env::current_exe().map_err(Error::io("find", "loom's own binary"))?;
        let mut text = text(root, &binary)?;
        if let Some(signers) = signers {
            let setting = word(&format!("LOOM_ALLOWED_SIGNERS={}", literal(signers)?));
            text = text.replacen("\nRestart=", &format!("\nEnvironment={setting}\nRestart="), 1);
        }
        let folder = self.path.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&self.path, text))
            .map_err(Error::io("write", &self.path.to_string_lossy()))
    }

    /// Whether there was a unit to remove.
    pub fn uninstall(&self) -> Result<bool> {
        if !self.path.exists() {
            return Ok(false);
        }
        fs::remove_file(&self.path).map_err(Error::io("remove", &self.path.to_string_lossy()))?;
        Ok(true)
    }
}

/// A path with systemd's specifiers switched off.
fn literal(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || c == '\\'));
    let Some(text) = text else {
        return refuse(format!("a unit file cannot name {}", path.display()), "rename that folder");
    };
    Ok(text.replace('%', "%%"))
}

fn word(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\\\""))
}

fn text(root: &Path, binary: &Path) -> Result<String> {
    let (root, binary) = (literal(root)?, literal(binary)?);
    let line = |line: &str| match line.split_once('=') {
        Some(("Description", _)) => line.replace(ROOT, &root),
        Some(("ExecStart", _)) => {
            line.replace(ROOT, &word(&root).replace('$', "$$")).replacen(BINARY, &word(&binary), 1)
        }
        _ => line.replace(ROOT, &word(&root)),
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
        let text =
            text(Path::new("/home/a b/100% \"$HOME\""), Path::new("/opt/my tools/loom")).unwrap();
        assert!(text.contains(
            r#"ExecStart="/opt/my tools/loom" watch --root "/home/a b/100%% \"$$HOME\"""#
        ));
        assert!(text.contains(r#"ReadWritePaths="/home/a b/100%% \"$HOME\"""#));
        assert!(super::text(Path::new("/a\nExecStartPre=/bin/x"), Path::new("/loom")).is_err());
    }
}
