//! The `allowed_signers` format of `ssh-keygen`: the keys whose seals count.

use chrono::{DateTime, NaiveDateTime, Utc};
use ssh_key::PublicKey;
use ssh_key::public::KeyData;

use crate::artifact::time::Zone;
use crate::text::{TextError, clip, decode_lossy};

/// What loom's signatures are made for, so that one made for git or a file is of no use here.
pub const NAMESPACE: &str = "axm-loom";

/// A key that loom can verify.
#[derive(Clone, Debug, PartialEq)]
pub struct Signer {
    pub key: PublicKey,
    /// For a passkey, the web origins on which it may be used.
    pub origins: Vec<String>,
}

impl Signer {
    /// Its type and data, as in a `.pub` file.
    pub fn public(&self) -> String {
        self.key.to_openssh().unwrap_or_default().trim_end().to_owned()
    }

    /// Its line in a signers file.
    pub fn line(&self) -> String {
        let line = format!(
            "captain namespaces=\"{NAMESPACE}\" {} {}",
            self.public(),
            self.origins.join(" ")
        );
        line.trim_end().to_owned()
    }

    pub fn fingerprint(&self) -> String {
        self.key.fingerprint(Default::default()).to_string()
    }
}

/// A signers file. As for `ssh-keygen`, each line stands alone, and one that cannot be read allows
/// nothing.
#[derive(Clone, Debug, Default)]
pub struct Signers {
    /// The keys that may sign for loom now, whatever their principals.
    pub allowed: Vec<Signer>,
    /// The keys of the other lines, such as one that has lapsed.
    pub refused: Vec<Signer>,
    /// The first line that cannot be read.
    fault: Option<TextError>,
}

impl Signers {
    /// From the content of the file, or from why there is none.
    pub fn read(content: std::io::Result<Vec<u8>>, now: DateTime<Utc>) -> Result<Self, TextError> {
        let missing = |error: std::io::Error| {
            TextError::new(None, error.to_string(), "restore it, or correct its path")
        };
        let (bytes, mut signers) = (content.map_err(missing)?, Self::default());
        let text = decode_lossy(&bytes);
        let lines = (1..).zip(text.lines().map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            match entry(line, now) {
                Ok((signer, true)) => signers.allowed.push(signer),
                Ok((signer, false)) => signers.refused.push(signer),
                Err(cause) => {
                    let help =
                        "write `captain ssh-ed25519 AAAA…`: a name, then the text of the .pub file";
                    signers.fault.get_or_insert(TextError::new(Some(number), cause, help));
                }
            }
        }
        Ok(signers)
    }

    /// The keys that count, or why there is none.
    pub(super) fn usable(self) -> Result<Vec<Signer>, TextError> {
        let help = "add an Ed25519 or ECDSA key with `loom captain init`";
        let none = || {
            TextError::new(None, format!("it has no key that may sign for {NAMESPACE} now"), help)
        };
        if self.allowed.is_empty() {
            Err(self.fault.unwrap_or_else(none))
        } else {
            Ok(self.allowed)
        }
    }
}

/// The key on a line that has no limit in time, if loom can verify it.
pub fn listed(line: &str) -> Option<Signer> {
    entry(line, DateTime::UNIX_EPOCH).ok().filter(|it| it.1).map(|it| it.0)
}

/// Splits at a separator, except between double quotes.
fn fields(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let splits = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && is_separator(c)
    };
    text.split(splits).filter(|field| !field.is_empty()).collect()
}

/// The key on a line, and whether the line allows it to sign for loom.
fn entry(line: &str, now: DateTime<Utc>) -> Result<(Signer, bool), String> {
    let is_key_type =
        |field: &str| ["ssh-", "ecdsa-", "sk-"].iter().any(|it| field.starts_with(it));
    let all = fields(line, char::is_whitespace);
    let (options, kind, data) = match all[..] {
        [_, kind, data, ..] if is_key_type(kind) => ("", kind, data),
        [_, options, kind, data, ..] if is_key_type(kind) => (options, kind, data),
        _ => return Err("this line is not a name and a key".into()),
    };
    let mut is_allowed = true;
    for option in fields(options, |c| c == ',') {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let value = value.trim_matches('"');
        is_allowed &= match name.to_ascii_lowercase().as_str() {
            "cert-authority" => false,
            "namespaces" => allows_namespace(value),
            "valid-after" => timestamp(value)? <= now,
            "valid-before" => timestamp(value)? >= now,
            _ => return Err(format!("the option `{}` is unknown", clip(name, 40))),
        };
    }
    let key = PublicKey::from_openssh(&format!("{kind} {data}"));
    let key = key.map_err(|error| format!("the key cannot be read: {error}"))?;
    let can_verify = matches!(
        key.key_data(),
        KeyData::Ed25519(_)
            | KeyData::Ecdsa(_)
            | KeyData::SkEd25519(_)
            | KeyData::SkEcdsaSha2NistP256(_)
    );
    let is_passkey = matches!(key.key_data(), KeyData::SkEcdsaSha2NistP256(_));
    let is_origin =
        |it: &&str| is_passkey && (it.starts_with("http://") || it.starts_with("https://"));
    let origins =
        all.into_iter().filter(is_origin).map(|it| it.trim_end_matches('/').to_owned()).collect();
    Ok((Signer { key, origins }, is_allowed && can_verify))
}

fn allows_namespace(patterns: &str) -> bool {
    let mut patterns = patterns.split(',');
    patterns.clone().any(matches) && !patterns.any(|it| it.strip_prefix('!').is_some_and(matches))
}

/// Whether a pattern matches loom's namespace. Only `*` and `?` are special to ssh.
fn matches(pattern: &str) -> bool {
    // For each length, whether the pattern so far matches that much of the namespace.
    let mut fits: [bool; NAMESPACE.len() + 1] = std::array::from_fn(|length| length == 0);
    for mark in pattern.bytes() {
        fits = std::array::from_fn(|length| match (mark, length.checked_sub(1)) {
            (b'*', _) => fits[..=length].contains(&true),
            (_, Some(last)) => fits[last] && (mark == b'?' || mark == NAMESPACE.as_bytes()[last]),
            (_, None) => false,
        });
    }
    fits[NAMESPACE.len()]
}

/// `YYYYMMDD[HHMM[SS]]`, in the machine's zone, or with a final `Z` or `UTC` in UTC.
fn timestamp(text: &str) -> Result<DateTime<Utc>, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let is_zone_known =
        ["", "Z", "UTC"].iter().any(|it| it.eq_ignore_ascii_case(&text[digits.len()..]));
    let local = NaiveDateTime::parse_from_str(&format!("{digits:0<14}"), "%Y%m%d%H%M%S").ok();
    let local = local.filter(|_| is_zone_known && matches!(digits.len(), 8 | 12 | 14));
    let local =
        local.ok_or_else(|| format!("`{}` is not a time such as 20260523", clip(text, 40)))?;
    Ok(if digits == text { Zone::Machine.place(local).to_utc() } else { local.and_utc() })
}

const BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
const END: &str = "-----END SSH SIGNATURE-----";

/// A signature without its armor and line breaks.
pub fn bare(signature: &str) -> String {
    signature.replace(BEGIN, "").replace(END, "").split_whitespace().collect()
}

/// A signature as `ssh-keygen` writes it, whatever has become of its line breaks.
pub fn armored(signature: &str) -> String {
    let data: Vec<char> = bare(signature).chars().collect();
    let lines: String = data.chunks(70).flat_map(|line| line.iter().chain(&['\n'])).collect();
    format!("{BEGIN}\n{lines}{END}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEY8aOwPJC0FvVjmzUzo242jcsxVzI4f/lsBdm/uE0nc";

    #[test]
    fn options_narrow_a_key() {
        let now = "2026-06-01T00:00:00Z".parse().unwrap();
        for (options, counts) in [
            ("", true),
            ("namespaces=\"git,axm-*\"", true),
            ("NAMESPACES=\"git\"", false),
            ("namespaces=\"*,!axm-loom\"", false),
            ("valid-after=\"20260101Z\",valid-before=\"202606010001Z\"", true),
            ("valid-before=\"20260531Z\"", false),
            ("valid-after=\"20260602Z\"", false),
            ("cert-authority", false),
        ] {
            let line = format!("\"the captain\",mate {options} {KEY} a comment");
            assert_eq!(entry(&line, now).unwrap().1, counts, "{options}");
        }
    }

    #[test]
    fn a_line_that_cannot_be_read_spoils_no_other_and_is_named_if_there_is_none() {
        let read =
            |text: String| Signers::read(Ok(text.into()), DateTime::UNIX_EPOCH).unwrap().usable();
        for bad in
            [KEY.to_owned(), format!("me no-touch-required {KEY}"), "me ssh-ed25519 AAAA".into()]
        {
            assert_eq!(read(format!("{bad}\nme {KEY}\n{bad}\n")).unwrap().len(), 1, "{bad}");
            assert_eq!(read(format!("# keys\n\n{bad}\n")).unwrap_err().line, Some(3), "{bad}");
        }
    }

    #[test]
    fn patterns_are_those_of_ssh_at_any_length() {
        for pattern in ["axm-loom", "*", "a**m", "???-*o?", &"*".repeat(300_000)] {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["", "axm", "**/axm-loom", "[a]xm-loom", "axm-loom?", &"?".repeat(300_000)] {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
