//! Reads files, zip members and gzip streams within the limits.

use std::fs::File;
use std::io::{self, Read, Write};

use flate2::bufread::GzDecoder;

use super::Context;
use crate::archive::{Archive, damaged};
use crate::error::{Error, Result};
use crate::limits::Limit;

pub(crate) const GZIP_MAGIC: &[u8] = b"\x1F\x8B\x08";
const STEP_BYTES: u64 = 1 << 20;

pub(crate) fn file(file: File, cx: &mut Context) -> Result<Vec<u8>> {
    let length = file.metadata().map_err(Error::io)?.len();
    cx.afford(Limit::Bytes, length)?;
    cx.make_room_for_file(length)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(length as usize)
        .map_err(|error| Error::io(error.into()))?;
    // A pipe has no length to check beforehand.
    file.take(cx.limits.max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(Error::io)?;
    cx.spend(Limit::Bytes, bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn member(archive: &mut Archive, index: usize, cx: &mut Context) -> Result<Vec<u8>> {
    let ((member, length), mut bytes) = (archive.open(index)?, Vec::new());
    cx.afford(Limit::Unpacked, length)?;
    cx.make_room_for_file(length)?;
    let copied = copy(member.take(length.saturating_add(1)), &mut bytes, 0, cx);
    // This counts even on failure, or a damaged texture could be unpacked over and over.
    cx.spend_memory(bytes.len())?;
    if copied? != length {
        return Err(Error::malformed(
            "a zip member does not have its stated length",
        ));
    }
    Ok(bytes)
}

/// A member that is itself a zip. It is unpacked once for all the meshes in it.
pub(crate) fn inner_zip(
    zip: &mut Archive,
    index: usize,
    cx: &mut Context,
) -> Result<Archive<'static>> {
    let length = zip.open(index)?.1;
    // This may wait for memory, so it comes before the lock that other threads wait on.
    cx.afford(Limit::Unpacked, length)?;
    let mut is_spent = false;
    let inner = zip.inner.clone().get_or_open(index, || {
        is_spent = true;
        Archive::from_bytes(member(zip, index, cx)?.into())
    })?;
    if !is_spent {
        cx.spend_memory(length)?;
    }
    Ok(inner)
}

/// Copies a stream to its end, a step at a time, and returns its length.
fn copy(mut stream: impl Read, out: &mut impl Write, before: u64, cx: &Context) -> Result<u64> {
    let mut length = 0;
    loop {
        match io::copy(&mut stream.by_ref().take(STEP_BYTES), out).map_err(damaged)? {
            0 => return Ok(length),
            step => length += step,
        }
        cx.afford(Limit::Unpacked, before + length)?;
        cx.check_stop()?;
    }
}

pub(crate) fn gzip(bytes: &[u8], cx: &mut Context) -> Result<Vec<u8>> {
    // Meshes pack about tenfold. What packs far better is measured before any memory is spent on it.
    let usual_bytes = (bytes.len() * 32).max(8 << 20);
    let mut out = Capped {
        bytes: Vec::new(),
        cap: usual_bytes,
    };
    let length = gzip_members(bytes, &mut out, cx)?;
    if length > out.bytes.len() as u64 {
        out.bytes.clear();
        gzip_members(bytes, &mut out.bytes, cx)?;
    }
    cx.spend_memory(length)?;
    Ok(out.bytes)
}

/// Like `gunzip`, joins the members and ignores any padding after the last.
fn gzip_members(mut bytes: &[u8], out: &mut impl Write, cx: &Context) -> Result<u64> {
    let mut length = 0;
    while bytes.starts_with(GZIP_MAGIC) {
        length += copy(GzDecoder::new(&mut bytes), out, length, cx)?;
    }
    Ok(length)
}

/// Keeps the first `cap` bytes and drops the rest.
struct Capped {
    bytes: Vec<u8>,
    cap: usize,
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes
            .extend_from_slice(&bytes[..bytes.len().min(self.cap - self.bytes.len())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
