//! `token`.

use loom_app::{Root, tokens};
use loom_format::Result;
use loom_serve::http::random_token;
use serde_json::json;

use super::args::Token;
use super::output::{BOLD, DIM, GOOD, Output, Styled};

pub(super) fn token(root: &Root, command: &Token, out: &mut Output) -> Result<()> {
    match *command {
        Token::Add { agent } => {
            let token = random_token()?;
            tokens::add(root, agent, &token)?;
            out.json(&json!({"agent": agent, "token": token}))?;
            out.line(token)?;
            out.remark(&format!(
                "Give this token to {agent}. Only its hash is kept, so it cannot be shown again."
            ))
        }
        Token::List => {
            let grants = tokens::list(root)?;
            if grants.is_empty() {
                return out.remark("No agent has a token. `loom token add CODE` makes one.");
            }
            grants.iter().try_for_each(|it| {
                out.json(&json!({"agent": it.agent, "sha256": it.sha256}))?;
                writeln!(out, "{}  {}", Styled(BOLD, it.agent.as_str()), Styled(DIM, &it.sha256))
            })
        }
        Token::Revoke { agent } => {
            tokens::revoke(root, agent)?;
            out.json(&json!({"action": "revoked", "agent": agent}))?;
            writeln!(out, "{} the token of {agent}", Styled(GOOD, "revoked"))
        }
    }
}
