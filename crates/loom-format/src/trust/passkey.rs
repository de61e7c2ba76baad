//! Signatures that a browser makes with a passkey. They are SSH signatures of a type that the
//! `ssh-key` crate does not know; OpenSSH's `PROTOCOL.u2f` has the layout.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use sha2::{Digest, Sha256};
use signature::Verifier;
use ssh_key::encoding::{Decode, Decoder};
use ssh_key::public::{EcdsaPublicKey, KeyData};
use ssh_key::{Algorithm, EcdsaCurve, HashAlg, Signature, SshSig};

use super::signers::{NAMESPACE, bare};
use crate::text::sha256;

pub(super) const KIND: &str = "webauthn-sk-ecdsa-sha2-nistp256@openssh.com";
const USER_VERIFIED: u8 = 0x04;
const HAS_ATTESTATION: u8 = 0x40;
const HAS_EXTENSIONS: u8 = 0x80;

/// One touch signs several statements through a list of their hashes. The signature carries that in
/// its reserved field, which OpenSSH passes over. `None` for a single statement.
pub(super) fn batch_of(statements: &[String]) -> Option<String> {
    let hashes = Vec::from_iter(statements.iter().map(|it| sha256(it.as_bytes())));
    (hashes.len() > 1).then(|| serde_json::json!(["loom/2", "batch", hashes]).to_string())
}

fn is_in_batch(batch: &str, statement: &str) -> bool {
    let read = serde_json::from_str::<(&str, &str, Vec<&str>)>(batch);
    matches!(read, Ok(("loom/2", "batch", hashes)) if hashes.contains(&&*sha256(statement.as_bytes())))
}

pub(super) struct Assertion {
    pub(super) key: KeyData,
    namespace: String,
    /// What was signed, if that is a batch.
    batch: String,
    hash: HashAlg,
    signature: Signature,
    flags: u8,
    counter: u32,
    origin: String,
    client_data: Vec<u8>,
    extensions: Vec<u8>,
}

impl Assertion {
    /// `None` if the signature is of another type, or cannot be read.
    pub(super) fn read(signature: &str) -> Option<Self> {
        let blob = Base64::decode_vec(&bare(signature)).ok()?;
        let field = |rest: &mut Decoder<&[u8]>| Vec::<u8>::decode(rest).ok();
        let text = |rest: &mut Decoder<&[u8]>| String::decode(rest).ok();
        let outer = &mut Decoder::from_bytes(blob.strip_prefix(b"SSHSIG\0\0\0\x01")?).ok()?;
        let (key, namespace, batch) = (field(outer)?, text(outer)?, text(outer)?);
        let (hash, inner) = (text(outer)?.parse().ok()?, field(outer)?);
        let inner = &mut Decoder::from_bytes(&inner).ok()?;
        text(inner).filter(|kind| kind == KIND)?;
        let assertion = Self {
            key: KeyData::decode(&mut Decoder::from_bytes(&key).ok()?).ok()?,
            namespace,
            batch,
            hash,
            signature: Signature::new(
                Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 },
                field(inner)?,
            )
            .ok()?,
            flags: u8::decode(inner).ok()?,
            counter: u32::decode(inner).ok()?,
            origin: text(inner)?,
            client_data: field(inner)?,
            extensions: field(inner)?,
        };
        (outer.is_finished() && inner.is_finished()).then_some(assertion)
    }

    /// Any server on this machine shares the relying party `localhost`, so the origin must be one of
    /// those enrolled with the key.
    pub(super) fn verify(&self, statement: &str, origins: &[String]) -> Result<(), &'static str> {
        if !self.is_for(statement) {
            Err(super::OTHER_WORDS)
        } else if self.flags & USER_VERIFIED == 0 {
            Err("its passkey did not verify the user, as a fingerprint or a PIN does")
        } else if !origins.contains(&self.origin) {
            Err("its passkey was used on an origin that the key's line does not list")
        } else {
            Ok(())
        }
    }

    fn is_for(&self, statement: &str) -> bool {
        let message = if self.batch.is_empty() { statement } else { &self.batch };
        let challenge = SshSig::signed_data(NAMESPACE, self.hash, message.as_bytes());
        let (KeyData::SkEcdsaSha2NistP256(key), Ok(challenge)) = (&self.key, challenge) else {
            return false;
        };
        let (challenge, origin) = (Base64UrlUnpadded::encode_string(&challenge), &self.origin);
        let start =
            format!(r#"{{"type":"webauthn.get","challenge":"{challenge}","origin":"{origin}""#);
        let signed = [
            &Sha256::digest(key.application())[..],
            &[self.flags],
            &self.counter.to_be_bytes(),
            &self.extensions,
            &Sha256::digest(&self.client_data),
        ];
        self.namespace == NAMESPACE
            && (self.batch.is_empty() || is_in_batch(&self.batch, statement))
            && !origin.contains('"')
            && self.client_data.starts_with(start.as_bytes())
            && self.flags & HAS_ATTESTATION == 0
            && (self.flags & HAS_EXTENSIONS == 0) == self.extensions.is_empty()
            && EcdsaPublicKey::NistP256(*key.ec_point())
                .verify(&signed.concat(), &self.signature)
                .is_ok()
    }
}
