//! Which language labels are in.

use crate::{Error, words};

/// The primary subtag of a language code such as `de` or `zh-Hans`, or `None` for English.
pub(crate) fn other_than_english(code: &str) -> Result<Option<String>, Error> {
    let code = words::trimmed(code);
    let mut parts = code.split(['-', '_']);
    let language = parts.next().unwrap_or_default().to_ascii_lowercase();
    let is_region = |part: &str| {
        (2..=8).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    let is_code = (2..=3).contains(&language.len())
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && parts.all(is_region);
    match language.as_str() {
        _ if !is_code => Err(Error::BadLanguage {
            code: code.chars().take(words::MAX_NAME_CHARS).collect(),
        }),
        "en" | "eng" => Ok(None),
        _ => Ok(Some(language)),
    }
}

/// Whether Windows saves text of this language in a code page other than Windows-1252.
pub(crate) fn has_other_code_page(language: &str) -> bool {
    const LANGUAGES: &str = "ar az be bg bs cs el et fa he hr hu ja kk ko ky lt lv mk mn pl ro ru \
                             sk sl sr th tr uk ur uz vi zh";
    LANGUAGES.split(' ').any(|code| code == language)
}

/// Whether a word is not in Latin letters. A lone Greek letter, as in "10 µF", does not count.
pub(crate) fn has_other_script(text: &str) -> bool {
    let is_latin = |c: char| matches!(c, '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}');
    let is_greek = |c: char| matches!(c, '\u{370}'..='\u{3ff}');
    text.split(|c: char| !c.is_alphabetic()).any(|word| {
        let others = Vec::from_iter(word.chars().filter(|&c| !is_latin(c)));
        !others.is_empty() && !matches!(others[..], [symbol] if is_greek(symbol))
    })
}
