//! `loom harness`: a hook's message in, and its answer out, in each harness's own shapes.

mod targets;

use std::path::{Path, PathBuf};

use loom_app::harness::Harness;
use loom_app::harness::connection::{self, Connection};
use loom_app::harness::visit::{Gate, Visit};
use loom_app::store::git::Repository;
use loom_app::{Root, identity};
use loom_format::{Error, Result};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Start,
    BeforeCompaction,
    Prompt,
    BeforeTool,
    /// Claude Code is about to ask the user, as it does for each file in git's folder.
    Question,
    AfterTool,
    Stop,
}

pub struct Hook {
    harness: Harness,
    input: Value,
}

impl Hook {
    pub fn new(harness: Harness, input: &[u8]) -> Self {
        Self {
            harness,
            input: serde_json::from_str(&loom_format::text::decode_lossy(input))
                .unwrap_or_default(),
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.input[key].as_str().filter(|it| !it.is_empty())
    }

    fn moment(&self) -> Option<Moment> {
        // Cursor runs Claude Code's hooks too, and is another agent.
        if self.harness != Harness::Cursor && self.input.get("cursor_version").is_some() {
            return None;
        }
        Some(match &*self.text("hook_event_name")?.to_lowercase() {
            "sessionstart" => Moment::Start,
            "precompress" | "precompact" => Moment::BeforeCompaction,
            "userpromptsubmit" | "beforeagent" => Moment::Prompt,
            "pretooluse" | "beforetool" => Moment::BeforeTool,
            "permissionrequest" => Moment::Question,
            "posttooluse" | "aftertool" => Moment::AfterTool,
            "stop" | "afteragent" => Moment::Stop,
            _ => return None,
        })
    }

    fn working_folder(&self) -> PathBuf {
        let named = self.text("cwd").or(self.input["workspace_roots"][0].as_str());
        std::path::absolute(named.unwrap_or(".")).unwrap_or_default()
    }

    /// `None` where the harness is no agent's. The folder in which the session began decides who it is,
    /// since an agent may have gone into another's worktree since.
    fn visit(&self, given: Option<&Path>, signers: Option<&Path>) -> Result<Option<Visit>> {
        let began = std::env::var_os(format!("{}_PROJECT_DIR", self.harness.name().to_uppercase()))
            .map(PathBuf::from);
        let is_connected = |it: &PathBuf| {
            Repository::around(it).and_then(|it| Connection::of(&it, self.harness)).is_some()
        };
        let folder = began.filter(is_connected).unwrap_or_else(|| self.working_folder());
        std::env::set_current_dir(&folder)
            .map_err(Error::io("enter", &folder.to_string_lossy()))?;
        connection::run_by(self.harness);
        if !identity::is_agent() {
            return Ok(None);
        }
        let noted = Connection::current().and_then(|it| it.root);
        let mut root = Root::find_as_it_stands(noted.as_deref().or(given), signers)?;
        let session =
            self.text("session_id").or(self.text("conversation_id")).unwrap_or_default().to_owned();
        let (agent, helper) =
            (identity::author(&mut root, None)?, self.text("agent_id").map(str::to_owned));
        Ok(Some(Visit { root, agent, session, helper }))
    }

    /// Gemini CLI announces a compaction before every step. Only its transcript tells which took place.
    fn compactions(&self) -> Option<usize> {
        let path = self.text("transcript_path").filter(|_| self.harness == Harness::Gemini)?;
        Some(std::fs::read_to_string(path).ok()?.matches("<state_snapshot>").count())
    }

    fn context(&self, text: String) -> Option<Value> {
        (!text.is_empty()).then(|| match self.harness {
            Harness::Cursor => json!({"additional_context": text}),
            _ => json!({"hookSpecificOutput": {"hookEventName": self.input["hook_event_name"], "additionalContext": text}}),
        })
    }

    fn decision(&self, decision: &str, reason: &str) -> Value {
        match self.harness {
            Harness::Gemini => json!({"decision": decision, "reason": reason}),
            Harness::Cursor => {
                json!({"permission": decision, "user_message": reason, "agent_message": reason})
            }
            _ => {
                json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}})
            }
        }
    }

    fn before_tool(&self, visit: &Visit, paths: &[PathBuf]) -> Result<Option<Value>> {
        // These two pass nothing on to the model before a tool has run.
        Ok(
            match visit
                .before_writing(paths, matches!(self.harness, Harness::Gemini | Harness::Cursor))?
            {
                Gate::Refused(reason) => Some(self.decision("deny", &reason)),
                Gate::Open(_) if self.harness == Harness::Cursor => None,
                Gate::Open(text) => self.context(text),
                Gate::Own => None,
            },
        )
    }

    fn stop(&self, visit: &Visit) -> Result<Option<Value>> {
        let has_gone_on = self.input["stop_hook_active"] == true
            || self.input["loop_count"].as_u64().is_some_and(|it| it > 0);
        if has_gone_on || self.text("status").is_some_and(|it| it != "completed") {
            return Ok(None);
        }
        Ok(Some(visit.stop()?).filter(|it| !it.is_empty()).map(|reason| match self.harness {
            Harness::Cursor => json!({"followup_message": reason}),
            _ => json!({"decision": "block", "reason": reason}),
        }))
    }

    fn try_answer(
        &self,
        moment: Moment,
        given: Option<&Path>,
        signers: Option<&Path>,
    ) -> Result<Option<Value>> {
        let written = targets::of(&self.input, &self.working_folder());
        if moment == Moment::BeforeTool && written.is_empty() {
            return Ok(None);
        }
        let Some(visit) = self.visit(given, signers)? else { return Ok(None) };
        let paths = Vec::from_iter(written.iter().map(|it| it.0.clone()));
        let compactions = matches!(moment, Moment::Start | Moment::Prompt | Moment::AfterTool)
            .then(|| self.compactions());
        compactions.flatten().inspect(|&count| visit.has_been_compacted(count));
        Ok(match moment {
            Moment::Start => self.context(visit.start()?),
            Moment::BeforeCompaction => {
                if self.text("trigger") == Some("manual") || self.compactions().is_none() {
                    visit.will_be_compacted();
                }
                None
            }
            Moment::Prompt => self.context(visit.step()?),
            Moment::BeforeTool => self.before_tool(&visit, &paths)?,
            Moment::Question => {
                let is_write = self.text("tool_name") == Some("Write")
                    && self.text("permission_mode") != Some("plan");
                (is_write && !paths.is_empty() && matches!(visit.before_writing(&paths, true)?, Gate::Own)).then(|| {
                    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}})
                })
            }
            Moment::AfterTool => {
                let has_failed =
                    self.input["tool_response"].get("error").is_some_and(|it| !it.is_null());
                let findings = visit.after_writing(if has_failed { &[] } else { &written })?;
                self.context(findings + &visit.step()?)
            }
            Moment::Stop => self.stop(&visit)?,
        })
    }

    /// A fault of loom's stops nothing. The user hears of it when a session starts.
    pub fn answer(&self, given: Option<&Path>, signers: Option<&Path>) -> Option<Value> {
        let moment = self.moment()?;
        self.try_answer(moment, given, signers).unwrap_or_else(|error| {
            let text = format!("loom: {}; {}", error.message, error.help);
            match self.harness {
                _ if moment != Moment::Start => None,
                Harness::Cursor => self.context(text),
                _ => Some(json!({"systemMessage": text})),
            }
        })
    }

    /// Waits for mail while the harness lives, and gives the words with which to wake its agent.
    pub fn idle(&self, given: Option<&Path>, signers: Option<&Path>) -> Option<String> {
        // `claude -p` waits for this hook before it ends.
        let is_one_shot =
            std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|it| it.starts_with("sdk-"));
        if self.harness == Harness::Claude && is_one_shot {
            return None;
        }
        let visit = self.moment().and(self.visit(given, signers).ok()?)?;
        let text = visit.idle(&loom_app::has_lost_reader).ok().filter(|it| !it.is_empty())?;
        if self.harness != Harness::Codex {
            return Some(text);
        }
        let mut queue = std::process::Command::new("codex");
        _ = queue
            .args(["queue", &format!("--thread={}", visit.session), "--message", &text])
            .output();
        None
    }
}
