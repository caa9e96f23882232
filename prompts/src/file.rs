//! Decodes a label file, and passes its text to the parser for its format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::lookup::Vocabulary;
use crate::{Error, LabelSet, plain_list, toml_file};

const MAX_FILE_MIB: u64 = 16;

pub(crate) fn open(path: &Path, vocabulary: Vocabulary) -> Result<LabelSet, Error> {
    let (text, encoding) = read_text(path)?;
    let set = if is_toml(&text) {
        toml_file::parse(&text).and_then(|contents| contents.into_set(vocabulary))
    } else {
        plain_list::read(&text).and_then(|specs| LabelSet::from_specs(specs, vocabulary))
    };
    set.and_then(|set| set.with_file_encoding(encoding))
        .map_err(|error| error.in_file(path))
}

/// The file's text with `\n` line ends, and its encoding: UTF-8, UTF-16 or Windows-1252.
pub(crate) fn read_text(path: &Path) -> Result<(String, &'static Encoding), Error> {
    let max_bytes = MAX_FILE_MIB << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Io {
            action: "read",
            path: path.to_owned(),
            cause,
        })?;
    if bytes.len() as u64 > max_bytes {
        let problem =
            format!("this is over {MAX_FILE_MIB} MiB, too large for a label file; check the path");
        return Err(Error::bad_file(problem).in_file(path));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    // The hint is a Western top-level domain. Without it, a short list such as "vélo" or "10 µF" is
    // often taken for another code page. A byte order mark overrides the guess.
    let guess = detector.guess(Some(b"us"), Utf8Detection::Allow);
    let (text, encoding, malformed) = guess.decode(&bytes);
    if malformed || text.contains('\0') {
        let problem = "this is not a text file; save the labels as UTF-8 text or CSV, one a line";
        return Err(Error::bad_file(problem).in_file(path));
    }
    // A few words are too little to tell the other code pages apart, so none of them is trusted.
    if encoding != WINDOWS_1252 && encoding.output_encoding() != UTF_8 {
        return Err(Error::not_utf8().in_file(path));
    }
    let text = text
        .trim_end_matches('\u{1a}')
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    Ok((text, encoding))
}

/// Whether some line is a table header or sets one of our keys.
pub(crate) fn is_toml(text: &str) -> bool {
    const KEYS: [&str; 5] = ["version", "templates", "label", "labels", "name"];
    text.lines().any(|line| {
        let key = line
            .split_once('=')
            .map(|(key, _)| key.trim().trim_matches('"').to_lowercase());
        line.trim_start().starts_with("[[") || key.is_some_and(|key| KEYS.contains(&key.as_str()))
    })
}
