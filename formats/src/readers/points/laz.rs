//! Unpacks the records of a LAZ file with the `laz` crate.
//!
//! That crate allocates whatever a file's counts ask for, so those are checked here first.

use std::fmt::Display;
use std::io::{Cursor, ErrorKind};

use laz::laszip::ChunkTable;
use laz::{LasZipDecompressor, LazItem, LazItemType, LazVlr};

use super::las_header::Header;
use crate::error::{Error, Result};
use crate::scalar::{Scalar, u32_at};

/// The header of a variable-length record.
const VLR_HEADER_BYTES: usize = 54;
/// The values of the setting that starts the record of LASzip.
const CHUNKED: u8 = 2;
const LAYERED: u8 = 3;
/// Each byte of a record beyond the standard ones takes a model of its own.
const LONGEST_RECORD_BYTES: usize = 1024;

fn damaged(cause: impl Display) -> Error {
    Error::malformed(format!("its compressed data is damaged ({cause})"))
}

pub(super) fn for_each_record(
    bytes: &[u8],
    header: &Header,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    if header.data_offset.saturating_add(8) > bytes.len() {
        return Err(header.cut());
    }
    if header.record_bytes > LONGEST_RECORD_BYTES {
        let what = format!("LAZ with records of {} bytes", header.record_bytes);
        return Err(Error::unsupported(what, "Save it without extra fields"));
    }
    let settings = settings(&bytes[..header.data_offset], header.header_bytes);
    let settings = settings.ok_or_else(|| damaged("the record of LASzip is missing"))?;
    let vlr = LazVlr::from_buffer(settings).map_err(damaged)?;
    let is_sound = |item: &LazItem| {
        item.size() > 0
            && standard_bytes(item).is_none_or(|bytes| bytes == item.size())
            && (layers(item) > 0) == (settings[0] == LAYERED)
    };
    let item_bytes: usize = vlr.items().iter().map(|i| usize::from(i.size())).sum();
    if item_bytes != header.record_bytes || !vlr.items().iter().all(is_sound) {
        return Err(damaged("its fields do not fit its records"));
    }
    let mut source = Cursor::new(bytes);
    source.set_position(header.data_offset as u64);
    if matches!(settings[0], CHUNKED | LAYERED) {
        let table_offset = table_offset(bytes, header)?;
        let table = ChunkTable::read_from(source.clone(), &vlr).map_err(|_| header.cut())?;
        let counts = table.as_ref().iter().map(|chunk| chunk.point_count);
        if counts.fold(0, u64::saturating_add) < header.points as u64 {
            return Err(header.cut());
        }
        let chunks = &bytes[header.data_offset + 8..table_offset];
        if settings[0] == LAYERED && !layers_fit(chunks, &table, header, &vlr) {
            return Err(damaged("its chunks do not fit the file"));
        }
    }
    let mut decompressor = LasZipDecompressor::new(source, vlr).map_err(damaged)?;
    let mut record = vec![0; header.record_bytes];
    for _ in 0..header.points {
        match decompressor.decompress_one(&mut record) {
            Ok(()) => visit(&record)?,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Err(header.cut()),
            Err(error) => return Err(damaged(error)),
        }
    }
    Ok(())
}

/// The content of the record in which LASzip says how it compressed.
fn settings(before_points: &[u8], header_bytes: usize) -> Option<&[u8]> {
    let mut rest = before_points.get(header_bytes..)?;
    loop {
        let head = rest.split_off(..VLR_HEADER_BYTES)?;
        let length = Scalar::U16.read(&head[20..], false)?;
        let content = rest.split_off(..length as usize)?;
        if head[2..].starts_with(LazVlr::USER_ID.as_bytes()) {
            return Some(content);
        }
    }
}

/// Where the table of chunks starts, once its count is known to be possible.
fn table_offset(bytes: &[u8], header: &Header) -> Result<usize> {
    let offset_at = |at: usize| {
        let offset = Scalar::I64.read(&bytes[at..], false);
        offset.filter(|&offset| offset > header.data_offset as f64)
    };
    // A writer that cannot go back leaves the offset at the end.
    let offset = offset_at(header.data_offset).or_else(|| offset_at(bytes.len() - 8));
    let offset = offset.ok_or_else(|| header.cut())? as usize;
    let chunks = u32_at(bytes, offset.saturating_add(4)).ok_or_else(|| header.cut())?;
    // Each chunk starts with one record as it is, and writers may add an empty one.
    match offset.checked_sub(header.data_offset + 8) {
        Some(room) if chunks as usize <= room / header.record_bytes + 1 => Ok(offset),
        _ => Err(damaged("its table of chunks does not fit the file")),
    }
}

/// Whether each chunk that holds points is as long as the layers that it lists.
fn layers_fit(mut chunks: &[u8], table: &ChunkTable, header: &Header, vlr: &LazVlr) -> bool {
    let layers: usize = vlr.items().iter().map(layers).sum();
    let mut left = header.points as u64;
    let mut skip_chunk = || {
        // The first record, and the number of points.
        chunks.split_off(..header.record_bytes + 4)?;
        let lengths = chunks.split_off(..4 * layers)?.as_chunks().0.iter();
        let length: u64 = lengths.map(|&n| u64::from(u32::from_le_bytes(n))).sum();
        chunks.split_off(..usize::try_from(length).ok()?)
    };
    table.as_ref().iter().all(|chunk| {
        let is_needed = left > 0;
        left = left.saturating_sub(chunk.point_count);
        !is_needed || chunk.point_count > 0 && skip_chunk().is_some()
    })
}

/// How many layers a field is stored in; none before LAS 1.4.
fn layers(item: &LazItem) -> usize {
    match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(_) => item.size().into(),
        _ => 0,
    }
}

/// `None` for extra bytes, of which there may be any number.
fn standard_bytes(item: &LazItem) -> Option<u16> {
    match item.item_type() {
        LazItemType::Point10 => Some(20),
        LazItemType::Point14 => Some(30),
        LazItemType::GpsTime | LazItemType::RGBNIR14 => Some(8),
        LazItemType::RGB12 | LazItemType::RGB14 => Some(6),
        LazItemType::WavePacket13 | LazItemType::WavePacket14 => Some(29),
        LazItemType::Byte(_) | LazItemType::Byte14(_) => None,
    }
}
