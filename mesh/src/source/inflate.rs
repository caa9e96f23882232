//! Unpacks compressed streams within the limit on unpacked bytes.

use std::io::{self, Read, Write};

use flate2::bufread::GzDecoder;

use super::GZIP_MAGIC;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;

const STEP_BYTES: u64 = 1 << 20;

/// Copies a stream to its end, a step at a time, and returns its length.
pub(super) fn copy(
    mut stream: impl Read,
    out: &mut impl Write,
    before: u64,
    cx: &Context,
) -> Result<u64> {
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

pub(super) fn damaged(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::truncated("its compressed data stops early"),
        _ => Error::malformed(format!("its compressed data is damaged ({error})")),
    }
}

pub(super) fn gzip(bytes: &[u8], cx: &mut Context) -> Result<Vec<u8>> {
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
    cx.spend(Limit::Unpacked, length)?;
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
