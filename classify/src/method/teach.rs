//! After the four steps: what examples add to the logit of their label.
//!
//! Only some labels have examples, and the others get nothing. So a label gains only where a shape is
//! really like one of its examples, and loses only beside a label whose examples are liker.
//!
//! The numbers here are in the default model's likeness. [`distance_scale`] converts another model's.

use std::{collections::HashMap, sync::LazyLock};

use ndarray::ArrayView2;
use shapeclip_models::{DEFAULT_MODEL, Tuning};

/// Shapes of two kinds that the words confuse are seldom liker than this.
const ALIKE: f32 = 0.84;
/// Logits for each unit of likeness above that.
const GAIN: f32 = 24.0;
/// Above this a shape is a variant of its example,
pub(crate) const TWIN: f32 = 0.93;
/// and follows it even against sure words.
const TWIN_GAIN: f32 = 170.0;
/// A label may trail the likest by this much for nothing, or by more if it has few examples,
const FREE_LAG: f32 = 0.02;
/// and pays this for each unit beyond,
const LAG_COST: f32 = 45.0;
/// but at most this.
const MOST_COST: f32 = 3.6;
/// Gain and cost count in full from this many examples on: one alone may be odd, or wrong.
const ENOUGH_EXAMPLES: usize = 3;
/// Where a shape is like its example, a label starts at most so many logits behind the best,
const FARTHEST_START: f32 = 7.0;
/// or this many if it is not among the labels, so that the words had no say on it.
const UNLISTED_START: f32 = 2.0;
/// That help fades by this for each unit of likeness that is missing.
const FADE: f32 = 60.0;

/// How a shape compares with the examples of one label.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    /// The label's logit less the best label's; `None` if it is not among the labels.
    pub by_words: Option<f32>,
    /// To the likest example.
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

/// From the cosines of a shape's views, one a row, to an example's: the mean of each row's best. Views
/// of every pose that was tried count, so that a shape which was stood up wrongly still finds its like.
pub(crate) fn likeness(cosines: ArrayView2<'_, f32>, distance_scale: f32) -> f32 {
    let best = cosines
        .rows()
        .into_iter()
        .map(|row| row.fold(0f32, |best, &cosine| best.max(cosine)));
    1.0 - (1.0 - best.sum::<f32>() / cosines.nrows() as f32) * distance_scale
}

impl Evidence {
    /// Its new logit, on the scale of `by_words`. `likest` is the highest likeness of any label.
    pub fn logit(&self, likest: f32) -> f32 {
        let help = if self.by_words.is_some() {
            FARTHEST_START
        } else {
            UNLISTED_START
        };
        let least = -help - FADE * (ALIKE - self.likeness).max(0.0);
        let trust = self.examples.min(ENOUGH_EXAMPLES) as f32 / ENOUGH_EXAMPLES as f32;
        let lag = (likest - self.likeness - FREE_LAG / trust).max(0.0);
        let change = GAIN * (likest - ALIKE).max(0.0) - LAG_COST * lag;
        self.by_words.map_or(least, |logit| logit.max(least))
            + trust * change.max(-MOST_COST)
            + TWIN_GAIN * (self.likeness - TWIN).max(0.0)
    }

    /// Whether the shape is so like an example that this alone speaks for the label.
    pub fn is_alike(&self) -> bool {
        self.likeness > ALIKE
    }
}
