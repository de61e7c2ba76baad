//! Bytes to text. `encoding_rs` reads the byte order mark and does the decoding.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::error::TextError;

/// The text of a file whose meaning counts, without its byte order mark and with LF line ends.
/// Bytes with no mark are UTF-8, or else Windows-1252. The error says why they can be neither.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    match read(bytes) {
        (text, None) => Ok(text),
        (_, Some(cause)) => Err(TextError::new(None, cause, "save it as UTF-8")),
    }
}

/// The same, for showing or searching. What cannot be told becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    read(bytes).0
}

fn read(bytes: &[u8]) -> (Cow<'_, str>, Option<&'static str>) {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let lost = || text.matches(char::REPLACEMENT_CHARACTER).count();
    let kept = || text.chars().filter(|c| !c.is_ascii()).count() - lost();
    let (text, cause) = match bytes {
        _ if encoding != UTF_8 => (text, None),
        [0, ..] | [_, 0, ..] => {
            (text, Some("it is UTF-16 with no byte order mark, or is not text"))
        }
        _ if !is_malformed => (text, None),
        _ if Encoding::for_bom(bytes).is_some() || kept() >= lost() => {
            (text, Some("it is partly UTF-8 and partly some other encoding"))
        }
        _ => (WINDOWS_1252.decode(bytes).0, None),
    };
    (if text.contains('\r') { with_lf(&text).into() } else { text }, cause)
}

pub(crate) fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The first bytes of a longer file, less the part of a UTF-8 character in which they may end.
pub fn whole_characters(start: &[u8]) -> &[u8] {
    let cut = str::from_utf8(start).err().filter(|error| error.error_len().is_none());
    cut.map_or(start, |error| &start[..error.valid_up_to()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let saved: [&[u8]; 5] = [
            b"n\xc3\xa9\n",
            b"\xef\xbb\xbfn\xc3\xa9\r\n",
            b"n\xe9\r",
            b"\xff\xfen\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0n\0\xe9\0\n",
        ];
        for bytes in saved {
            assert_eq!(decode(bytes).unwrap(), "né\n", "{bytes:?}");
        }
    }

    #[test]
    fn short_texts_in_windows_1252_are_not_taken_for_another_encoding() {
        for text in ["it’s", "£5", "20 °C", "naïve", "µs", "«\u{a0}café\u{a0}» à 5 €", "„Fuß“ für"]
        {
            assert_eq!(decode(&WINDOWS_1252.encode(text).0).unwrap(), text);
        }
    }

    #[test]
    fn bytes_that_cannot_be_told_are_refused_with_the_cause() {
        for (bytes, cause) in [
            (&b"n\0\xe9\0\n\0"[..], "no byte order mark"),
            (b"\0n\0e\0\n", "no byte order mark"),
            (b"caf\xc3\xa9 \x80", "partly UTF-8"),
            (b"\xef\xbb\xbfn\xe9", "partly UTF-8"),
        ] {
            assert!(decode(bytes).unwrap_err().message.contains(cause), "{bytes:?}");
        }
        assert_eq!(decode(whole_characters(&"éé".as_bytes()[..3])).unwrap(), "é");
    }
}
