//! What examples add to the logit of their label.
//!
//! Only some labels have examples, and the others get nothing. So a label gains only if the shape is
//! really like one of its examples, and loses only beside a label whose examples are more alike.

use std::{collections::HashMap, sync::LazyLock};

use ndarray::{ArrayView2, arr2, aview1};
use shapeclip_models::{DEFAULT_MODEL, Tuning};

use crate::method::params::{ExampleParams, Params};

/// No preset or option changes these, so examples can be applied without a classifier.
pub(super) const PARAMS: ExampleParams = Params::DEFAULT.examples;

/// How a shape compares with the examples of one label.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// The label's zero-shot logit less the best label's, or `None` if it is not in the label set.
    pub zero_shot: Option<f32>,
    /// The shape's likeness to the nearest of the examples.
    pub likeness: f32,
    pub examples: usize,
}

/// The factor that turns a model's distances (1 less a likeness) into the default model's. There is
/// none for a model whose likenesses have not been measured.
pub(crate) fn distance_scale(model_id: &str) -> Option<f32> {
    static SCALES: LazyLock<HashMap<String, f32>> = LazyLock::new(|| {
        let distance = |tuning: &Tuning| Some(1.0 - tuning.thresholds?.chance_likeness?);
        let scale = |tuning| Some(distance(Tuning::named(DEFAULT_MODEL)?)? / distance(tuning)?);
        let tuned = Tuning::all().iter();
        HashMap::from_iter(tuned.filter_map(|tuning| Some((tuning.model_id(), scale(tuning)?))))
    });
    SCALES.get(model_id).copied()
}

/// The mean of each row's highest cosine, where a row is a view of the shape and a column a view of the
/// example. Views of every pose that was tried count, so a shape that was stood up wrongly still matches.
pub(super) fn likeness(cosines: ArrayView2<'_, f32>, distance_scale: f32) -> f32 {
    let best = cosines
        .rows()
        .into_iter()
        .map(|row| row.fold(0f32, |best, &cosine| best.max(cosine)));
    1.0 - (1.0 - best.sum::<f32>() / cosines.nrows() as f32) * distance_scale
}

/// Whether two [embeddings](crate::Prediction::embedding) of one model are so near that they show
/// variants of one shape. That cannot be told for a model that is not tuned, so it is false there.
pub fn look_the_same(model_id: &str, one: &[f32], other: &[f32]) -> bool {
    distance_scale(model_id).is_some_and(|scale| {
        one.len() == other.len()
            && likeness(arr2(&[[aview1(one).dot(&aview1(other))]]).view(), scale) > PARAMS.variant
    })
}

impl Evidence {
    /// The label's new logit, on the scale of `zero_shot`. `highest` is the best likeness of any label.
    pub fn logit(&self, highest: f32) -> f32 {
        let deficit = match self.zero_shot {
            Some(_) => PARAMS.max_deficit,
            None => PARAMS.unlisted_deficit,
        };
        let floor = -deficit - PARAMS.deficit_growth * (PARAMS.alike - self.likeness).max(0.0);
        let weight = (self.examples as f32 / PARAMS.enough_examples as f32).min(1.0);
        let lag = (highest - self.likeness - PARAMS.free_lag / weight).max(0.0);
        let change = PARAMS.gain * (highest - PARAMS.alike).max(0.0) - PARAMS.lag_cost * lag;
        self.zero_shot.map_or(floor, |logit| logit.max(floor))
            + weight * change.max(-PARAMS.max_cost)
            + PARAMS.variant_gain * (self.likeness - PARAMS.variant).max(0.0)
    }
}
