//! Texts to embeddings: shipped ones first, then the text tower with its caches.

use ndarray::{Array1, Array2, Axis};
use shapeclip_clip::{Model, TextCache, TextEncoder};

use crate::{Cancel, Error, builder::OnProgress, method::unit, shipped::Shipped};

/// Texts between two looks at the deadline.
const TEXTS_PER_CHECK: usize = 8;

pub(crate) struct Texts {
    shipped: Shipped,
    encoder: TextEncoder,
    embedding_size: usize,
}

impl Texts {
    pub fn new(model: &Model, threads: usize, on_progress: OnProgress) -> Self {
        Self {
            shipped: Shipped::for_model(model),
            encoder: TextEncoder::new(model)
                .with_threads(threads)
                .with_progress(on_progress),
            embedding_size: model.embedding_size(),
        }
    }

    /// Fails if the model cannot read the text whole.
    pub fn check(&self, text: &str) -> Result<(), shapeclip_clip::Error> {
        self.shipped
            .get(text)
            .map_or_else(|| self.encoder.check(text), |_| Ok(()))
    }

    /// A template reads well even around a name that the model cannot spell, so the name is
    /// checked alone. The names of built-in labels need no tokenizer.
    pub fn check_name(
        &self,
        name: &str,
        first_layer: &[String],
    ) -> Result<(), shapeclip_clip::Error> {
        match first_layer
            .iter()
            .all(|text| self.shipped.get(text).is_some())
        {
            true => Ok(()),
            false => self.encoder.check(name),
        }
    }

    /// One unit row for each group: the direction of its texts' mean.
    pub fn pooled(
        &self,
        groups: &[Vec<String>],
        cache: TextCache,
        cancel: &Cancel,
    ) -> Result<Array2<f32>, Error> {
        let mut sums = Array2::zeros((groups.len(), self.embedding_size));
        let (mut rows, mut unshipped) = (Vec::new(), Vec::new());
        for (row, group) in groups.iter().enumerate() {
            for text in group {
                match self.shipped.get(text) {
                    Some(embedding) => sums.row_mut(row).scaled_add(1.0, &Array1::from(embedding)),
                    None => {
                        rows.push(row);
                        unshipped.push(text.clone());
                    }
                }
            }
        }
        // Without a deadline the encoder gets them all, and its progress counts them all.
        let step = if cancel.has_deadline() {
            TEXTS_PER_CHECK
        } else {
            usize::MAX
        };
        for (rows, texts) in rows.chunks(step).zip(unshipped.chunks(step)) {
            cancel.check()?;
            let embeddings = self
                .encoder
                .embed(texts, cache, cancel.interrupt())
                .map_err(|error| cancel.explain(error))?;
            for (&row, embedding) in rows.iter().zip(embeddings.rows()) {
                sums.row_mut(row).scaled_add(1.0, &embedding);
            }
        }
        for sum in sums.axis_iter_mut(Axis(0)) {
            unit(sum.to_owned()).move_into(sum);
        }
        Ok(sums)
    }

    /// Frees the text tower, which is several times the size of the image tower.
    pub fn release(&self) {
        self.encoder.release();
    }
}
