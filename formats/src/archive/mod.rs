//! Reads members of a zip. Nothing is ever written to disk.

mod names;
mod recent;
mod stream;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use self::names::Names;
pub(crate) use self::recent::{FileState, Recent};
use self::stream::Stream;
use crate::error::{Error, Result};
use crate::format::Format;

/// A clone costs the same however many members there are.
#[derive(Clone)]
pub(crate) struct Archive<'a> {
    zip: ZipArchive<Stream<'a>>,
    pub names: Arc<Names>,
    /// The offset of the first member's bytes, if they are not compressed.
    pub first_stored_at: Option<u64>,
    /// The format, if the whole zip is one file such as a 3MF. It is cached, since telling it
    /// takes a pass over all names.
    pub package: Arc<OnceLock<Option<Format>>>,
    /// The last member that was opened as a zip itself, by its index.
    pub inner: Recent<usize, Archive<'static>>,
}

pub(crate) fn is_zip(head: &[u8]) -> bool {
    matches!(
        head.get(..4),
        Some(b"PK\x03\x04" | b"PK\x05\x06" | b"PK\x07\x08")
    )
}

pub(crate) fn damaged(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::truncated("its compressed data stops early"),
        _ => Error::malformed(format!("its compressed data is damaged ({error})")),
    }
}

fn refusal(error: ZipError) -> Error {
    const ADVICE: &str = "Unpack it first";
    match error {
        ZipError::Io(error) => damaged(error),
        ZipError::UnsupportedArchive(why) => Error::unsupported(format!("zip ({why})"), ADVICE),
        ZipError::CompressionMethodNotSupported(method) => {
            Error::unsupported(format!("zip with compression method {method}"), ADVICE)
        }
        error => Error::malformed(format!("its zip structure is damaged ({error})")),
    }
}

impl<'a> Archive<'a> {
    pub fn from_file(file: File) -> Result<Self> {
        Self::new(Stream::of_file(file))
    }

    pub fn from_bytes(bytes: Cow<'a, [u8]>) -> Result<Self> {
        Self::new(Stream::of_bytes(bytes))
    }

    fn new(stream: Stream<'a>) -> Result<Self> {
        let mut zip = ZipArchive::new(stream).map_err(|error| match error {
            ZipError::InvalidArchive(why) => Error::truncated(format!(
                "the zip's table of contents is cut off or damaged ({why})"
            )),
            error => refusal(error),
        })?;
        // A zip cut just after a stored inner zip would otherwise be taken for that inner zip.
        if zip.offset() > 4 {
            return Err(Error::truncated("the zip's table of contents is cut off"));
        }
        let mut names = Names::default();
        for (raw, decoded) in zip.file_names_raw().zip(zip.file_names()) {
            names.push(raw, decoded.ok());
        }
        let first = zip.by_index_raw(0).ok();
        let first = first.filter(|first| first.compression() == CompressionMethod::Stored);
        let first_stored_at = first.and_then(|first| first.data_start());
        Ok(Self {
            zip,
            first_stored_at,
            names: Arc::new(names),
            package: Arc::default(),
            inner: Recent::default(),
        })
    }

    pub fn name(&self, index: usize) -> &str {
        &self.names.shown[index]
    }

    /// Whether some name is used twice, so that it does not say which member is meant.
    pub fn has_duplicate_names(&self) -> bool {
        self.zip.has_duplicate_names()
    }

    /// A member's unpacked bytes, and its stated length.
    pub fn open(&mut self, index: usize) -> Result<(impl Read, u64)> {
        let member = self.zip.by_index(index).map_err(refusal)?;
        let length = member.size();
        Ok((member, length))
    }

    /// The first bytes of a member, and its stated length.
    pub fn head(&mut self, index: usize, bytes: u64) -> Result<(Vec<u8>, u64)> {
        let ((member, length), mut head) = (self.open(index)?, Vec::new());
        member.take(bytes).read_to_end(&mut head).map_err(damaged)?;
        Ok((head, length))
    }
}
