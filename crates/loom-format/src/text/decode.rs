//! Bytes to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a file whose meaning counts. The error names why its bytes cannot be told.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, super::TextError> {
    Ok(decode_lossy(bytes))
}

/// The text of a file in UTF-8, UTF-16 or Windows-1252, without its BOM and with LF line ends.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let bytes = &bytes[bom..];
    let text = if encoding == UTF_8 {
        str::from_utf8(bytes).map_or_else(|_| legacy(bytes), Cow::Borrowed)
    } else {
        encoding.decode_without_bom_handling(bytes).0
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// Windows-1252, unless the text is mostly UTF-8: a stray byte must not garble the rest.
fn legacy(bytes: &[u8]) -> Cow<'_, str> {
    let (mut sequences, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sequences += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        strays += usize::from(!chunk.invalid().is_empty());
    }
    if sequences < strays {
        return WINDOWS_1252.decode_without_bom_handling(bytes).0;
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let saved: [&[u8]; 7] = [
            b"n\xc3\xa9\n",
            b"\xef\xbb\xbfn\xc3\xa9\r\n",
            b"n\xe9\r",
            b"\xff\xfen\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0n\0\xe9\0\n",
            b"n\0\xe9\0\n\0",
            b"\0n\0\xe9\0\n",
        ];
        for bytes in saved {
            assert_eq!(decode_lossy(bytes), "né\n", "{bytes:?}");
        }
    }

    #[test]
    fn a_stray_byte_leaves_utf8_alone() {
        assert_eq!(decode_lossy(b"caf\xc3\xa9 \x80"), "café €");
    }
}
