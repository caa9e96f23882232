//! The numbers and packed lists that binary USD is made of.

use crate::context::Context;
use crate::error::{Error, Result};

/// LZ4 cannot pack anything tighter.
const MOST_PACKING: usize = 255;

pub(super) fn damaged(what: &str) -> Error {
    Error::malformed(format!("its binary USD has a damaged {what}"))
}

/// Every read is checked against what is there, so a false count in a header allocates nothing.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn at(bytes: &'a [u8], offset: u64) -> Self {
        let offset = usize::try_from(offset).unwrap_or(usize::MAX);
        Self { bytes, offset }
    }

    /// The bytes of `count` items.
    pub fn take(&mut self, count: usize, bytes_each: usize) -> Result<&'a [u8]> {
        let rest = self.bytes.get(self.offset..).unwrap_or_default();
        let taken = rest.get(..count.saturating_mul(bytes_each));
        let taken = taken.ok_or_else(|| Error::truncated("it promises more data than it holds"))?;
        self.offset += taken.len();
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(1, N)?.as_chunks().0[0])
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn count(&mut self) -> Result<usize> {
        Ok(usize::try_from(self.u64()?).unwrap_or(usize::MAX))
    }

    pub fn u32s(&mut self, count: usize) -> Result<impl Iterator<Item = u32> + use<'a>> {
        let items = self.take(count, 4)?.as_chunks().0.iter();
        Ok(items.map(|&item| u32::from_le_bytes(item)))
    }

    /// Passes over what a nested value has stored before its own eight bytes.
    pub fn jump(&mut self) -> Result<()> {
        let distance = self.count()?.checked_sub(8);
        self.take(distance.ok_or_else(|| damaged("offset"))?, 1)
            .map(drop)
    }

    /// A block of LZ4 that unpacks to at most this many bytes.
    pub fn unpack(&mut self, most_bytes: usize, cx: &mut Context) -> Result<Vec<u8>> {
        let length = self.count()?;
        // The first byte counts chunks, which only a list of over 2 GB has.
        let [0, block @ ..] = self.take(length, 1)? else {
            return Err(damaged("block"));
        };
        let room = most_bytes.min(block.len().saturating_mul(MOST_PACKING));
        cx.spend_memory(room)?;
        let mut bytes = vec![0; room];
        let written = lz4_flex::block::decompress_into(block, &mut bytes);
        bytes.truncate(written.map_err(|_| damaged("block"))?);
        Ok(bytes)
    }

    /// Packed 32-bit integers: the commonest difference, two bits each for the width of theirs,
    /// and then the other differences.
    pub fn integers(&mut self, count: usize, cx: &mut Context) -> Result<Vec<i32>> {
        let width_bytes = count.div_ceil(4);
        let most_bytes = count.saturating_mul(4).saturating_add(width_bytes + 4);
        let bytes = self.unpack(most_bytes, cx)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let mut rest = Cursor::at(&bytes, 0);
        let short = |_| damaged("list of integers");
        let commonest = rest.array().map(i32::from_le_bytes).map_err(short)?;
        let widths = rest.take(width_bytes, 1).map_err(short)?;
        cx.spend_memory(count as u64 * 4)?;
        let (mut integers, mut last) = (Vec::with_capacity(count), 0_i32);
        for at in 0..count {
            let difference = match widths[at / 4] >> (at % 4 * 2) & 3 {
                0 => Ok(commonest),
                1 => rest.array().map(|raw| i8::from_le_bytes(raw).into()),
                2 => rest.array().map(|raw| i16::from_le_bytes(raw).into()),
                _ => rest.array().map(i32::from_le_bytes),
            };
            last = last.wrapping_add(difference.map_err(short)?);
            integers.push(last);
        }
        Ok(integers)
    }
}
