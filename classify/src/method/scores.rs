//! Step 2: from embeddings to logits, probabilities and entropy.
//!
//! A *logit* is the cosine of a view's and a text's embeddings, times the model's scale. A softmax
//! over the labels' logits gives their probabilities, whose entropy says how torn the model is.

use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::yardstick::Yardstick;

/// Scores views against one list of labels, with one model.
pub(super) struct Scorer<'a> {
    /// One unit row a label: the mean of its templates, such as "a 3d model of a desk".
    pub first_layer: ArrayView2<'a, f32>,
    /// Without one there is neither a neutral view nor a fit.
    pub yardstick: Option<&'a Yardstick>,
    /// Some texts score well on any render. Each gives up this share of its logit for a view of nothing
    /// in particular.
    pub neutral_share: f32,
    /// The logits that each label gives up for being rare, where the list holds all of `general`.
    pub handicaps: Option<Array1<f32>>,
    /// The model's own factor from cosines to logits.
    pub logit_scale: f32,
    /// Turns this model's fits into the default model's, in which their thresholds are given.
    pub fit_scale: f32,
}

/// What the first layer says of one view, or of several pooled.
pub(super) struct Scores {
    pub logits: Array1<f32>,
    pub entropy: f32,
    pub fit: Option<Fit>,
}

/// Whether the best label fits at all, which its rivals cannot tell: they may all be wrong. So it is
/// set beside *everyday things*, the labels of `general`.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// Its logit less the mean of theirs. This is what an answer reports as `fit`.
    pub over_usual: f32,
    /// The best of their logits less its own, which is large where the view shows something else.
    pub behind_best: f32,
    /// The entropy among them, which is low where the model knows what it sees.
    pub everyday_entropy: f32,
    /// How close its words are to those of the everyday things that the view shows, in standard
    /// deviations. It is high for "furniture" on a chair, which itself fits such a view poorly.
    pub kinship: f32,
}

impl Scorer<'_> {
    pub fn score(&self, embedding: ArrayView1<'_, f32>) -> Scores {
        let logits = self.label_logits(embedding);
        let best = max(self.first_layer.dot(&embedding).view());
        Scores {
            entropy: entropy(softmax(logits.view()).view()),
            fit: self.fit(embedding, best, ranking(logits.view())[0]),
            logits,
        }
    }

    /// How well one label fits, whether or not it is the best.
    pub fn fit_of(&self, label: usize, embedding: ArrayView1<'_, f32>) -> Option<Fit> {
        self.fit(
            embedding,
            self.first_layer.row(label).dot(&embedding),
            label,
        )
    }

    /// The logits of [`Self::score`] alone, which spares comparing with all everyday things.
    pub fn label_logits(&self, embedding: ArrayView1<'_, f32>) -> Array1<f32> {
        let mut logits = self.logits(self.first_layer, embedding);
        if let Some(handicaps) = &self.handicaps {
            logits -= handicaps;
        }
        logits
    }

    /// One for each row of `texts`, less a share of what that text gets for any render.
    pub fn logits(
        &self,
        texts: ArrayView2<'_, f32>,
        embedding: ArrayView1<'_, f32>,
    ) -> Array1<f32> {
        let mut embedding = embedding.to_owned();
        if let Some(yardstick) = self.yardstick {
            embedding.scaled_add(-self.neutral_share, &yardstick.neutral);
        }
        texts.dot(&embedding) * self.logit_scale
    }

    /// From logits with no neutral view or handicap, so that its thresholds hold for every list of labels.
    fn fit(&self, embedding: ArrayView1<'_, f32>, cosine: f32, winner: usize) -> Option<Fit> {
        let (yardstick, best) = (self.yardstick?, cosine * self.logit_scale);
        let everyday = yardstick.things.dot(&embedding) * self.logit_scale;
        let seen = softmax(everyday.view());
        let likeness = yardstick.things.dot(&self.first_layer.row(winner));
        let mean = |values: &Array1<f32>| values.sum() / values.len() as f32;
        Some(Fit {
            over_usual: (best - mean(&everyday)) * self.fit_scale,
            behind_best: max(everyday.view()) - best,
            everyday_entropy: entropy(seen.view()),
            kinship: (seen.dot(&likeness) - mean(&likeness)) / likeness.std(0.0),
        })
    }
}

impl Fit {
    /// With a later look's, which gets the share `weight`.
    pub fn joined(self, later: Self, weight: f32) -> Self {
        let mix = |earlier: f32, later: f32| earlier * (1.0 - weight) + later * weight;
        Self {
            over_usual: mix(self.over_usual, later.over_usual),
            kinship: mix(self.kinship, later.kinship),
            ..later
        }
    }
}

pub(crate) fn unit(vector: Array1<f32>) -> Array1<f32> {
    let length = vector.dot(&vector).sqrt();
    vector / length.max(f32::MIN_POSITIVE)
}

pub(crate) fn max(values: ArrayView1<'_, f32>) -> f32 {
    values.fold(f32::NEG_INFINITY, |max, &value| max.max(value))
}

/// SigLIP's own sigmoid scores are tiny, so probabilities are always taken over the labels.
pub(crate) fn softmax(logits: ArrayView1<'_, f32>) -> Array1<f32> {
    let max = max(logits);
    let weights = logits.mapv(|logit| (logit - max).exp());
    &weights / weights.sum()
}

/// In nats.
pub(crate) fn entropy(probabilities: ArrayView1<'_, f32>) -> f32 {
    probabilities.fold(0.0, |sum, &p| if p > 0.0 { sum - p * p.ln() } else { sum })
}

/// The indices by falling value; equal values keep their order.
pub(crate) fn ranking(values: ArrayView1<'_, f32>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn softmax_survives_large_logits() {
        let probabilities = softmax(array![1000.0 + 3f32.ln(), 1000.0, -1000.0].view());
        assert!(
            (probabilities[0] - 0.75).abs() < 1e-4 && probabilities[2] == 0.0,
            "{probabilities}"
        );
    }

    #[test]
    fn entropy_runs_from_certain_to_uniform() {
        assert_eq!(entropy(array![1.0, 0.0].view()), 0.0);
        assert!((entropy(array![0.25, 0.25, 0.25, 0.25].view()) - 4f32.ln()).abs() < 1e-6);
    }

    #[test]
    fn ranking_falls_and_is_stable() {
        assert_eq!(ranking(array![0.2, 0.6, 0.2].view()), [1, 0, 2]);
    }
}
