//! Step 2: from a view's embedding to logits, probabilities and doubt.
//!
//! A *logit* is the cosine between a view's and a text's embeddings, times the model's scale. A
//! softmax over the labels' logits gives probabilities, whose entropy says how unsure the model is.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, aview1};

use super::params::{MethodParams, ModelParams, ViewCount};
use crate::{
    Cancel, Error, Label, PreparedLabels, Score, View,
    engine::LoadedModel,
    math::{entropy, max, ranking, softmax},
    prediction::sort_scores,
};

/// Scores views against one label set, with one model.
pub(crate) struct Scorer<'a> {
    pub model: &'a LoadedModel,
    pub labels: &'a PreparedLabels,
    pub params: &'a MethodParams,
    pub view_count: ViewCount,
    pub temperature: f32,
    fit_scale: f32,
    neutral_share: f32,
    /// One unit row a label: the mean of its templates, such as "a 3d model of a desk".
    first_layer: Arc<Array2<f32>>,
    /// The logits that each label of an open set loses for being rare.
    rarity_penalties: Option<Array1<f32>>,
}

pub(crate) struct ScoredView {
    pub view: View,
    /// That of the view's best label.
    pub fit: Option<Fit>,
    /// The view's entropy, less a bonus for its fit and its orientation's head start. Views are
    /// ranked by this, the lowest first. It is often negative.
    pub doubt: f32,
}

/// Whether a label fits at all. Its rivals cannot tell, since they may all be wrong, so it is compared
/// with the *reference labels*, which are those of `general`.
#[derive(Clone, Copy)]
pub(crate) struct Fit {
    /// Its logit less the mean of theirs. This is what an answer reports as `fit`.
    pub above_mean: f32,
    /// The best of their logits less its own, which is large if the view shows something else.
    pub behind_best: f32,
    /// The entropy over them, which is low if the model knows what it sees.
    pub reference_entropy: f32,
    /// How close its text is to the reference labels that the view shows, in standard deviations.
    /// It is high for "furniture" on a chair, although such a broad word has a low logit.
    pub relatedness: f32,
}

impl<'a> Scorer<'a> {
    pub fn new(
        model: &'a LoadedModel,
        labels: &'a PreparedLabels,
        params: &'a MethodParams,
        own: &ModelParams,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let (is_open, is_plain) = (labels.is_open(), params.is_plain);
        let penalty = |label| rarity_penalty(label, params);
        let penalties = || labels.set().labels().iter().map(penalty).collect();
        Ok(Self {
            model,
            labels,
            params,
            view_count: own.views,
            // The labels of `general` were written not to overlap, so they need no calibration.
            temperature: match is_open || is_plain {
                true => 1.0,
                false => own.temperature,
            },
            fit_scale: own.fit_scale,
            // An open set names plain solids, against which the neutral view must not count.
            neutral_share: if is_open { 0.0 } else { own.neutral_share },
            first_layer: labels.first_layer(model, cancel)?,
            rarity_penalties: (is_open && !is_plain).then(penalties),
        })
    }

    /// Fills in the view's label, score and entropy, and works out its doubt.
    pub fn score(&self, mut view: View, head_start: f32) -> ScoredView {
        let embedding = aview1(&view.embedding);
        let probabilities = softmax(&self.label_logits(embedding));
        let best = ranking(&probabilities)[0];
        let fit = self.fit(max(&self.first_layer.dot(&embedding)), best, embedding);
        view.label = self.labels.set().labels()[best].name().to_owned();
        (view.score, view.entropy) = (probabilities[best], entropy(&probabilities));
        let bonus = self.params.fit_bonus * fit.map_or(0.0, |fit| fit.above_mean);
        let doubt = view.entropy - bonus - head_start;
        ScoredView { view, fit, doubt }
    }

    /// The first layer's logit for each label, before the temperature.
    pub fn label_logits(&self, embedding: ArrayView1<'_, f32>) -> Array1<f32> {
        let mut logits = self.logits(&self.first_layer, embedding);
        if let Some(penalties) = &self.rarity_penalties {
            logits -= penalties;
        }
        logits
    }

    /// The second layer's logit for each candidate, with the temperature applied.
    pub fn second_layer(
        &self,
        candidates: &[usize],
        embedding: ArrayView1<'_, f32>,
        cancel: &Cancel,
    ) -> Result<Array1<f32>, Error> {
        let texts = self.labels.second_layer(candidates, self.model, cancel)?;
        Ok(self.logits(&texts, embedding) / self.temperature)
    }

    /// Some texts score well on any render, so each loses a share of its logit for the neutral view.
    fn logits(&self, texts: &Array2<f32>, embedding: ArrayView1<'_, f32>) -> Array1<f32> {
        let mut embedding = embedding.to_owned();
        if let Some(reference) = &self.model.reference {
            embedding.scaled_add(-self.neutral_share, &reference.neutral_view);
        }
        texts.dot(&embedding) * self.model.files.logit_scale()
    }

    /// How well a label fits. There is no fit for a model that is not tuned.
    pub fn fit_of(&self, label: usize, embedding: ArrayView1<'_, f32>) -> Option<Fit> {
        let cosine = self.first_layer.row(label).dot(&embedding);
        self.fit(cosine, label, embedding)
    }

    /// This uses no neutral view and no penalty, so that one threshold holds for every label set.
    fn fit(&self, cosine: f32, label: usize, embedding: ArrayView1<'_, f32>) -> Option<Fit> {
        let reference = &self.model.reference.as_ref()?.embeddings;
        let scale = self.model.files.logit_scale();
        let (own, logits) = (cosine * scale, reference.dot(&embedding) * scale);
        let probabilities = softmax(&logits);
        let cosines = reference.dot(&self.first_layer.row(label));
        let mean = |values: &Array1<f32>| values.sum() / values.len() as f32;
        Some(Fit {
            above_mean: (own - mean(&logits)) * self.fit_scale,
            behind_best: max(&logits) - own,
            reference_entropy: entropy(&probabilities),
            relatedness: (probabilities.dot(&cosines) - mean(&cosines)) / cosines.std(0.0),
        })
    }

    /// The labels at these indices, by falling probability.
    pub fn ranked(
        &self,
        probabilities: &Array1<f32>,
        indices: impl IntoIterator<Item = usize>,
    ) -> Vec<Score> {
        let labels = self.labels.set().labels();
        let score = |index: usize| Score::new(labels[index].name(), probabilities[index]);
        let mut scores = Vec::from_iter(indices.into_iter().map(score));
        sort_scores(&mut scores);
        scores
    }
}

/// Among a thousand labels, a rare one often fits a coarse shape by chance.
fn rarity_penalty(label: &Label, params: &MethodParams) -> f32 {
    let mut categories = params.category_penalties.iter();
    let found = categories.find(|(category, _)| Some(*category) == label.category());
    params.rarity_penalty * f32::from(label.rarity()) + found.map_or(0.0, |(_, logits)| *logits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LabelSet;

    #[test]
    fn solids_hardware_and_rare_things_give_way_to_common_ones() {
        let set = LabelSet::from_names([
            "hamburger",
            "hexagonal prism",
            "cupcake",
            "hex nut",
            "wolf",
            "dog",
        ]);
        let penalty = |label| rarity_penalty(label, &MethodParams::DEFAULT);
        let set = set.unwrap();
        let penalties = Vec::from_iter(set.labels().iter().map(penalty));
        assert!(
            penalties[0] < penalties[1] && penalties[2] < penalties[3],
            "{penalties:?}"
        );
        assert!(penalties[5] < penalties[4], "{penalties:?}");
    }
}
