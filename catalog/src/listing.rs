//! What a catalog holds: each file with the gist of its current answer.

use std::collections::HashMap;

use rusqlite::Row;
use serde::Serialize;
use shapeclip::{AnswerSource, Label, Prediction};

use crate::{Catalog, Error, ShapeId, Source, files::source_from_key, source::path_bytes};

/// Below this score an answer is worth a person's look.
pub const UNSURE_BELOW: f32 = 0.8;

/// The gist of an answer. Each field is that of [`Prediction`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The best label.
    pub label: String,
    /// Its score; 1 for the user's own.
    pub score: f32,
    /// Whether even that label fits poorly.
    pub unknown: bool,
    /// Its category.
    pub category: Option<String>,
    /// Where it comes from.
    pub source: AnswerSource,
}

impl Verdict {
    pub(crate) fn of(prediction: &Prediction) -> Self {
        Self {
            label: prediction.label.clone(),
            score: prediction.scores.first().map_or(0.0, |best| best.score),
            unknown: prediction.unknown,
            category: prediction.category.clone(),
            source: prediction.source,
        }
    }

    /// From the five columns of `files` that start with `label`, at `first`.
    pub(crate) fn in_row(row: &Row<'_>, first: usize) -> rusqlite::Result<Option<Self>> {
        let (Some(label), Ok(score)) = (row.get(first)?, row.get(first + 1)) else {
            return Ok(None);
        };
        Ok(Some(Self {
            label,
            score: f32::from_le_bytes(score),
            unknown: row.get(first + 2)?,
            category: row.get(first + 3)?,
            source: match row.get(first + 4)? {
                true => AnswerSource::Examples,
                false => AnswerSource::ZeroShot,
            },
        }))
    }

    /// Whether it is unknown, or its score is below [`UNSURE_BELOW`].
    pub fn is_unsure(&self) -> bool {
        self.unknown || self.score < UNSURE_BELOW
    }
}

/// One file of a catalog.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listed {
    /// Where it was when it was last read.
    pub file: Source,
    /// The shape that it holds.
    pub shape: ShapeId,
    /// The user's own label, or else what the last run said.
    pub verdict: Verdict,
}

/// Which files to list. The default takes all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Only those with this label, whatever its case and separators.
    pub label: Option<String>,
    /// Only those of this category, likewise.
    pub category: Option<String>,
    /// Only those that are [unsure](Verdict::is_unsure).
    pub unsure: bool,
    /// Only those that are unknown.
    pub unknown: bool,
    /// Only those whose answer comes from there.
    pub source: Option<AnswerSource>,
}

impl Filter {
    /// The files that pass. Where the unsure ones are asked for, the most doubtful comes first.
    pub fn apply<'a>(&'a self, all: &'a [Listed]) -> Vec<&'a Listed> {
        let mut admits = self.test();
        let mut files = Vec::from_iter(all.iter().filter(|file| admits(&file.verdict)));
        if self.unsure {
            files.sort_by(|a, b| a.verdict.score.total_cmp(&b.verdict.score));
        }
        files
    }

    /// The test of a verdict. It remembers spellings, so keep it for a whole list.
    pub fn test<'a>(&'a self) -> impl FnMut(&'a Verdict) -> bool {
        let (mut label, mut category) = (spelled_as(&self.label), spelled_as(&self.category));
        move |verdict| {
            (!self.unsure || verdict.is_unsure())
                && (!self.unknown || verdict.unknown)
                && self.source.is_none_or(|source| source == verdict.source)
                && label(Some(&verdict.label))
                && category(verdict.category.as_deref())
        }
    }
}

fn spelled_as<'a>(wanted: &Option<String>) -> impl FnMut(Option<&'a str>) -> bool + use<'a> {
    let (wanted, mut known) = (wanted.as_deref().map(Label::spelling_key), HashMap::new());
    move |name| match (&wanted, name) {
        (Some(wanted), Some(name)) => *known
            .entry(name)
            .or_insert_with(|| Label::spelling_key(name) == *wanted),
        (wanted, _) => wanted.is_none(),
    }
}

impl Catalog {
    /// Every file that has an answer or a label of the user's, by path. It needs no model.
    pub fn list(&self) -> Result<Vec<Listed>, Error> {
        self.upgrade()?;
        self.read(|connection| {
            let mut select = connection.prepare(
                "SELECT path, member, shape, labels.label, labels.category,
                        files.label, score, unknown, files.category, from_examples
                 FROM files LEFT JOIN labels USING (shape)",
            )?;
            let (mut rows, mut listed) = (select.query([])?, Vec::new());
            while let Some(row) = rows.next()? {
                let verdict = match row.get(3)? {
                    Some(label) => Some(Verdict {
                        label,
                        score: 1.0,
                        unknown: false,
                        category: row.get(4)?,
                        source: AnswerSource::User,
                    }),
                    None => Verdict::in_row(row, 5)?,
                };
                if let Some(verdict) = verdict {
                    listed.push(Listed {
                        file: source_from_key(row.get_ref(0)?.as_blob()?, row.get(1)?),
                        shape: ShapeId(row.get(2)?),
                        verdict,
                    });
                }
            }
            // SQLite would follow its index, and read the table's pages over and over.
            listed.sort_unstable_by(|a, b| {
                let [a, b] = [&a.file, &b.file].map(|file| (path_bytes(&file.path), &file.member));
                a.cmp(&b)
            });
            Ok(listed)
        })
    }
}
