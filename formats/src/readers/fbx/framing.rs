//! Checks that an FBX file is whole, and mends the one fault of framing that exporters make.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::scalar::u32_at;

const LITTLE_ENDIAN_MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1A\0";
const FIRST_RECORD: usize = 27;
const FIRST_WIDE_VERSION: u32 = 7500;

/// The bytes for `ufbx`, which takes a file that stops between two entries for a whole one.
pub(super) fn whole(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let cut = || Error::truncated("it ends inside a section");
    if bytes.starts_with(LITTLE_ENDIAN_MAGIC) {
        let version = u32_at(bytes, LITTLE_ENDIAN_MAGIC.len()).ok_or_else(cut)?;
        let word_bytes = if version >= FIRST_WIDE_VERSION { 8 } else { 4 };
        Binary { bytes, word_bytes }
            .with_closed_sections()
            .ok_or_else(cut)
    } else if bytes.starts_with(b"Kaydara") {
        Ok(bytes.into())
    } else if has_open_brace(bytes) {
        Err(cut())
    } else if bytes.contains(&b'\n') {
        Ok(bytes.into())
    } else {
        // `ufbx` ends a comment only at a line feed.
        let line_feed = |&byte| if byte == b'\r' { b'\n' } else { byte };
        Ok(bytes.iter().map(line_feed).collect())
    }
}

fn has_open_brace(text: &[u8]) -> bool {
    let (mut depth, mut rest) = (0_i64, text.iter());
    while let Some(byte) = rest.next() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b'"' => _ = rest.find(|&&byte| byte == b'"'),
            b';' => _ = rest.find(|&&byte| byte == b'\n' || byte == b'\r'),
            _ => {}
        }
    }
    depth > 0
}

struct Binary<'a> {
    bytes: &'a [u8],
    word_bytes: usize,
}

/// Offsets from the start of the file.
struct Record {
    /// Where its children start, if it has any.
    body: usize,
    /// `None` for the null record that closes a list.
    end: Option<usize>,
}

impl<'a> Binary<'a> {
    fn header_bytes(&self) -> usize {
        3 * self.word_bytes + 1
    }

    fn record(&self, start: usize) -> Option<Record> {
        let header = self.bytes.get(start..start + self.header_bytes())?;
        let word = |index: usize| {
            let bytes = header[index * self.word_bytes..][..self.word_bytes]
                .iter()
                .rev();
            usize::try_from(bytes.fold(0, |word, &byte| word << 8 | u64::from(byte))).ok()
        };
        let name_bytes = usize::from(header[3 * self.word_bytes]);
        let body = (start + header.len() + name_bytes).checked_add(word(2)?)?;
        let end = Some(word(0)?).filter(|&end| end != 0);
        (body..=self.bytes.len())
            .contains(&end.unwrap_or(body))
            .then_some(Record { body, end })
    }

    /// Assimp 5.2 leaves out the null record after a section's children, so `ufbx` would read on
    /// into the next section. Putting it back moves every later offset.
    fn with_closed_sections(&self) -> Option<Cow<'a, [u8]>> {
        let (mut sections, mut start) = (Vec::new(), FIRST_RECORD);
        while let Record {
            body,
            end: Some(end),
        } = self.record(start)?
        {
            let (mut child, mut is_open) = (body, false);
            while child < end {
                let record = self.record(child)?;
                (child, is_open) = (record.end.unwrap_or(end), record.end.is_some());
            }
            sections.push((start..end, is_open));
            start = end;
        }
        if !sections.iter().any(|&(_, is_open)| is_open) {
            return Some(self.bytes.into());
        }
        let mut mended = self.bytes[..FIRST_RECORD].to_vec();
        for (section, is_open) in sections {
            let shift = mended.len() - section.start;
            let added = if is_open { self.header_bytes() } else { 0 };
            mended.extend_from_slice(&self.bytes[section.clone()]);
            mended.resize(mended.len() + added, 0);
            let mut at = section.start;
            while at < section.end {
                let record = self.record(at)?;
                if let Some(end) = record.end {
                    let end = (end + shift + if at == section.start { added } else { 0 }) as u64;
                    let word = mended.get_mut(at + shift..at + shift + self.word_bytes)?;
                    word.copy_from_slice(&end.to_le_bytes()[..self.word_bytes]);
                }
                at = record.body;
            }
        }
        mended.extend_from_slice(&self.bytes[start..]);
        Some(mended.into())
    }
}
