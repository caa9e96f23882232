//! Classifying a collection, and doing nothing twice.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Condvar, Mutex, PoisonError},
    time::Instant,
};

use shapeclip::{Classifier, Mesh, Options, Prediction, PreparedLabels, ReadOptions};

use crate::{
    Catalog, Entry, Error, Source,
    files::{Content, Stamp},
};

const THUMBNAIL_PX: u32 = 160;

/// Why one file got no label.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// A stable name for the cause.
    pub code: &'static str,
    /// The cause and what to do, for people.
    pub message: String,
}

impl Refusal {
    /// The refusal of `source`, or the error back if it is not that mesh's fault.
    pub fn of(source: &Source, error: shapeclip::Error) -> Result<Self, shapeclip::Error> {
        let message = match &error {
            shapeclip::Error::Mesh(_) => error.to_string(),
            _ if error.concerns_one_mesh() => format!("{source}: {error}"),
            _ => return Err(error),
        };
        Ok(Self {
            code: error.code(),
            message,
        })
    }
}

/// The outcome for one mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// Where it is.
    pub source: Source,
    /// Its answer, or why there is none.
    pub outcome: Result<Prediction, Refusal>,
}

/// The counts of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Meshes that fit a label.
    pub labelled: usize,
    /// Meshes that fit none.
    pub unknown: usize,
    /// Files without an answer, by error code.
    pub refused: BTreeMap<&'static str, usize>,
    /// Views that had to be embedded.
    pub new_views: usize,
    /// Views that came from the catalog.
    pub stored_views: usize,
}

impl Summary {
    /// Counts one more row.
    pub fn add(&mut self, row: &Row) {
        match &row.outcome {
            Ok(prediction) => {
                *(if prediction.unknown {
                    &mut self.unknown
                } else {
                    &mut self.labelled
                }) += 1;
                let stored = prediction.views.iter().filter(|view| view.stored).count();
                self.stored_views += stored;
                self.new_views += prediction.views.len() - stored;
            }
            Err(refusal) => *self.refused.entry(refusal.code).or_default() += 1,
        }
    }
}

/// Gives each mesh of a collection its row.
pub struct Tagger<'a> {
    classifier: &'a Classifier,
    labels: &'a PreparedLabels,
    options: &'a Options,
    read: &'a ReadOptions,
    catalog: Option<&'a Catalog>,
    question: [u8; 32],
    claims: Claims,
}

impl<'a> Tagger<'a> {
    /// With a catalog, results are looked up and kept there; the classifier should have the same
    /// catalog as its view store.
    pub fn new(
        classifier: &'a Classifier,
        labels: &'a PreparedLabels,
        options: &'a Options,
        read: &'a ReadOptions,
        catalog: Option<&'a Catalog>,
    ) -> Self {
        let question = classifier.question_id(labels, options);
        Self {
            classifier,
            labels,
            options,
            read,
            catalog,
            question,
            claims: Claims::default(),
        }
    }

    /// Hands `sink` one row an entry, in order. A bad file is a row; any other failure ends the run.
    pub fn run(
        &self,
        entries: impl IntoIterator<Item = Entry, IntoIter: Send>,
        mut sink: impl FnMut(Row) -> std::io::Result<()>,
    ) -> Result<(), Error> {
        self.classifier
            .for_each(entries, |entry| self.row(&entry), |row| Ok(sink(row?)?))
    }

    /// The row of one entry.
    pub fn row(&self, entry: &Entry) -> Result<Row, Error> {
        let source = &entry.source;
        if let Some(refusal) = &entry.refusal {
            return Ok(Row {
                source: source.clone(),
                outcome: Err(refusal.clone()),
            });
        }
        let outcome = match self.predict(source) {
            Err(Error::Classify(error)) => {
                let refusal = Refusal::of(source, error)?;
                // Otherwise a search would find it as the shape that it used to be.
                self.catalog
                    .map(|catalog| catalog.forget([source]))
                    .transpose()?;
                Err(refusal)
            }
            other => Ok(other?),
        };
        Ok(Row {
            source: source.clone(),
            outcome,
        })
    }

    fn predict(&self, source: &Source) -> Result<Prediction, Error> {
        let start = Instant::now();
        let open = || source.open(self.read).map_err(shapeclip::Error::from);
        let Some(catalog) = self.catalog else {
            let (mesh, read_time) = (open()?, start.elapsed());
            return Ok(self
                .classifier
                .classify_with(&mesh, self.labels, self.options)?
                .with_read_time(read_time));
        };
        let stamp = Stamp::of_file(&source.path, &format!("{:?}", self.read));
        if let Some(content) = catalog.unchanged(source, &stamp)?
            && let Some(prediction) = self.stored(catalog, &content)?
        {
            return Ok(prediction);
        }
        let (mesh, read_time) = (open()?, start.elapsed());
        let content = Content::of(&mesh);
        let _claim = self.claims.claim(content.shape);
        let prediction = match self.stored(catalog, &content)? {
            Some(prediction) => prediction,
            None => self.classify_into(catalog, &mesh, &content)?,
        };
        catalog.remember(source, &stamp, &content, mesh.companions())?;
        Ok(prediction.with_read_time(read_time))
    }

    fn stored(&self, catalog: &Catalog, content: &Content) -> Result<Option<Prediction>, Error> {
        match self.options.images {
            true => Ok(None),
            false => catalog.result(content, &self.question, self.labels.set()),
        }
    }

    fn classify_into(
        &self,
        catalog: &Catalog,
        mesh: &Mesh,
        content: &Content,
    ) -> Result<Prediction, Error> {
        let prediction = self
            .classifier
            .classify_with(mesh, self.labels, self.options)?;
        let camera = prediction.best_camera();
        let thumbnail = self
            .classifier
            .draw(mesh, &[camera], THUMBNAIL_PX, self.options)?
            .remove(0);
        let asked = (self.classifier.info(), self.labels.set());
        catalog.save_result(content, &self.question, asked, &prediction, &thumbnail)?;
        Ok(prediction)
    }
}

/// The shapes being worked on. A copy waits for its original, and then finds its result.
#[derive(Default)]
struct Claims {
    shapes: Mutex<HashSet<[u8; 32]>>,
    released: Condvar,
}

struct Claim<'a>(&'a Claims, [u8; 32]);

impl Claims {
    fn claim(&self, shape: [u8; 32]) -> Claim<'_> {
        let shapes = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        drop(
            self.released
                .wait_while(shapes, |shapes| !shapes.insert(shape)),
        );
        Claim(self, shape)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0
            .shapes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(&self.1);
        self.0.released.notify_all();
    }
}
