//! Labels with their embeddings.

use std::{
    panic::{RefUnwindSafe, UnwindSafe},
    sync::Arc,
};

use ndarray::Array2;
use parking_lot::Mutex;
use shapeclip_clip::TextCache;

use crate::{Cancel, Error, LabelSet, judge::Judge, texts::Row};

/// One unit row a label; `None` where the model cannot read one of them.
type FirstLayer = Option<Arc<Array2<f32>>>;

/// A [`LabelSet`] that one model has read, ready for any number of shapes.
#[derive(Clone, Debug)]
pub struct PreparedLabels {
    set: LabelSet,
    /// That of the classifier's first model.
    pub(crate) model_id: String,
    cache: TextCache,
    /// Whether they hold all of `general`, so that any everyday thing has its name among them.
    pub(crate) is_open: bool,
    pub(crate) is_english: bool,
    /// By model. That of a second look is added when a shape first needs it.
    first_layers: Arc<Mutex<Vec<(String, FirstLayer)>>>,
    /// Held while a model reads them, so that the others wait for its result.
    reading: Arc<Mutex<()>>,
}

// A layer is added whole or not at all, which the compiler cannot tell from these locks.
impl UnwindSafe for PreparedLabels {}
impl RefUnwindSafe for PreparedLabels {}

impl PreparedLabels {
    /// Labels that no model has read yet.
    pub(crate) fn new(set: &LabelSet, first: &Judge, cache: TextCache) -> Self {
        Self {
            set: set.clone(),
            model_id: first.model.id().to_owned(),
            cache,
            is_open: set.includes_general(),
            is_english: set.is_english(),
            first_layers: Arc::default(),
            reading: Arc::default(),
        }
    }

    /// The labels themselves.
    pub fn set(&self) -> &LabelSet {
        &self.set
    }

    /// Whether they hold all of `general`, and so stand for "anything" and not for a choice.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Fails if the model cannot read a text of either layer, so that a bad description does not end
    /// a run after hours.
    pub(crate) fn check(&self, judge: &Judge) -> Result<(), Error> {
        let (set, texts) = (&self.set, &judge.texts);
        for (index, first) in texts.first_layers(set)?.into_iter().enumerate() {
            let label = set.labels()[index].name();
            let second = self.second_layer_texts(index, &set.rivals(index));
            texts
                .check(&first)
                .and_then(|()| texts.check(&second))
                .and_then(|()| texts.check_name(label, &first))
                .map_err(|cause| Error::LabelText {
                    label: label.to_owned(),
                    cause,
                })?;
        }
        Ok(())
    }

    /// The model reads the labels on the first call. If it cannot, only that call fails, and the
    /// later ones give `None`.
    pub(crate) fn first_layer(&self, judge: &Judge, cancel: &Cancel) -> Result<FirstLayer, Error> {
        let id = judge.model.id();
        let known = || {
            let layers = self.first_layers.lock();
            let found = layers.iter().find(|(model, _)| model == id);
            found.map(|(_, layer)| layer.clone())
        };
        if let Some(layer) = known() {
            return Ok(layer);
        }
        let _reading = self.reading.lock();
        if let Some(layer) = known() {
            return Ok(layer);
        }
        let rows = judge.texts.first_layers(&self.set)?;
        let layer = judge.texts.pooled(&rows, self.cache, cancel).map(Arc::new);
        if self.cache == TextCache::Disk {
            judge.texts.release();
        }
        if !layer.as_ref().is_err_and(Error::is_stop) {
            self.first_layers
                .lock()
                .push((id.to_owned(), layer.as_ref().ok().cloned()));
        }
        layer.map(Some)
    }

    /// What a candidate is for and how it looks, and what sets it apart from the other candidates.
    fn second_layer_texts(&self, candidate: usize, candidates: &[usize]) -> Row {
        let mut row = vec![self.set.descriptions(candidate)];
        for text in candidates
            .iter()
            .flat_map(|&rival| self.set.distinctions(candidate, rival))
        {
            if !row.iter().flatten().any(|known| *known == text) {
                row.push(vec![text]);
            }
        }
        row
    }

    /// One unit row a candidate. These texts are encoded only when a shape first needs them.
    pub(crate) fn second_layer(
        &self,
        candidates: &[usize],
        judge: &Judge,
        cancel: &Cancel,
    ) -> Result<Array2<f32>, Error> {
        let rows: Vec<_> = candidates
            .iter()
            .map(|&candidate| self.second_layer_texts(candidate, candidates))
            .collect();
        judge.texts.pooled(&rows, self.cache, cancel)
    }
}
