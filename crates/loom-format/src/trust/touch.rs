//! From what a browser's WebAuthn gives to an SSH key and an SSH signature.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use serde::{Deserialize, Deserializer};
use ssh_key::public::KeyData;
use ssh_key::{HashAlg, SshSig};

use super::passkey::{KIND, batch_of};
use super::signers::{NAMESPACE, Signer, armored, listed};

const KEY_KIND: &str = "sk-ecdsa-sha2-nistp256@openssh.com";
/// An uncompressed point of P-256. It ends the key's SubjectPublicKeyInfo.
const POINT_BYTES: usize = 65;

/// What an authenticator answers to a challenge. Each part comes in base64url.
#[derive(Deserialize)]
pub struct Touch {
    #[serde(deserialize_with = "bytes")]
    authenticator_data: Vec<u8>,
    #[serde(deserialize_with = "bytes")]
    client_data: Vec<u8>,
    #[serde(deserialize_with = "bytes")]
    signature: Vec<u8>,
}

fn bytes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    Base64UrlUnpadded::decode_vec(&String::deserialize(from)?).map_err(serde::de::Error::custom)
}

/// Each part after its length, as SSH writes strings.
fn strings(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|it| [&(it.len() as u32).to_be_bytes()[..], it].concat()).collect()
}

/// The name under which a browser keeps the passkeys of an origin: its host.
pub fn relying_party(origin: &str) -> &str {
    origin.split("://").last().and_then(|it| it.split(':').next()).unwrap_or_default()
}

/// A new passkey, from its public key as `getPublicKey()` gives that, in base64url.
pub fn signer(public_key: &str, origin: &str) -> Option<Signer> {
    let info = Base64UrlUnpadded::decode_vec(public_key).ok()?;
    let (point, party) = (info.last_chunk::<POINT_BYTES>()?, relying_party(origin));
    let blob = strings(&[KEY_KIND.as_bytes(), b"nistp256", point, party.as_bytes()]);
    listed(&format!("captain {KEY_KIND} {} {origin}", Base64::encode_string(&blob)))
}

/// What one touch must sign to stand for all these statements, in base64url.
pub fn challenge(statements: &[String]) -> String {
    let message = batch_of(statements).unwrap_or_else(|| statements.concat());
    let data = SshSig::signed_data(NAMESPACE, HashAlg::Sha512, message.as_bytes());
    Base64UrlUnpadded::encode_string(&data.unwrap_or_default())
}

impl Touch {
    /// A touch does not say which key made it, so each of `signers` is tried. The error says why none fits.
    pub fn signature(
        &self,
        signers: &[Signer],
        statements: &[String],
    ) -> Result<String, &'static str> {
        let mut cause = "no enrolled passkey has signed this";
        for signer in
            signers.iter().filter(|it| matches!(it.key.key_data(), KeyData::SkEcdsaSha2NistP256(_)))
        {
            let signature =
                self.wrapped(signer, statements).ok_or("the passkey's answer cannot be read")?;
            match statements.iter().try_for_each(|it| super::check(signers, it, &signature)) {
                Ok(()) => return Ok(signature),
                Err(super::OTHER_WORDS) => {}
                Err(other) => cause = other,
            }
        }
        Err(cause)
    }

    fn wrapped(&self, signer: &Signer, statements: &[String]) -> Option<String> {
        // The integers of DER are spelled as those of SSH are.
        let [0x30, _, 2, length, rest @ ..] = &self.signature[..] else { return None };
        let (r, [2, _, s @ ..]) = rest.split_at_checked(usize::from(*length))? else { return None };
        let (flags_and_counter, extensions) =
            self.authenticator_data.get(32..)?.split_at_checked(5)?;
        let client: serde_json::Value = serde_json::from_slice(&self.client_data).ok()?;
        let inner = [
            &strings(&[KIND.as_bytes(), &strings(&[r, s])]),
            flags_and_counter,
            &strings(&[client["origin"].as_str()?.as_bytes(), &self.client_data, extensions]),
        ];
        let (key, batch) = (signer.key.to_bytes().ok()?, batch_of(statements).unwrap_or_default());
        let fields =
            strings(&[&key, NAMESPACE.as_bytes(), batch.as_bytes(), b"sha512", &inner.concat()]);
        Some(armored(&Base64::encode_string(&[b"SSHSIG\0\0\0\x01", &fields[..]].concat())))
    }
}
