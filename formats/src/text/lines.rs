//! The lines of a text, and the words of a line.

use std::borrow::Cow;

use super::bytes::{is_space, quoted, starts_with, trim};
use super::encoding::UTF8_BOM;
use super::numbers::{integer, number};
use crate::error::{Error, Result};

/// A line that is not blank.
pub(crate) struct Line<'a> {
    pub text: Cow<'a, [u8]>,
    pub number: usize,
    /// The file ends inside this line.
    pub unfinished: bool,
}

impl Line<'_> {
    pub fn words(&self) -> Words<'_> {
        Words(&self.text)
    }

    /// The error for a line that lacks what it should hold.
    pub fn lacks(&self, expected: &str) -> Error {
        let found = quoted(&self.text);
        let error = if self.unfinished {
            Error::truncated(format!("it stops at {found}, short of {expected}"))
        } else {
            Error::malformed(format!("expected {expected}, found {found}"))
        };
        error.at_line(self.number)
    }

    /// Three coordinates from `words`, which are this line's.
    pub fn point(&self, words: &mut Words) -> Result<[f64; 3]> {
        match (words.number(), words.number(), words.number()) {
            (Some(x), Some(y), Some(z)) => Ok([x, y, z]),
            _ => Err(self.lacks("three coordinates")),
        }
    }
}

/// Lines ended by LF, CRLF or CR, joined where one ends in a backslash. As an iterator, it
/// skips those that start with `#`.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
    unfinished: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            rest: text,
            number: 0,
            unfinished: false,
        }
    }

    /// The text after the last line taken.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The number of the last line taken.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The next line as it stands, even if it is blank or a comment.
    #[inline]
    pub fn physical_line(&mut self) -> &'a [u8] {
        let end = memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(end);
        self.unfinished = rest.is_empty();
        self.rest = match rest {
            // CR CR LF is CRLF written through a stream in text mode.
            [b'\r', b'\n', rest @ ..] | [b'\r', b'\r', b'\n', rest @ ..] | [_, rest @ ..] => rest,
            [] => rest,
        };
        self.number += 1;
        // Files that were joined with `cat` have a byte order mark in the middle.
        trim(line.strip_prefix(UTF8_BOM).unwrap_or(line))
    }

    /// The lines that are not blank, for a format with its own rule for comments.
    pub fn with_comments(mut self) -> impl Iterator<Item = Line<'a>> {
        std::iter::from_fn(move || self.next_unless(<[u8]>::is_empty))
    }

    #[inline]
    fn next_unless(&mut self, is_skipped: impl Fn(&[u8]) -> bool) -> Option<Line<'a>> {
        while !self.rest.is_empty() {
            let line = self.physical_line();
            if is_skipped(line) {
                continue;
            }
            let number = self.number;
            let text = if continues(line) {
                self.joined(line).into()
            } else {
                line.into()
            };
            return Some(Line {
                text,
                number,
                unfinished: self.unfinished,
            });
        }
        None
    }

    #[cold]
    fn joined(&mut self, mut line: &'a [u8]) -> Vec<u8> {
        let mut joined = Vec::new();
        while continues(line) {
            joined.extend_from_slice(&line[..line.len() - 1]);
            joined.push(b' ');
            line = self.physical_line();
        }
        joined.extend_from_slice(line);
        joined
    }
}

/// A comment that ends in a Windows folder does not swallow the next line.
fn continues(line: &[u8]) -> bool {
    line.ends_with(b"\\") && !line.contains(&b'#') && !starts_with(line, "comment")
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        self.next_unless(|line| matches!(line, [] | [b'#', ..]))
    }
}

/// The words of a line, up to a comment.
#[derive(Clone)]
pub(crate) struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    #[inline]
    pub fn number(&mut self) -> Option<f64> {
        number(self.next()?)
    }

    #[inline]
    pub fn integer(&mut self) -> Option<i64> {
        integer(self.next()?)
    }

    /// The rest of the line as a name, which may hold spaces and `#`.
    pub fn rest(&self) -> &'a [u8] {
        trim(self.0)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0;
        let start = text.iter().position(|&byte| !is_space(byte))?;
        let mut end = start;
        while let Some(&byte) = text.get(end) {
            // The `#` of Windows' `1.#IND` starts no comment.
            if byte <= b'#' && (is_space(byte) || byte == b'#' && !is_windows_nan(text, end)) {
                break;
            }
            end += 1;
        }
        self.0 = &text[end..];
        (end > start).then(|| &text[start..end])
    }
}

#[cold]
fn is_windows_nan(text: &[u8], hash: usize) -> bool {
    matches!(text[..hash], [.., b'1', b'.' | b','])
        && matches!(text[hash..], [_, b'I' | b'Q' | b'S', ..])
}

/// The number of the line that holds this offset, counted from 1.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() + 1
}
