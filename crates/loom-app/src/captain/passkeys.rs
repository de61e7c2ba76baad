//! Enrolling a passkey, and signing with one.

use loom_format::text::hex;
use loom_format::trust::touch::{self, Touch};
use loom_format::trust::{Basis, Signer};
use loom_format::{Digest, Error, KeystoneId, Ledger, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::memory::{self, Ruled};
use super::{Signing, charter, enrolment};
use crate::environment::random;
use crate::store::home::{Home, PASSKEYS};
use crate::{Root, identity, refuse};

/// The browser's name for a passkey. With it, the browser need not ask which one is meant.
#[derive(Serialize, Deserialize)]
struct Named {
    key: String,
    credential: String,
}

/// The passkeys that may sign on an origin.
pub fn on(root: &Root, origin: &str) -> Vec<Signer> {
    let trust = &root.config.trust;
    let may_sign =
        |it: &&Signer| it.origins.iter().any(|own| own == origin) && !trust.barred.contains(it);
    trust
        .signers
        .iter()
        .filter(may_sign)
        .map(|it| Signer { origins: vec![origin.to_owned()], ..it.clone() })
        .collect()
}

/// Their names. It is empty if one is not known, and the browser then offers all that it has.
pub fn credentials(root: &Root, signers: &[Signer]) -> Vec<String> {
    let known = Home::of(&root.folder).lines::<Named>(PASSKEYS);
    let name = |signer: &Signer| {
        Some(known.iter().find(|it| it.key == signer.public())?.credential.clone())
    };
    signers.iter().map(name).collect::<Option<_>>().unwrap_or_default()
}

pub fn signature(touch: &Touch, signers: &[Signer], statements: &[String]) -> Result<String> {
    let help = "try again, with a passkey that is enrolled for this address";
    touch
        .signature(signers, statements)
        .or_else(|cause| refuse(format!("seal-signature: {cause}"), help))
}

/// The answers that a first key would stand behind, and a hash of them.
pub fn to_confirm(root: &Root, ledger: &Ledger) -> (Vec<Ruled>, Digest) {
    let rulings =
        if root.config.trust.is_enrolled() { Vec::new() } else { memory::in_ledger(ledger) };
    let hash = hash_of(&rulings);
    (rulings, hash)
}

fn hash_of(rulings: &[Ruled]) -> Digest {
    Digest::of(
        &json!(loom_format::sorted(rulings.iter().map(|it| json!(it).to_string()))).to_string(),
    )
}

#[derive(Deserialize)]
pub struct NewPasskey {
    public_key: String,
    credential: String,
    /// The hash that [`to_confirm`] gave.
    confirmed: Digest,
}

/// A first key signs the charter itself, by what `signing` makes of it. Any other is proposed, and
/// this gives the id of that change.
pub fn enrol(
    root: &Root,
    new: NewPasskey,
    origin: &str,
    signing: impl FnOnce(Signer) -> Signing,
) -> Result<Option<KeystoneId>> {
    identity::require_captain("enrol a key")?;
    let signer = touch::signer(&new.public_key, origin);
    let signer = signer
        .ok_or_else(|| Error::refused("that is no ECDSA P-256 key", "use another authenticator"))?;
    let is_elsewhere = root.signers_path().is_some_and(|it| !it.starts_with(&root.folder));
    if is_elsewhere || matches!(root.config.trust.basis, Basis::File | Basis::Broken(..)) {
        // There the line would count with no seal.
        let help = format!("add this line to it yourself: {}", signer.line());
        return refuse(
            "the page changes only a signers file that is in the root, under a charter",
            help,
        );
    }
    Home::of(&root.folder)
        .append(PASSKEYS, &[Named { key: signer.public(), credential: new.credential }]);
    if root.config.trust.is_enrolled() {
        return enrolment::propose(root, &signer).map(Some);
    }
    let settings = enrolment::settings_with_signers(root)?;
    let mut draft = charter::draft(root, charter::unchanged(root)?)?;
    if hash_of(&draft.rulings) != new.confirmed {
        return refuse("the list of earlier answers has changed", "read it again, then enrol");
    }
    (draft.text.signers, draft.text.root) = (vec![signer.line()], hex(random()?)[..32].to_owned());
    let signature = signing(signer).sign(&draft.text.statement())?.unwrap_or_default();
    charter::sign_in(root, &draft.text, &[draft.text.line(&signature)], || Ok(()))?;
    enrolment::write_down(root, &draft.text, settings).map(|_| None)
}
