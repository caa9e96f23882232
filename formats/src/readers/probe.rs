//! A file, or its start, prepared for telling its format.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::text::{self, Lines};

const HEAD_BYTES: usize = 4096;

pub(crate) struct Probe<'a> {
    pub bytes: &'a [u8],
    /// The length of the whole file.
    pub length: u64,
    pub is_text: bool,
    head: Cow<'a, [u8]>,
    text: OnceCell<Cow<'a, [u8]>>,
}

impl<'a> Probe<'a> {
    pub fn new(bytes: &'a [u8], length: u64) -> Self {
        let head = text::decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
        let trimmed = text::trim(&head);
        let is_control = |byte: &&u8| **byte < b' ' && !byte.is_ascii_whitespace();
        Self {
            bytes,
            length,
            is_text: trimmed.iter().filter(is_control).count() * 50 <= trimmed.len(),
            head,
            text: OnceCell::new(),
        }
    }

    /// The first few kilobytes, decoded as text and trimmed.
    pub fn head(&self) -> &[u8] {
        text::trim(&self.head)
    }

    /// All of the sample, decoded as text.
    pub fn text(&self) -> &[u8] {
        self.text.get_or_init(|| text::decode(self.bytes))
    }

    /// The first word outside any `#` comment.
    pub fn first_word(&self) -> Vec<u8> {
        let line = Lines::new(self.head()).next();
        let word = line.and_then(|line| Some(line.words().next()?.to_vec()));
        word.unwrap_or_default()
    }

    pub fn has(&self, needle: &str) -> bool {
        memchr::memmem::find(self.bytes, needle.as_bytes()).is_some()
    }
}
