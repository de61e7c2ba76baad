//! The `allowed_signers` format of `ssh-keygen`: the keys whose seals count.

use chrono::{DateTime, NaiveDateTime, Utc};
use ssh_key::PublicKey;

use crate::artifact::time::Zone;
use crate::text::{TextError, clip};

/// What loom's signatures are made for, so that one made for git or a file is of no use here.
pub const NAMESPACE: &str = "axm-loom";

/// The keys that may sign for loom at `now`, whatever their principals. A line that cannot be read
/// fails the whole file: it might have narrowed what another allows.
pub(super) fn parse(text: &str, now: DateTime<Utc>) -> Result<Vec<PublicKey>, TextError> {
    let mut keys = Vec::new();
    for (number, line) in text.lines().map(str::trim).enumerate() {
        if !line.is_empty() && !line.starts_with('#') {
            let help = "write `captain ssh-ed25519 AAAA…`: a name, then the text of the .pub file";
            keys.extend(
                entry(line, now).map_err(|cause| TextError::new(Some(number + 1), cause, help))?,
            );
        }
    }
    if keys.is_empty() {
        let help = "add an Ed25519 or ECDSA key with `loom captain init`";
        let cause = format!("it has no key that may sign for {NAMESPACE} now");
        return Err(TextError::new(None, cause, help));
    }
    Ok(keys)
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

/// `None` for a sound line that does not allow a signature for loom.
fn entry(line: &str, now: DateTime<Utc>) -> Result<Option<PublicKey>, String> {
    let is_key_type =
        |field: &str| ["ssh-", "ecdsa-", "sk-"].iter().any(|it| field.starts_with(it));
    let (options, kind, data) = match fields(line, char::is_whitespace)[..] {
        [_, kind, data, ..] if is_key_type(kind) => ("", kind, data),
        [_, options, kind, data, ..] if is_key_type(kind) => (options, kind, data),
        _ => return Err("this line is not a name and a key".into()),
    };
    let mut is_allowed = !matches!(kind, "ssh-rsa" | "ssh-dss");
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
    let key = is_allowed.then(|| PublicKey::from_openssh(&format!("{kind} {data}")));
    key.transpose().map_err(|error| format!("the key cannot be read: {error}"))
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

/// `YYYYMMDD[HHMM[SS]]`, in the machine's zone, or with a final `Z` in UTC.
fn timestamp(text: &str) -> Result<DateTime<Utc>, String> {
    let digits = text.trim_end_matches(['Z', 'z']);
    let local = NaiveDateTime::parse_from_str(&format!("{digits:0<14}"), "%Y%m%d%H%M%S").ok();
    let local = local.filter(|_| matches!(digits.len(), 8 | 12 | 14));
    let local =
        local.ok_or_else(|| format!("`{}` is not a time such as 20260523", clip(text, 40)))?;
    Ok(if digits == text { Zone::Machine.place(local).to_utc() } else { local.and_utc() })
}

/// A signature as `ssh-keygen` writes it, whatever has become of its line breaks.
pub fn armored(signature: &str) -> String {
    const BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
    const END: &str = "-----END SSH SIGNATURE-----";
    let bare = signature.replace(BEGIN, "").replace(END, "");
    let data: Vec<char> = bare.split_whitespace().flat_map(str::chars).collect();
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
            assert_eq!(entry(&line, now).unwrap().is_some(), counts, "{options}");
        }
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named() {
        for bad in [KEY.to_owned(), format!("me no-such {KEY}"), "me ssh-ed25519 AAAA".into()] {
            let error =
                parse(&format!("# keys\nme {KEY}\n{bad}\n"), DateTime::UNIX_EPOCH).unwrap_err();
            assert_eq!(error.line, Some(3), "{bad}");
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
