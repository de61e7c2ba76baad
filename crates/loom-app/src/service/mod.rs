//! Running one root's daemon as a service of the user's: under launchd on a Mac, else under systemd.

mod launchd;
mod systemd;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use loom_format::text::sha256;
use loom_format::{Error, Result};

use crate::store::home::Home;
use crate::store::record::Record;
use crate::{Root, environment, fail};

/// What decides loom's answers, or where it finds its files and programs. A service starts without them.
const VARIABLES: [&str; 6] =
    ["PATH", "TZ", "LOOM_MODELS", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];
const IS_MAC: bool = cfg!(target_os = "macos");

/// How the daemon is started.
struct Launch {
    binary: PathBuf,
    root: PathBuf,
    /// The flags of `loom watch`.
    flags: Vec<String>,
    variables: Vec<(&'static str, String)>,
    /// What it writes to beside the root.
    writable: Vec<PathBuf>,
}

pub struct Service {
    pub name: String,
    pub path: PathBuf,
}

impl Service {
    /// Named for the root's folder, with a hash that tells roots of one name apart.
    pub fn of(root: &Root) -> Result<Self> {
        let main =
            Record::at(&root.folder).and_then(|it| Some(it.common_dir().parent()?.to_owned()));
        let label =
            main.as_ref().unwrap_or(&root.folder).file_name().unwrap_or_default().to_string_lossy();
        let label: String =
            label.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(40).collect();
        let name =
            format!("loom-{label}-{}", &sha256(root.folder.as_os_str().as_encoded_bytes())[..6]);
        if !IS_MAC {
            let name = format!("{name}.service");
            return Ok(Self {
                path: environment::config_home()?.join("systemd/user").join(&name),
                name,
            });
        }
        let Some(home) = std::env::home_dir() else {
            return fail("there is no home folder", "set HOME");
        };
        Ok(Self { path: home.join(format!("Library/LaunchAgents/{name}.plist")), name })
    }

    /// Writes it, and gives the command that starts it.
    pub fn install(&self, root: &Root, flags: Vec<String>) -> Result<String> {
        let binary = std::env::current_exe().map_err(Error::io("find", "loom's own binary"))?;
        let mut variables = Vec::from_iter(
            VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?))),
        );
        variables.extend(
            root.signers.as_ref().map(|it| ("LOOM_ALLOWED_SIGNERS", it.to_string_lossy().into())),
        );
        let mut writable = Vec::from_iter(Home::of(&root.folder).make());
        if let Some(record) = Record::at(&root.folder) {
            writable.push(record.common_dir().into());
            writable.extend(record.worktrees().into_iter().map(|it| it.work_tree));
        }
        let launch = Launch { binary, root: root.folder.clone(), flags, variables, writable };
        let (folder, name) = (self.path.parent().unwrap_or(&self.path), &self.name);
        let (text, start) = if IS_MAC {
            let log = folder.with_file_name("Logs").join(format!("{name}.log"));
            (
                launchd::text(name, &launch, &log),
                format!("launchctl bootstrap gui/$UID ~/Library/LaunchAgents/{name}.plist"),
            )
        } else {
            (
                systemd::text(&launch)?,
                format!("systemctl --user daemon-reload && systemctl --user enable --now {name}"),
            )
        };
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&self.path, text));
        written.map(|()| start).map_err(Error::io("write", &self.path.to_string_lossy()))
    }

    /// Stops the daemon while its manager still knows it, and removes the file. `None` if there was none,
    /// else whether the manager did as it was asked.
    pub fn uninstall(&self) -> Result<Option<bool>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let run = |program: &str, args: &[&str]| {
            Command::new(program)
                .args(args)
                .stdin(Stdio::null())
                .output()
                .is_ok_and(|it| it.status.success())
        };
        let is_stopped = match IS_MAC {
            true => run(
                "launchctl",
                &["bootout", &format!("gui/{}/{}", rustix::process::getuid().as_raw(), self.name)],
            ),
            false => run("systemctl", &["--user", "disable", "--now", &self.name]),
        };
        fs::remove_file(&self.path).map_err(Error::io("remove", &self.path.to_string_lossy()))?;
        if !IS_MAC {
            run("systemctl", &["--user", "daemon-reload"]);
        }
        Ok(Some(is_stopped))
    }
}
