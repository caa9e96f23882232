//! The tables `shapes` and `thumbnails`. A shape's *portrait* is its search vector and its thumbnail,
//! both of which are stored once and never change.

use half::{f16, slice::HalfFloatSliceExt};
use ndarray::aview1;
use rusqlite::{Connection, OptionalExtension, Result, params};
use shapeclip::Info;

use super::floats::floats_of_halves;
use crate::ShapeId;

pub(crate) fn save(
    db: &Connection,
    shape: ShapeId,
    model: &Info,
    vector: &[f32],
    jpeg: &[u8],
) -> Result<()> {
    let halves = vector.iter().map(|&value| f16::from_f32(value));
    let vector = Vec::from_iter(halves.flat_map(f16::to_le_bytes));
    db.execute(
        "INSERT OR IGNORE INTO shapes (shape, model, model_name, embedding) VALUES (?, ?, ?, ?)",
        params![shape.0, model.model_id, model.model, vector],
    )?;
    let insert = "INSERT OR IGNORE INTO thumbnails (shape, jpeg) VALUES (?, ?)";
    db.execute(insert, params![shape.0, jpeg]).map(drop)
}

pub(crate) fn vector(db: &Connection, shape: ShapeId, model_id: &str) -> Result<Option<Vec<f32>>> {
    db.prepare_cached("SELECT embedding FROM shapes WHERE shape = ? AND model = ?")?
        .query_row((shape.0, model_id), |row| {
            Ok(floats_of_halves(row.get_ref(0)?.as_blob()?))
        })
        .optional()
}

pub(crate) fn thumbnail(db: &Connection, shape: ShapeId) -> Result<Option<Vec<u8>>> {
    db.prepare_cached("SELECT jpeg FROM thumbnails WHERE shape = ?")?
        .query_row([shape.0], |row| row.get(0))
        .optional()
}

/// The names of the models that have made vectors, with commas between them.
pub(crate) fn model_names(db: &Connection) -> Result<Option<String>> {
    db.query_row(
        "SELECT group_concat(DISTINCT model_name) FROM shapes",
        [],
        |row| row.get(0),
    )
}

/// An exact scan, which takes less time than loading the text tower and needs no index.
pub(crate) fn cosines(
    db: &Connection,
    model_id: &str,
    query: &[f32],
) -> Result<Vec<(f32, ShapeId)>> {
    let mut halves = vec![f16::ZERO; query.len()];
    let mut floats = vec![0.0; query.len()];
    let mut select = db
        .prepare("SELECT shape, embedding FROM shapes WHERE model = ? AND length(embedding) = ?")?;
    let rows = select.query_map(params![model_id, 2 * query.len() as i64], |row| {
        for (half, &bytes) in halves
            .iter_mut()
            .zip(row.get_ref(1)?.as_blob()?.as_chunks().0)
        {
            *half = f16::from_le_bytes(bytes);
        }
        halves.convert_to_f32_slice(&mut floats);
        Ok((aview1(&floats).dot(&aview1(query)), ShapeId(row.get(0)?)))
    })?;
    rows.collect()
}
