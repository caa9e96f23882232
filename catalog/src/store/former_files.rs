//! The table `former_files`: where labelled shapes were before their files changed or went.

use rusqlite::{Connection, Result, params};

use super::{files::FileKey, measures::Measures};
use crate::ShapeId;

pub(super) const COLUMNS: &str = "path, member, shape, measures, compared_with";

/// A labelled shape that a path used to hold.
pub(crate) struct Former {
    pub shape: ShapeId,
    pub label: String,
    pub measures: Option<Measures>,
    /// Whether a run has already said that the file lost this label.
    pub was_reported: bool,
}

/// The former shapes of a path that have not been compared with its shape `now`, the latest first.
pub(crate) fn not_compared(
    db: &Connection,
    (path, member): &FileKey,
    now: ShapeId,
) -> Result<Vec<Former>> {
    let mut select = db.prepare_cached(
        "SELECT shape, label, measures, NULL, compared_with IS NOT NULL FROM former_files JOIN labels USING (shape)
         WHERE path = ?1 AND member = ?2 AND label IS NOT NULL AND compared_with IS NOT ?3
         AND origin NOT IN (SELECT origin FROM labels WHERE shape = ?3) ORDER BY former_files.rowid DESC",
    )?;
    let formers = select.query_map(params![path, member, now.0], |row| {
        Ok(Former {
            shape: ShapeId(row.get(0)?),
            label: row.get(1)?,
            measures: Measures::in_row(row, 2, 3)?,
            was_reported: row.get(4)?,
        })
    })?;
    formers.collect()
}

pub(crate) fn mark_compared(
    db: &Connection,
    (path, member): &FileKey,
    former: ShapeId,
    now: ShapeId,
) -> Result<()> {
    let update =
        "UPDATE former_files SET compared_with = ? WHERE (path, member, shape) = (?, ?, ?)";
    db.execute(update, params![now.0, path, member, former.0])
        .map(drop)
}

pub(crate) fn remove(db: &Connection, (path, member): &FileKey, former: ShapeId) -> Result<()> {
    let delete = "DELETE FROM former_files WHERE (path, member, shape) = (?, ?, ?)";
    db.execute(delete, params![path, member, former.0])
        .map(drop)
}
