//! The user's own labels. Each belongs to a shape, and only the user changes it.

use std::{
    collections::HashMap,
    time::{SystemTime, UNIX_EPOCH},
};

use rusqlite::{OptionalExtension, params};
use shapeclip::{LabelSet, Prediction, ReadOptions};

use crate::{
    Catalog, Error, ShapeId, Source,
    files::FileRow,
    origin::{self, Origins},
    stamp::{Stamp, is_gone},
};

/// Far more than anyone types, and little enough for any table or page.
pub const MAX_OWN_LABEL_CHARS: usize = 1000;

/// A label that the user gave a shape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OwnLabel {
    /// As typed, without the space around it.
    pub label: String,
    /// That of the same word among the shape's labels when it was given, or else in `general`.
    pub category: Option<String>,
}

impl OwnLabel {
    /// The text as it is stored, if it can be a label: it is neither blank nor endless.
    pub fn checked(text: &str) -> Result<&str, Error> {
        let problem = match text.trim() {
            "" => "the label is empty".to_owned(),
            long if long.chars().count() > MAX_OWN_LABEL_CHARS => {
                format!("a label has at most {MAX_OWN_LABEL_CHARS} characters")
            }
            label => return Ok(label),
        };
        Err(shapeclip::Error::BadOption(problem).into())
    }

    /// Puts this label first in an answer that was given among `labels`.
    pub fn overrule(self, answer: &mut Prediction, labels: &LabelSet) {
        answer.overrule(
            &self.label,
            labels.category_of(&self.label).or(self.category),
        );
    }
}

impl Catalog {
    /// The shape that a file holds. One that the catalog does not know as it is now is read, and
    /// gets a row without an answer.
    pub fn shape_of(&self, source: &Source, read: &ReadOptions) -> Result<ShapeId, Error> {
        let (stamp, row) = (Stamp::of_file(&source.path), self.file(source)?);
        if let Some(row) = &row
            && (row.has_changed(&stamp) == Some(false) || is_gone(&source.path))
        {
            return Ok(ShapeId(row.content.shape));
        }
        let mesh = source.open(read).map_err(shapeclip::Error::from)?;
        let new = FileRow::of(&mesh, source, &stamp, read);
        self.carry_label(source, &new, None)?;
        let shape = ShapeId(new.content.shape);
        let new = match row.filter(|row| row.content.shape == shape.0) {
            // It keeps its answer, but the next run must read it as that run reads.
            Some(old) => FileRow {
                stamp: new.stamp,
                companions: new.companions,
                measures: new.measures,
                reading: None,
                ..old
            },
            None => new,
        };
        self.write(|transaction| new.save(source, transaction))?;
        Ok(shape)
    }

    /// Gives shapes the user's labels, or with `None` takes them back, all or nothing. When it
    /// returns, that is on the disk. Gives the label that each had before.
    pub fn set_labels(
        &self,
        changes: &[(ShapeId, Option<&str>)],
    ) -> Result<Vec<Option<String>>, Error> {
        let general = LabelSet::builtin("general").map_err(shapeclip::Error::from)?;
        let (mut sets, mut origins, mut rows) = (HashMap::new(), Origins::default(), Vec::new());
        for &(shape, label) in changes {
            let label = label.map(OwnLabel::checked).transpose()?;
            let files = self.files_of(shape)?;
            let question = files.first().ok_or(Error::NoSuchShape)?.1.question;
            if let Some(id) = question.filter(|id| label.is_some() && !sets.contains_key(id)) {
                sets.insert(id, self.question(&id)?.map(|question| question.labels));
            }
            let asked = question.and_then(|id| sets.get(&id)?.as_ref());
            let category = label.and_then(|label| asked.unwrap_or(&general).category_of(label));
            let hashed = files
                .iter()
                .filter(|(source, row)| row.is_on_disk(source))
                .find_map(|(source, row)| {
                    Some((origins.of(source, &row.companions)?, origin::hint(source)))
                });
            rows.push((shape.0, label, category, hashed));
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let now = now.unwrap_or_default().as_micros() as i64;
        self.write(|transaction| {
            let mut before = Vec::new();
            for (shape, label, category, hashed) in rows {
                let select = "SELECT label, origin FROM labels WHERE shape = ?";
                let known = transaction.query_row(select, [shape], |row| row.try_into());
                let (new_origin, hint) = hashed.unwrap_or((shape, String::new()));
                let (old, origin): (Option<String>, _) = known.optional()?.unwrap_or((None, new_origin));
                // Taking back what was never given must not beat a label in another catalog.
                if old.is_none() && label.is_none() {
                    before.push(None);
                    continue;
                }
                transaction.execute(
                    "INSERT OR IGNORE INTO labels (shape, time_us, origin, origin_hint) VALUES (?, 0, ?, ?)",
                    params![shape, origin, hint],
                )?;
                // A clock that was set back must not let the old label win a merge.
                transaction.execute(
                    "UPDATE labels SET label = ?, category = ?, time_us = max(?, time_us + 1) WHERE origin = ?",
                    params![label, category, now, origin],
                )?;
                before.push(old);
            }
            Ok(before)
        })
    }

    /// The user's own label of a shape.
    pub fn own_label(&self, shape: ShapeId) -> Result<Option<OwnLabel>, Error> {
        self.upgrade()?;
        self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT label, category FROM labels WHERE shape = ? AND label IS NOT NULL",
            )?;
            let found = select
                .query_row([shape.0], |row| row.try_into())
                .optional()?;
            Ok(found.map(|(label, category)| OwnLabel { label, category }))
        })
    }

    /// Gives a file's new shape the label that the same bytes got when they were drawn in another
    /// way. `was` is the shape that this very file held, if it has not changed since.
    pub(crate) fn carry_label(
        &self,
        source: &Source,
        file: &FileRow,
        was: Option<[u8; 32]>,
    ) -> Result<(), Error> {
        let (shape, hint) = (file.content.shape, origin::hint(source));
        let may_have_one = self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT 1 FROM labels WHERE (shape = ?2 OR origin_hint = ?3)
                 AND NOT EXISTS (SELECT 1 FROM labels WHERE shape = ?1)",
            )?;
            select.exists(params![shape, was, hint])
        })?;
        if !may_have_one {
            return Ok(());
        }
        let origin = Origins::default().of(source, &file.companions);
        self.write(|transaction| {
            let insert = "INSERT OR IGNORE INTO labels (shape, label, category, time_us, origin, origin_hint)
                 SELECT ?, label, category, time_us, origin, origin_hint FROM labels
                 WHERE shape = ? OR origin = ? ORDER BY time_us DESC LIMIT 1";
            transaction.execute(insert, params![shape, was, origin]).map(drop)
        })
    }
}
