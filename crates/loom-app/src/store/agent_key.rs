//! An agent's private key. It lies outside the root, under a name that its public half gives.

use std::path::PathBuf;

use loom_format::text::sha256;
use loom_format::trust::{NAMESPACE, Signer, bare};
use loom_format::{Code, Error, Result};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use super::home::write_private;
use crate::environment::{config_home, random};

pub(crate) struct AgentKey(PrivateKey);

pub(crate) fn path_of(agent: Code, public: &str) -> Result<PathBuf> {
    Ok(config_home()?.join(format!("loom/agents/{agent}-{}", &sha256(public.as_bytes())[..16])))
}

fn failure(error: ssh_key::Error) -> Error {
    Error::failed(
        format!("cannot use the agent's key: {error}"),
        "it must be an Ed25519 or ECDSA key with no passphrase",
    )
}

impl AgentKey {
    pub(crate) fn generate() -> Result<Self> {
        Ok(Self(Ed25519Keypair::from_seed(&random()?).into()))
    }

    pub(crate) fn public(&self) -> Result<String> {
        Ok(self.0.public_key().to_openssh().map_err(failure)?.trim_end().to_owned())
    }

    pub(crate) fn save(&self, agent: Code) -> Result<PathBuf> {
        let (path, text) =
            (path_of(agent, &self.public()?)?, self.0.to_openssh(LineEnding::LF).map_err(failure)?);
        write_private(&path, text.as_bytes())
            .map_err(Error::io("write", &path.to_string_lossy()))?;
        Ok(path)
    }

    /// The private half of the key that the charter gives this agent.
    pub(crate) fn load(agent: Code, listed: &Signer) -> Result<Self> {
        let named = std::env::var_os("LOOM_AGENT_KEY").filter(|it| !it.is_empty());
        let path = named.map_or_else(|| path_of(agent, &listed.public()), |it| Ok(it.into()))?;
        let help = format!(
            "name the key in LOOM_AGENT_KEY, or ask the Captain to run `loom agent add {agent} --new-key`"
        );
        let unusable = |cause: String| {
            Error::refused(format!("{agent} has a key, but {} {cause}", path.display()), &help)
        };
        let text =
            std::fs::read(&path).map_err(|error| unusable(format!("cannot be read: {error}")))?;
        let key = PrivateKey::from_openssh(text)
            .ok()
            .filter(|it| it.public_key().key_data() == listed.key.key_data());
        key.map(Self).ok_or_else(|| unusable("is another".into()))
    }

    pub(crate) fn sign(&self, statement: &str) -> Result<String> {
        let signature = self.0.sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes());
        signature.and_then(|it| it.to_pem(LineEnding::LF)).map(|it| bare(&it)).map_err(failure)
    }
}
