//! Answering for one file with a catalog at hand, so that nothing is done twice.

use std::time::{Duration, Instant};

use rusqlite::Transaction;
use shapeclip::{
    Classifier, Example, Limits, Options, Prediction, PreparedLabels, ReadOptions, Teacher,
};

use crate::{
    Catalog, Error, Row, ShapeId, Source, Verdict,
    claims::{Claim, Claims},
    files::{Content, FileRow},
    lessons::LessonId,
    portraits::{Portrait, Portraitist},
    questions::Asked,
    results::save_result,
    stamp::Stamp,
    views::ViewHold,
};

pub(crate) struct Keeper<'a> {
    pub catalog: &'a Catalog,
    /// The examples that the run was given.
    pub lesson: Option<LessonId>,
    classifier: &'a Classifier,
    labels: &'a PreparedLabels,
    options: &'a Options,
    read: &'a ReadOptions,
    asked: Asked<'a>,
    portraitist: Portraitist<'a>,
    claims: Claims,
}

/// A file's zero-shot answer, and what the catalog lacks of its shape.
struct Found<'a> {
    file: FileRow,
    prediction: Prediction,
    is_new: bool,
    portrait: Option<Portrait>,
    views: Option<ViewHold<'a>>,
    read_time: Duration,
    /// Held until that is stored.
    _claim: Option<Claim<'a>>,
}

impl Found<'_> {
    fn stored(file: FileRow, prediction: Prediction) -> Self {
        Self {
            file,
            prediction,
            is_new: false,
            portrait: None,
            views: None,
            read_time: Duration::ZERO,
            _claim: None,
        }
    }
}

impl<'a> Keeper<'a> {
    pub fn new(
        catalog: &'a Catalog,
        classifier: &'a Classifier,
        labels: &'a PreparedLabels,
        options: &'a Options,
        read: &'a ReadOptions,
    ) -> Self {
        Self {
            catalog,
            lesson: None,
            classifier,
            labels,
            options,
            read,
            asked: Asked::new(classifier, labels, options),
            portraitist: Portraitist::new(classifier, labels, options),
            claims: Claims::default(),
        }
    }

    /// The catalog's corrections, each seen as the shapes of this run will be where its file is there.
    pub fn corrections(&self) -> Result<Vec<Example>, Error> {
        self.classifier.for_each(
            self.catalog.unasked_corrections(&self.asked.id)?,
            |(source, row)| {
                let found =
                    self.read_and_answer(&source, &Stamp::of_file(&source.path), Some(&row))?;
                self.catalog
                    .write(|transaction| self.save_shape(&found, transaction))
            },
            |kept| match kept {
                Err(Error::Classify(error)) if error.concerns_one_mesh() => Ok(()),
                kept => kept,
            },
        )?;
        let model_id = &self.classifier.info().model_id;
        self.catalog.corrections(model_id, Some(&self.asked.id))
    }

    pub fn row(&self, source: &Source, teacher: &Teacher<'_>) -> Result<Row, Error> {
        let stamp = Stamp::of_file(&source.path);
        let old = self.catalog.file(source)?;
        let unchanged = old
            .as_ref()
            .filter(|row| row.has_changed(&stamp) == Some(false));
        let mut found = match unchanged {
            Some(row)
                if row.reading == Some(self.read.id())
                    && row.measures.is_some()
                    && let Some(prediction) = self.stored(&row.content)? =>
            {
                // A merge may have brought a label for the same bytes, drawn in another way.
                self.catalog.carry_label(source, row, None)?;
                Found::stored(row.clone(), prediction)
            }
            _ => self.read_and_answer(source, &stamp, unchanged)?,
        };
        let shape = found.file.content.shape;
        let own = self.catalog.own_label(ShapeId(shape))?;
        let mut answer = found.prediction.clone();
        // It would be its own example, and keep the label after that is taken back.
        if own.is_none() {
            teacher.teach(&mut answer);
        }
        let file = &mut found.file;
        (file.question, file.lesson) = (Some(self.asked.id), self.lesson);
        file.verdict = Some(Verdict::of(&answer));
        let keeps_old_row =
            unchanged.is_some_and(|old| old == file || self.was_hindered(old, file));
        if found.is_new || found.portrait.is_some() || !keeps_old_row {
            self.catalog.write(|transaction| {
                self.save_shape(&found, transaction)?;
                match keeps_old_row {
                    true => Ok(()),
                    false => found.file.save(source, transaction),
                }
            })?;
        }
        if let Some(own) = own {
            own.overrule(&mut answer, self.labels.set());
        }
        Ok(Row {
            search_views: found.portrait.map_or(0, |portrait| portrait.new_views),
            ..Row::answered(
                source,
                answer.with_read_time(found.read_time),
                &found.file.companions,
            )
        })
    }

    /// Whether an unchanged file only seems another shape, since a texture was locked or over a lowered
    /// limit.
    fn was_hindered(&self, old: &FileRow, new: &FileRow) -> bool {
        old.content.shape != new.content.shape
            && (new.reading.is_none() || has_lowered_limits(self.read))
    }

    fn read_and_answer(
        &self,
        source: &Source,
        stamp: &Stamp,
        unchanged: Option<&FileRow>,
    ) -> Result<Found<'_>, Error> {
        let start = Instant::now();
        let mesh = source.open(self.read).map_err(shapeclip::Error::from)?;
        let read_time = start.elapsed();
        let file = FileRow::of(&mesh, source, stamp, self.read);
        let (content, model) = (&file.content, self.classifier.info());
        let claim = self.claims.claim(content.shape);
        let views = self.catalog.hold_views(content.shape);
        self.catalog
            .carry_label(source, &file, unchanged.map(|old| old.content.shape))?;

        let stored = self.stored(content)?;
        let is_new = stored.is_none();
        let prediction = match stored {
            Some(prediction) => prediction,
            None => self
                .classifier
                .classify_with(&mesh, self.labels, self.options)?,
        };
        let portrait = match self.catalog.has_portrait(&content.shape, model)? {
            true => None,
            false => Some(self.portraitist.portray(&mesh, &prediction)?),
        };
        Ok(Found {
            is_new,
            portrait,
            views: Some(views),
            read_time,
            _claim: Some(claim),
            ..Found::stored(file, prediction)
        })
    }

    fn save_shape(&self, found: &Found<'_>, transaction: &Transaction<'_>) -> rusqlite::Result<()> {
        let content = &found.file.content;
        if let Some(views) = &found.views {
            views.save(transaction)?;
        }
        if found.is_new {
            save_result(content, &self.asked, &found.prediction, transaction)?;
        }
        let mut portraits = found.portrait.iter();
        portraits.try_for_each(|portrait| {
            portrait.save(&content.shape, self.classifier.info(), transaction)
        })
    }

    fn stored(&self, content: &Content) -> Result<Option<Prediction>, Error> {
        if self.options.images {
            return Ok(None);
        }
        let stored = self
            .catalog
            .result(content, &self.asked.id, Some(self.labels.set()))?;
        // One that went without its second look stands only until that can be had.
        Ok(stored
            .filter(|answer| answer.missed_look.is_none() || !self.classifier.load_second_models()))
    }
}

/// Over these limits a texture is left out, where the others refuse the whole file.
fn has_lowered_limits(read: &ReadOptions) -> bool {
    let (limits, usual) = (read.limits_in_use(), Limits::default());
    limits.max_texture_pixels < usual.max_texture_pixels
        || limits.max_bytes < usual.max_bytes
        || limits.max_unpacked_bytes < usual.max_unpacked_bytes
}
