//! From the bytes of a file to text.

use std::borrow::Cow;

pub(super) const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// Turns UTF-16, with or without a byte order mark, into UTF-8, and drops the mark.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (units, from_bytes): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xFF, 0xFE, rest @ ..] => (rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => (rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => (bytes, u16::from_be_bytes),
        _ => return Cow::Borrowed(bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes)),
    };
    let units = units.as_chunks().0.iter().map(|&pair| from_bytes(pair));
    let text: String = char::decode_utf16(units)
        .map(|c| c.unwrap_or('\u{FFFD}'))
        .collect();
    Cow::Owned(text.into_bytes())
}

/// UTF-8 if it is valid, else Latin-1.
pub(crate) fn string(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => bytes.iter().map(|&byte| char::from(byte)).collect(),
    }
}
