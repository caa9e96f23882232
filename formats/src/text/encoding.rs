//! From the bytes of a file to text.
//!
//! `UTF_8.decode` alone would lose files that are read: it would replace the binary body of a PLY,
//! PCD or FBX file and the Latin-1 in a texture's name, and it knows UTF-16 only by its mark.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE, mem::decode_latin1};

pub(super) const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// Turns UTF-16 into UTF-8, and drops any byte order mark. All other bytes stay as they are.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    let encoding = match bytes {
        [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => return bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes).into(),
    };
    // An odd last byte, such as a line end that a script appended, must not become a character.
    let (text, ..) = encoding.decode(bytes.as_chunks::<2>().0.as_flattened());
    text.into_owned().into_bytes().into()
}

/// UTF-8 if it is valid, else Latin-1, which keeps a name's bytes apart whatever its code page.
pub(crate) fn string(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| decode_latin1(bytes), Cow::Borrowed)
}
