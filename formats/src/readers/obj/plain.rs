//! Tells quickly which text `tobj` may be given as it stands.

pub(super) const NUMBER_BYTES: [bool; 256] = byte_set(b" 0123456789.-+eE");
pub(super) const INDEX_BYTES: [bool; 256] = byte_set(b" 0123456789");

const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (set[*byte as usize], bytes) = (true, rest);
    }
    set
}

/// The number of words that each follow a space, if the text has only these bytes.
#[inline]
pub(super) fn plain_words(text: &[u8], allowed: &[bool; 256]) -> Option<usize> {
    let (mut is_plain, mut words, mut after_space) = (true, 0, false);
    for &byte in text {
        is_plain &= allowed[usize::from(byte)];
        words += usize::from(after_space & (byte != b' '));
        after_space = byte == b' ';
    }
    is_plain.then_some(words)
}
