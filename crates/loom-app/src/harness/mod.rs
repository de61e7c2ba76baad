//! The programs that run coding agents: connecting one, and what loom does at each of its moments.

pub mod connection;
mod files;
mod memory;
mod merging;
pub mod setup;
pub mod visit;

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Harness {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

/// The exit status by which an idle hook says that there is mail. No accident gives it.
pub const WAKE: u8 = 75;

impl Harness {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor];

    pub fn name(self) -> String {
        loom_format::text::label(self)
    }

    /// The variable that it sets for an agent's shell. Claude Code's own settings set `LOOM_AGENT` there.
    fn shell_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => None,
            Self::Codex => Some("CODEX_THREAD_ID"),
            Self::Gemini => Some("GEMINI_CLI"),
            Self::Cursor => Some("CURSOR_AGENT"),
        }
    }

    /// What only the user can grant.
    fn approvals(self) -> &'static [&'static str] {
        match self {
            Self::Claude => {
                &["Start `claude` in this worktree, and trust the folder when it asks."]
            }
            Self::Codex => &[
                "Start `codex` in this worktree, and trust the project when it asks.",
                "Run `/hooks` there and trust loom's hooks. Codex skips them until then.",
            ],
            Self::Gemini => &[
                "Start `gemini` in this worktree, trust the folder, and accept its warning about the hooks.",
            ],
            Self::Cursor => &[
                "Open this worktree in Cursor, and trust the workspace.",
                "Turn the MCP server `loom` on in Cursor's settings, and allow its tools.",
            ],
        }
    }
}
