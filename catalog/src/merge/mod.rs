//! Adding one catalog to another.

#[cfg(test)]
mod tests;

use std::path::Path;

use file_id::get_file_id;

use rusqlite::Transaction;

use crate::{
    Catalog, Error, Source,
    files::{self, source_from_key},
    source::path_bytes,
};

/// Each table with its columns, and what happens to a row that both catalogs have. A shape's
/// search vector and thumbnail never change once they are stored.
const TABLES: [(&str, &str, &str); 7] = [
    (
        "examples",
        "lesson, number, label, view_bytes, views",
        "IGNORE",
    ),
    ("views", "shape, pipeline, view, embedding", "IGNORE"),
    ("shapes", "shape, model, model_name, embedding", "IGNORE"),
    ("thumbnails", "shape, jpeg", "IGNORE"),
    ("questions", "question, settings, labels", "IGNORE"),
    (
        "results",
        "shape, question, first_up, prediction, scores, embedding, views",
        "REPLACE",
    ),
    ("files", files::COLUMNS, "REPLACE"),
];

const LABEL_COLUMNS: &str = "shape, label, category, time_us, origin, origin_hint";

/// A shape to which two catalogs gave different labels. `None` is a label that was taken back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreement {
    /// One of its files, if it has any.
    pub file: Option<Source>,
    /// The label that won.
    pub newer: Option<String>,
    /// The one that lost.
    pub older: Option<String>,
}

impl Catalog {
    /// Adds everything of `other`, all or nothing. Where both know a file, `other` wins, but of two
    /// labels of the user's the newer does. `other` may be older, and is not changed.
    pub fn merge(&self, other: &Self) -> Result<(), Error> {
        self.merge_reporting(other).map(drop)
    }

    /// Like [`Catalog::merge`], and says where the user's labels disagreed.
    pub fn merge_reporting(&self, other: &Self) -> Result<Vec<Disagreement>, Error> {
        let id = |catalog: &Self| get_file_id(&catalog.path).map_err(|e| catalog.failure(e));
        if id(self)? == id(other)? {
            return Ok(Vec::new());
        }
        // A copy can be upgraded, and two merges in opposite directions never wait for each other.
        let target = self.path.canonicalize().map_err(|e| self.failure(e))?;
        let copy = other.upgraded_copy(target.parent().unwrap_or(Path::new(".")))?;

        self.upgrade()?;
        let name = [path_bytes(&copy.path)];
        self.read(|connection| connection.execute("ATTACH CAST(? AS TEXT) AS other", name))?;
        let merged = self.write(|transaction| {
            carry_labels(transaction)?;
            for (table, columns, conflict) in TABLES {
                transaction.execute_batch(&format!(
                    "INSERT OR {conflict} INTO main.{table} ({columns})
                     SELECT {columns} FROM other.{table}"
                ))?;
            }
            merge_labels(transaction)
        });
        self.read(|connection| connection.execute_batch("DETACH other"))?;
        merged
    }
}

/// Where the two catalogs drew one unchanged file in different ways, the shape that it gets from
/// `other` takes along the label of the one that it had, and the other way round.
fn carry_labels(transaction: &Transaction<'_>) -> rusqlite::Result<()> {
    for (here, there) in [("main", "other"), ("other", "main")] {
        transaction.execute_batch(&format!(
            "INSERT OR IGNORE INTO {here}.labels ({LABEL_COLUMNS})
             SELECT b.shape, own.label, own.category, time_us, origin, origin_hint
             FROM {here}.labels own JOIN {here}.files a USING (shape)
             JOIN {there}.files b USING (path, member, stamp) WHERE length(a.stamp) > 0"
        ))?;
    }
    Ok(())
}

fn merge_labels(transaction: &Transaction<'_>) -> rusqlite::Result<Vec<Disagreement>> {
    // Of two labels of one moment, the same wins in either direction.
    const IS_NEWER: &str = "(b.time_us, ifnull(b.label, '')) > (a.time_us, ifnull(a.label, ''))";
    let mut select = transaction.prepare(&format!(
        "SELECT iif({IS_NEWER}, b.label, a.label), iif({IS_NEWER}, a.label, b.label), path, member
         FROM main.labels a JOIN other.labels b ON a.shape = b.shape OR a.origin = b.origin
         LEFT JOIN main.files ON files.rowid = (SELECT min(rowid) FROM main.files WHERE shape = a.shape)
         WHERE a.label IS NOT b.label GROUP BY a.origin ORDER BY path, member"
    ))?;
    let disagreements = select.query_map([], |row| {
        let file = row.get_ref(2)?.as_blob_or_null()?.zip(row.get(3)?);
        Ok(Disagreement {
            newer: row.get(0)?,
            older: row.get(1)?,
            file: file.map(|(path, member)| source_from_key(path, member)),
        })
    })?;
    let disagreements = disagreements.collect::<Result<_, _>>()?;
    let take_newer = |table: &str, same: &str| {
        format!(
            "UPDATE main.labels AS a SET (label, category, time_us) = (b.label, b.category, b.time_us)
             FROM {table} AS b WHERE a.{same} = b.{same} AND {IS_NEWER};"
        )
    };
    transaction.execute_batch(&format!(
        "INSERT OR IGNORE INTO main.labels ({LABEL_COLUMNS}) SELECT {LABEL_COLUMNS} FROM other.labels;
         {} {}",
        take_newer("other.labels", "shape"),
        take_newer(
            "(SELECT origin, label, category, max(time_us) AS time_us FROM main.labels GROUP BY origin)",
            "origin"
        ),
    ))?;
    Ok(disagreements)
}
