//! Comparing and trimming text that is still bytes.

use super::encoding::string;

/// The start of some text of the file, quoted for a message.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    format!("{:?}", string(&bytes[..bytes.len().min(60)]))
}

/// Control bytes count as space: old tools pad a file with NUL or end it with Ctrl-Z.
pub(super) fn is_space(byte: u8) -> bool {
    byte <= b' '
}

pub(crate) fn trim(bytes: &[u8]) -> &[u8] {
    let start = bytes
        .iter()
        .position(|&byte| !is_space(byte))
        .unwrap_or(bytes.len());
    let end = bytes
        .iter()
        .rposition(|&byte| !is_space(byte))
        .map_or(start, |last| last + 1);
    &bytes[start..end]
}

pub(crate) fn starts_with(bytes: &[u8], prefix: &str) -> bool {
    bytes
        .get(..prefix.len())
        .is_some_and(|start| is(start, prefix))
}

/// Whether a word is this keyword, in any letter case.
pub(crate) fn is(word: &[u8], keyword: &str) -> bool {
    word.eq_ignore_ascii_case(keyword.as_bytes())
}

pub(crate) fn contains(bytes: &[u8], keyword: &str) -> bool {
    bytes
        .windows(keyword.len())
        .any(|window| is(window, keyword))
}
