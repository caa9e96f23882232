//! Vectors as the little-endian bytes that the tables hold.

use half::f16;
use rusqlite::Row;

pub(super) fn bytes_of(floats: &[f32]) -> Vec<u8> {
    Vec::from_iter(floats.iter().flat_map(|value| value.to_le_bytes()))
}

pub(super) fn floats_of(bytes: &[u8]) -> Vec<f32> {
    Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes))
}

pub(super) fn floats_of_halves(bytes: &[u8]) -> Vec<f32> {
    let halves = bytes.as_chunks().0.iter().copied().map(f16::from_le_bytes);
    halves.map(f16::to_f32).collect()
}

/// Splits the embeddings that lie end to end in `column`. The next column holds the bytes of each.
pub(super) fn views_in(row: &Row<'_>, column: usize) -> rusqlite::Result<Vec<Vec<f32>>> {
    let views = row.get_ref(column)?.as_blob_or_null()?.unwrap_or_default();
    let size = row.get::<_, Option<u32>>(column + 1)?.unwrap_or(0).max(1);
    Ok(views.chunks(size as usize).map(floats_of).collect())
}
