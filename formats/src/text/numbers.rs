//! Numbers as programs and locales spell them.

use super::bytes::starts_with;

/// A number, also with a decimal comma, a Fortran exponent or any C library's spelling of NaN.
#[inline]
pub(crate) fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word)
        .ok()
        .or_else(|| unusual_number(word))
}

#[cold]
fn unusual_number(word: &[u8]) -> Option<f64> {
    if word.contains(&b'#') || starts_with(word.strip_prefix(b"-").unwrap_or(word), "nan(") {
        return Some(f64::NAN);
    }
    let respell = |&byte| match byte {
        b',' => b'.',
        b'd' | b'D' => b'e',
        other => other,
    };
    let word = word.strip_suffix(b",").unwrap_or(word);
    fast_float2::parse(word.iter().map(respell).collect::<Vec<u8>>()).ok()
}

/// A whole number, also where a script has printed it as `3.0`.
#[inline]
pub(crate) fn integer(word: &[u8]) -> Option<i64> {
    if (1..=18).contains(&word.len()) && word.iter().all(u8::is_ascii_digit) {
        return Some(
            word.iter()
                .fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')),
        );
    }
    // `1,000` could be a thousand or one.
    let value = number(word).filter(|_| !word[..word.len() - 1].contains(&b','))?;
    (value.fract() == 0.0).then_some(value as i64)
}
