//! Loads buffers and their views, each once and only when it is needed.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::meshopt;
use super::schema::{Root, item};
use crate::context::Context;
use crate::error::{Error, Result};

/// A cheap handle on part of a buffer.
#[derive(Clone)]
pub(super) struct Bytes<'a> {
    buffer: Rc<Cow<'a, [u8]>>,
    range: Range<usize>,
}

impl<'a> Bytes<'a> {
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let buffer = Rc::new(bytes.into());
        Self {
            range: 0..buffer.len(),
            buffer,
        }
    }

    pub fn slice(&self, offset: usize, length: usize) -> Result<Self> {
        let (end, present) = (offset.saturating_add(length), self.range.len());
        if end > present {
            return Err(Error::truncated(format!(
                "it promises {end} bytes where there are {present}"
            )));
        }
        Ok(Self {
            buffer: self.buffer.clone(),
            range: self.range.start + offset..self.range.start + end,
        })
    }
}

impl AsRef<[u8]> for Bytes<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

pub(super) struct Buffers<'a> {
    pub root: &'a Root,
    /// Sparse accessors whose indices were found to be in order.
    pub checked_sparse: HashSet<usize>,
    binary_chunk: Option<&'a [u8]>,
    buffers: HashMap<usize, Bytes<'a>>,
    views: HashMap<usize, Bytes<'a>>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, binary_chunk: Option<&'a [u8]>) -> Self {
        Self {
            root,
            checked_sparse: HashSet::new(),
            binary_chunk,
            buffers: HashMap::new(),
            views: HashMap::new(),
        }
    }

    fn buffer(&mut self, index: usize, cx: &mut Context) -> Result<&Bytes<'a>> {
        if !self.buffers.contains_key(&index) {
            let bytes = match (
                &item(&self.root.buffers, index, "buffer")?.uri,
                self.binary_chunk,
            ) {
                // Only the exact path will do: another file of that name would give another shape.
                (Some(uri), _) => Bytes::new(fetch(uri, |path| cx.companion_at(path))?),
                (None, Some(chunk)) => Bytes::new(chunk),
                (None, None) => {
                    return Err(Error::truncated(format!("buffer {index} has no data")));
                }
            };
            self.buffers.insert(index, bytes);
        }
        Ok(&self.buffers[&index])
    }

    pub fn view(&mut self, index: usize, cx: &mut Context) -> Result<Bytes<'a>> {
        if !self.views.contains_key(&index) {
            let view = item(&self.root.buffer_views, index, "buffer view")?;
            let bytes = match &view.extensions.meshopt {
                None => self
                    .buffer(view.buffer, cx)?
                    .slice(view.byte_offset, view.byte_length)?,
                Some(packed) => {
                    let source = self
                        .buffer(packed.buffer, cx)?
                        .slice(packed.byte_offset, packed.byte_length)?;
                    Bytes::new(meshopt::unpack(packed, source.as_ref(), cx)?)
                }
            };
            self.views.insert(index, bytes);
        }
        Ok(self.views[&index].clone())
    }
}

/// The bytes of a data URI, or of the file that any other URI names.
pub(super) fn fetch(uri: &str, mut open: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let Some((kind, data)) = uri
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(','))
    else {
        // Some exporters leave a `%` in a file name unescaped.
        let decoded = percent_decode_str(uri).decode_utf8_lossy();
        return open(&decoded).or_else(|error| {
            if decoded == uri {
                Err(error)
            } else {
                open(uri).or(Err(error))
            }
        });
    };
    let mut data: Vec<u8> = percent_decode_str(data).collect();
    if !kind.ends_with("base64") {
        return Ok(data);
    }
    data.retain(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
    STANDARD_NO_PAD
        .decode(data)
        .map_err(|error| Error::malformed(format!("a data URI is damaged ({error})")))
}
