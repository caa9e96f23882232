//! The table `examples`. A *lesson* is the examples that one run was given beside the corrections.
//! It is stored so that a later correction does not undo what they taught.

use rusqlite::{Connection, Result, Row, params};
use sha2::{Digest, Sha256};
use shapeclip::Example;

use super::floats::{bytes_of, views_in};

/// A hash of a list of examples.
pub(crate) type LessonId = [u8; 32];

pub(crate) fn save(db: &Connection, examples: &[Example]) -> Result<LessonId> {
    let views = examples
        .iter()
        .map(|example| bytes_of(&example.views.concat()));
    let views = Vec::from_iter(views);
    let mut hash = Sha256::new();
    for (example, views) in examples.iter().zip(&views) {
        hash.update(Sha256::digest(&example.label));
        hash.update(Sha256::digest(views));
    }
    let id: LessonId = hash.finalize().into();
    let mut insert = db.prepare(
        "INSERT OR IGNORE INTO examples (lesson, number, label, view_bytes, views) VALUES (?, ?, ?, ?, ?)",
    )?;
    for ((example, views), number) in examples.iter().zip(&views).zip(0i64..) {
        let view_bytes = (views.len() / example.views.len().max(1)) as i64;
        insert.execute(params![id, number, example.label, view_bytes, views])?;
    }
    Ok(id)
}

pub(crate) fn get(db: &Connection, id: &LessonId) -> Result<Vec<Example>> {
    let example = |row: &Row<'_>| {
        Ok(Example::of_views(
            row.get::<_, String>(0)?,
            views_in(row, 1)?,
        ))
    };
    db.prepare("SELECT label, views, view_bytes FROM examples WHERE lesson = ? ORDER BY number")?
        .query_map([id], example)?
        .collect()
}
