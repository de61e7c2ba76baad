//! The bearer tokens of A2A callers. Agents can read the root, so it holds only their hashes.

use loom_format::text::{decode_lossy, sha256};
use loom_format::{Code, Error, Result};
use subtle::ConstantTimeEq;

use crate::agent::check_author;
use crate::refuse;
use crate::store::read::if_there;
use crate::store::{Root, lock};

pub(crate) const FILE_NAME: &str = "loom-tokens.txt";
const HEADING: &str = "# Written by `loom token`: an agent, and the SHA-256 of its token.\n";
const MOST_BYTES: u64 = 1 << 20;

pub struct Grant {
    pub agent: Code,
    pub sha256: String,
}

/// A line that is not an agent and a hash grants nothing.
pub fn list(root: &Root) -> Result<Vec<Grant>> {
    let bytes = if_there(root.read(FILE_NAME, MOST_BYTES)).map_err(Error::io("read", FILE_NAME))?;
    let grant = |line: &str| {
        let (code, hash) = line.trim().split_once(char::is_whitespace)?;
        let agent = Code::parse(code).filter(|code| !code.is_reserved())?;
        Some(Grant { agent, sha256: hash.trim().to_owned() })
    };
    Ok(decode_lossy(&bytes.unwrap_or_default()).lines().filter_map(grant).collect())
}

fn save(root: &Root, grants: &[Grant]) -> Result<()> {
    let lines: String = grants.iter().map(|it| format!("{} {}\n", it.agent, it.sha256)).collect();
    root.replace(FILE_NAME, format!("{HEADING}{lines}").as_bytes())
}

pub fn add(root: &Root, agent: Code, token: &str) -> Result<()> {
    crate::identity::require_captain("give a token")?;
    if agent.is_reserved() {
        let help = "give an agent's code; the Captain uses the link that `loom serve` prints";
        return refuse(format!("{agent} is reserved, and can have no token"), help);
    }
    check_author(&root.config, agent)?;
    let _lock = lock::for_writing(root)?;
    let mut grants = list(root)?;
    if grants.iter().any(|it| it.agent == agent) {
        let help = format!("to replace it, run `loom token revoke {agent}` first");
        return refuse(format!("{agent} has a token already"), help);
    }
    grants.push(Grant { agent, sha256: sha256(token.as_bytes()) });
    grants.sort_by_key(|it| it.agent);
    save(root, &grants)
}

pub fn revoke(root: &Root, agent: Code) -> Result<()> {
    crate::identity::require_captain("take a token back")?;
    let _lock = lock::for_writing(root)?;
    let (revoked, kept): (Vec<_>, Vec<_>) =
        list(root)?.into_iter().partition(|it| it.agent == agent);
    if revoked.is_empty() {
        return refuse(format!("{agent} has no token"), "`loom token list` shows who has");
    }
    save(root, &kept)
}

/// The agent whose token this is, as the file and the roster stand now.
pub fn holder(root: &Root, token: &str) -> Result<Option<Code>> {
    let hash = sha256(token.as_bytes());
    let is_it = |grant: &Grant| bool::from(grant.sha256.as_bytes().ct_eq(hash.as_bytes()));
    let agent = list(root)?.into_iter().find(is_it).map(|grant| grant.agent);
    Ok(agent.filter(|&agent| check_author(&root.config, agent).is_ok()))
}
