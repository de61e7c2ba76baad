//! Whose signatures count. It knows keys and signatures, and nothing of what they are for.

pub mod charter;
mod passed;
mod passkey;
mod retired;
mod signers;
pub mod touch;

use std::collections::BTreeMap;

use charter::Charter;
use foldhash::HashSet;
pub use passed::Passed;
use passkey::Assertion;
pub use retired::Retired;
pub use signers::{NAMESPACE, Signer, Signers, armored, bare, listed};
use ssh_key::{Algorithm, SshSig};

use crate::artifact::Code;
use crate::artifact::signed::SignedWord;
use crate::ids::Digest;
use crate::text::TextError;

const OTHER_WORDS: &str = "its signature is for another verdict, joint or wording";

/// What makes an answer the Captain's.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Basis {
    /// No key is enrolled: no seal can be given, and every void stands. The root is older than
    /// format 2, so the seals that it has from that time stand too.
    #[default]
    Inherited,
    /// The same in a root that has no such seals.
    NoKey,
    /// `captain: {unsigned: true}`: whoever can write an answer can give one.
    Unsigned,
    /// A signers file, and no charter.
    File,
    Charter,
    /// The file at this path cannot be used, so no answer counts.
    Broken(String, TextError),
}

#[derive(Debug, Default)]
pub struct Trust {
    pub basis: Basis,
    pub signers: Vec<Signer>,
    /// Those of them that may give no new answer. What they have signed still counts.
    pub barred: Vec<Signer>,
    pub retired: Retired,
    agents: BTreeMap<Code, Vec<Signer>>,
    /// The keys that agents had before, which still show who signed an old row.
    former_agents: BTreeMap<Code, Vec<Signer>>,
    accepted: HashSet<Digest>,
    /// The Captain's signatures that have passed, since the daemon asks again at every pass.
    answers: Passed,
    /// The same of the agents'. A command may start with those that an earlier one has checked.
    pub consents: Passed,
}

/// Checks a signature against some keys. The error says why it does not count.
fn check(signers: &[Signer], statement: &str, signature: &str) -> Result<(), &'static str> {
    const STRANGER: &str = "it is signed by a key that is not among the allowed signers";
    if let Some(assertion) = Assertion::read(signature) {
        let own = Vec::from_iter(signers.iter().filter(|it| *it.key.key_data() == assertion.key));
        own.first().ok_or(STRANGER)?;
        return assertion
            .verify(statement, &Vec::from_iter(own.iter().flat_map(|it| it.origins.clone())));
    }
    let signature =
        SshSig::from_pem(armored(signature)).map_err(|_| "its signature cannot be read")?;
    if matches!(signature.algorithm(), Algorithm::Rsa { .. } | Algorithm::Dsa) {
        return Err("its key is RSA or DSA, and loom takes Ed25519 and ECDSA");
    }
    let signer = signers.iter().find(|it| it.key.key_data() == signature.public_key());
    signer
        .ok_or(STRANGER)?
        .key
        .verify(NAMESPACE, statement.as_bytes(), &signature)
        .map_err(|_| OTHER_WORDS)
}

impl Trust {
    pub fn on(basis: Basis) -> Self {
        Self { basis, ..Self::default() }
    }

    /// From a signers file, or from why it cannot be used.
    pub fn of_file(path: &str, signers: Result<Signers, TextError>) -> Self {
        match signers.and_then(Signers::usable) {
            Ok(signers) => Self { signers, ..Self::on(Basis::File) },
            Err(error) => Self::on(Basis::Broken(path.to_owned(), error)),
        }
    }

    /// Under a version of a charter, which need not be signed yet. `earlier` has those before it.
    pub fn of_charter(earlier: &Charter, text: &charter::Text) -> Self {
        let mut trust = Self::on(Basis::Charter);
        trust.signers = text.signers.iter().filter_map(|line| listed(line)).collect();
        for (code, key) in earlier.agent_keys().chain(&text.agents) {
            let is_present = text.agents.get(code) == Some(key);
            let keys = if is_present { &mut trust.agents } else { &mut trust.former_agents };
            keys.entry(*code).or_default().extend(listed(&format!("{code} {key}")));
        }
        trust.accepted = earlier.accepted().chain(&text.accepted).cloned().collect();
        trust
    }

    pub fn forget_accepted(&mut self) {
        self.accepted.clear();
    }

    /// Whether the Captain has a key.
    pub fn is_enrolled(&self) -> bool {
        matches!(self.basis, Basis::File | Basis::Charter | Basis::Broken(..))
    }

    pub fn has_only_passkeys(&self) -> bool {
        !self.signers.is_empty() && self.signers.iter().all(|it| !it.origins.is_empty())
    }

    /// Whether the Captain may take back a hold with no signature.
    pub fn takes_withdrawals(&self) -> bool {
        matches!(self.basis, Basis::Unsigned | Basis::Inherited | Basis::File)
    }

    /// Whether the charter lists this hash. It is worked out only if there is a list.
    pub fn accepts(&self, hash: impl FnOnce() -> Digest) -> bool {
        !self.accepted.is_empty() && self.accepted.contains(&hash())
    }

    /// Why no answer counts, and the remedy, if that is so.
    pub fn failure(&self) -> Option<(String, &str)> {
        let Basis::Broken(path, error) = &self.basis else { return None };
        let line = error.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let cause = format!("{path}{line}: {}", error.message);
        Some((
            format!("no seal counts while the signers file cannot be used ({cause})"),
            &error.help,
        ))
    }

    /// Whether the Captain signed this. The error says why not.
    pub fn verify(&self, statement: &str, signature: Option<&str>) -> Result<(), &'static str> {
        match self.basis {
            Basis::Broken(..) => Err("the signers file cannot be used"),
            _ if !self.is_enrolled() => Err("the Captain has no key yet"),
            _ => self.answers.check(&self.signers, statement, signature.ok_or("it is not signed")?),
        }
    }

    /// Whether a signature is by a key that may give no new answer.
    pub fn is_barred(&self, statement: &str, signature: Option<&str>) -> bool {
        !self.barred.is_empty()
            && signature.is_some_and(|it| check(&self.barred, statement, it).is_ok())
    }

    pub fn has_key(&self, agent: Code) -> bool {
        self.agents.contains_key(&agent)
    }

    pub fn key_of(&self, agent: Code) -> Option<&Signer> {
        self.agents.get(&agent)?.first()
    }

    /// Whether an agent signed this with the key that it has now.
    pub fn is_signed(&self, word: &SignedWord) -> bool {
        let is_by = |keys: &Vec<Signer>| {
            self.consents.check(keys, &word.statement(), &word.signature).is_ok()
        };
        self.agents.get(&word.party).is_some_and(is_by)
    }

    /// The same, with any key that it has had.
    pub fn was_signed(&self, word: &SignedWord) -> bool {
        let is_by = |keys: &Vec<Signer>| check(keys, &word.statement(), &word.signature).is_ok();
        self.is_signed(word) || self.former_agents.get(&word.party).is_some_and(is_by)
    }
}
