//! Reads members of a zip. Nothing is ever written to disk.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use super::inflate;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::text;

trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Box<dyn Stream + 'a>>,
    /// With forward slashes, and without a leading one.
    names: Vec<String>,
    by_lower_case: HashMap<String, Vec<usize>>,
}

fn refusal(error: ZipError) -> Error {
    const ADVICE: &str = "Unpack it first";
    match error {
        ZipError::Io(error) => inflate::damaged(error),
        ZipError::UnsupportedArchive(why) => Error::unsupported(format!("zip ({why})"), ADVICE),
        ZipError::CompressionMethodNotSupported(method) => {
            Error::unsupported(format!("zip with compression method {method}"), ADVICE)
        }
        error => Error::malformed(format!("its zip structure is damaged ({error})")),
    }
}

impl<'a> Archive<'a> {
    pub fn from_file(file: File) -> Result<Self> {
        Self::new(Box::new(BufReader::new(file)))
    }

    pub fn from_bytes(bytes: Cow<'a, [u8]>) -> Result<Self> {
        Self::new(Box::new(Cursor::new(bytes)))
    }

    fn new(stream: Box<dyn Stream + 'a>) -> Result<Self> {
        let zip = ZipArchive::new(stream).map_err(|error| match error {
            ZipError::InvalidArchive(why) => Error::truncated(format!(
                "the zip's table of contents is cut off or damaged ({why})"
            )),
            error => refusal(error),
        })?;
        // A zip cut just after a stored inner zip would otherwise be taken for that inner zip.
        if zip.offset() > 4 {
            return Err(Error::truncated("the zip's table of contents is cut off"));
        }
        let name = |(raw, decoded): (&[u8], Result<Cow<str>, _>)| {
            // Many tools write UTF-8 names without saying so.
            let name = std::str::from_utf8(raw).map(Cow::from).or(decoded);
            let name = name
                .unwrap_or_else(|_| text::string(raw))
                .replace('\\', "/");
            name.trim_start_matches("./")
                .trim_start_matches('/')
                .to_owned()
        };
        let names: Vec<String> = zip
            .file_names_raw()
            .zip(zip.file_names())
            .map(name)
            .collect();
        let mut by_lower_case = HashMap::<_, Vec<_>>::new();
        for (index, name) in names.iter().enumerate() {
            by_lower_case
                .entry(name.to_lowercase())
                .or_default()
                .push(index);
        }
        Ok(Self {
            zip,
            names,
            by_lower_case,
        })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn name(&self, index: usize) -> &str {
        &self.names[index]
    }

    /// Whether some name is used twice, so that it does not say which member is meant.
    pub fn has_duplicate_names(&self) -> bool {
        self.zip.has_duplicate_names()
    }

    /// The member of this name, or else one whose name differs only in letter case.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        let alike = self.by_lower_case.get(&name.to_lowercase())?;
        alike
            .iter()
            .find(|&&index| self.names[index] == name)
            .or(alike.first())
            .copied()
    }

    /// The first bytes of a member, and its stated length.
    pub fn head(&mut self, index: usize, bytes: u64) -> Result<(Vec<u8>, u64)> {
        let member = self.zip.by_index(index).map_err(refusal)?;
        let (mut head, length) = (Vec::new(), member.size());
        member
            .take(bytes)
            .read_to_end(&mut head)
            .map_err(inflate::damaged)?;
        Ok((head, length))
    }

    pub fn read(&mut self, index: usize, cx: &mut Context) -> Result<Vec<u8>> {
        let member = self.zip.by_index(index).map_err(refusal)?;
        let (mut bytes, length) = (Vec::new(), member.size());
        cx.afford(Limit::Unpacked, length)?;
        let copied = inflate::copy(member.take(length.saturating_add(1)), &mut bytes, 0, cx);
        // Spent even on failure, or a damaged texture could be unpacked over and over.
        cx.spend(Limit::Unpacked, bytes.len() as u64)?;
        if copied? != length {
            return Err(Error::malformed(
                "a zip member does not have its stated length",
            ));
        }
        Ok(bytes)
    }
}
