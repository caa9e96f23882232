//! Every hand-set number that an answer depends on, as one value: [`Params`].
//!
//! The numbers were chosen on train splits. The key of a stored answer hashes their values in the
//! order in which they stand here, so a new or changed number makes catalogs work their answers out
//! again, and a renamed one does not. An *open* label set is one that holds all of `general`.

use serde::Serialize;
use shapeclip_clip::Precision;
use shapeclip_models::{DEFAULT_MODEL, Tuning};

use crate::{Options, Preset};

/// Raise this when a change of logic, and not of a number, gives another answer for the same views.
pub(crate) const METHOD_VERSION: u32 = 3;

const SIGLIP2_BASE: &str = "google/siglip2-base-patch16-224";
const SIGLIP2_LARGE: &str = "google/siglip2-large-patch16-256";

/// Declares structs with a value beside each field. The values make up the constant `DEFAULT`.
macro_rules! with_defaults {
    ($($(#[$doc:meta])* struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty = $value:expr,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Serialize)]
        pub(crate) struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl $name {
            pub const DEFAULT: Self = Self { $($field: $value,)* };
        }
    )*};
}

with_defaults! {
    /// The defaults are those of `balanced`. [`Params::new`] says how the other presets differ.
    struct Params {
        method: MethodParams = MethodParams::DEFAULT,
        first: ModelParams = ModelParams::DEFAULT,
        cascade: CascadeParams = CascadeParams::DEFAULT,
        pose: PoseParams = PoseParams::DEFAULT,
        examples: ExampleParams = ExampleParams::DEFAULT,
    }

    /// The numbers of the four steps that are the same for both models.
    struct MethodParams {
        /// Follow the paper: no temperature, no rarity penalty, and any second layer is used.
        is_plain: bool = false,

        /// The cameras' height, in degrees above the horizon.
        elevation: f32 = 25.0,
        /// The number of three-quarter views around an up axis, and the side of their previews. The
        /// previews' results are stored with the views, so raise `STYLE_VERSION` if either changes.
        corners: usize = 4,
        preview_px: u32 = 80,
        /// With more triangles, the previews take longer than the view that they might save.
        max_preview_triangles: usize = 200_000,

        /// In an open label set, a label loses this many logits for each tier of its rarity.
        rarity_penalty: f32 = 1.25,
        /// Labels of these categories lose more, because any coarse shape resembles them.
        category_penalties: [(&'static str, f32); 2] = [("plain solid", 2.0), ("hardware", 1.0)],

        /// The weight of a view's fit in its doubt, which favours views that show more.
        fit_bonus: f32 = 0.2,
        /// The number of views that are selected.
        keep: usize = 2,

        /// The second layer is asked if the best probability is below this.
        refine_below: f32 = 0.96,
        /// The number of top labels that the second layer compares.
        candidates: usize = 3,
        /// The second layer's weight in those labels' logits.
        second_layer_weight: f32 = 0.4,

        /// A shape is unknown if its label's fit, in logits, is below this.
        min_fit: f32 = 10.5,
        /// This lower fit is enough for a broad label that is related to what the views show.
        min_related_fit: f32 = 7.5,
        /// A label counts as related above this many standard deviations.
        min_relatedness: f32 = 2.0,
        /// Some label of an open set always fits, so there a shape is unknown below this score.
        min_open_score: f32 = 0.5,
    }

    /// The numbers of which each model has its own.
    struct ModelParams {
        precision: Precision = Precision::Int8,
        views: ViewCount = ViewCount::UntilSettled(&[0.9, 0.75]),
        /// The share of its logit for the neutral view that each text loses.
        neutral_share: f32 = 0.5,
        /// The softmax temperature that calibrates the scores, from the tuned model's folder.
        temperature: f32 = 1.0,
        /// Converts the model's fits to the default model's, in which all thresholds are given.
        fit_scale: f32 = 1.0,
    }

    /// The second model, and when it is asked.
    struct CascadeParams {
        /// Its name on the hub.
        name: &'static str = SIGLIP2_BASE,
        /// It is asked if the first model's best probability is below this; 0 means never.
        ask_below: f32 = 0.8,
        /// Its weight in the blended logits.
        weight: f32 = 0.6,
        model: ModelParams = ModelParams {
            views: ViewCount::UntilSettled(&[0.9, 0.9]),
            neutral_share: 0.25,
            ..ModelParams::DEFAULT
        },
    }

    /// The search for the up direction. These matter only with `--up auto`.
    struct PoseParams {
        /// The search ends at a view whose best label has at least this fit,
        recognised_fit: f32 = 10.0,
        /// trails the best reference label by at most this many logits,
        recognised_lag: f32 = 3.0,
        /// and whose entropy over the reference labels is at most this.
        recognised_entropy: f32 = 1.5,
        /// The search also ends once a view's doubt is below this.
        settled_doubt: f32 = -2.4,
        /// That threshold rises by this with each pose tried, since the rest are ever less likely.
        settled_doubt_step: f32 = 0.3,
        /// A pose in which the shape would topple is tried only while no doubt is below this.
        toppling_doubt: f32 = -1.5,
        /// The head start, in doubt, of a pose that is `Customary`, `Placed` or `Stated`.
        head_starts: [f32; 3] = [0.25, 1.5, 3.0],

        /// Bounds start at zero if they start within this share of their diagonal from it.
        floor_tolerance: f64 = 0.02,
        /// An axis with less than this share of the greatest asymmetry runs from left to right.
        mirror_below: f32 = 0.2,
        /// The asymmetry that sampling alone gives to a ball, with a margin.
        sampling_noise: f32 = 0.02,
        /// A shape's base is what lies within this share of its diagonal from the ground.
        base_height: f32 = 0.04,
        /// A shape topples if its base reaches less far from the centre than this share of its body.
        min_footing: f32 = 0.25,
        /// Within this many degrees a pose snaps to a file's axis, and shares its stored views.
        slight_tilt: f32 = 2.0,
        /// A shape may lean on purpose by this many degrees from the axis that its file gives.
        intended_tilt: f32 = 10.0,

        /// The number of points that are sampled from the surface.
        samples: usize = 4096,
        /// Every so many of them are used to find a tilted frame, and to test a mirror plane.
        frame_stride: usize = 4,
        mirror_stride: usize = 16,
        /// The cells a side of the grids that measure asymmetry, and that test a mirror plane.
        coarse_grid: usize = 6,
        fine_grid: usize = 48,
        /// Normals with a greater cosine, that is within three degrees, share a flat direction.
        flat_cosine: f32 = 0.9986,
        /// Flat directions are grown from this many normals, and the commonest few are kept.
        flat_seeds: usize = 64,
        flat_directions: usize = 4,
        /// Two directions are distinct below this cosine, and can span a frame below the second.
        distinct_cosine: f32 = 0.98,
        crossing_cosine: f32 = 0.5,
        /// The number of edges that a shape could rest on which are tried for each direction.
        resting_edges: usize = 2,
        /// The weights of mirror symmetry and of a tight bounding box in a frame's merit,
        /// and what is added to each side of that box.
        mirror_weight: f32 = 0.5,
        tight_box_weight: f32 = 0.3,
        box_padding: f32 = 0.1,
        /// A tilted frame replaces the file's axes only if its merit is higher by this.
        min_frame_gain: f32 = 0.2,
        /// With this share of the surface flat along the file's axes, no other frame is tried.
        aligned_share: f32 = 0.5,
    }

    /// What examples do to a finished answer. Likenesses are on the default model's scale.
    struct ExampleParams {
        /// Shapes of two classes that the model confuses seldom have a higher likeness than this.
        alike: f32 = 0.84,
        /// The logits gained for each unit of likeness above `alike`.
        gain: f32 = 24.0,
        /// Above this likeness a shape is a variant of its example.
        variant: f32 = 0.93,
        /// The logits gained for each unit above `variant`, which beat a confident zero-shot answer.
        variant_gain: f32 = 170.0,
        /// A label may trail the highest likeness by this at no cost, or by more with few examples.
        free_lag: f32 = 0.02,
        /// The logits lost for each unit of lag beyond that, and the most that can be lost.
        lag_cost: f32 = 45.0,
        max_cost: f32 = 3.6,
        /// Gain and cost count in full from this many examples on, since one may be odd or wrong.
        enough_examples: usize = 3,
        /// A label whose example is alike starts at most this many logits behind the best.
        max_deficit: f32 = 7.0,
        /// The same for a label that is not in the label set, and so has no zero-shot logit.
        unlisted_deficit: f32 = 2.0,
        /// Both deficits grow by this for each unit of likeness below `alike`.
        deficit_growth: f32 = 60.0,
        /// Examples that concern no leading label must move a score by this to change an answer.
        min_shift: f32 = 0.05,
        /// From this score on, a shape that is like an example is not unknown.
        min_known_score: f32 = 0.5,
        /// An overruled label keeps this share of its zero-shot score. If that was over 0.6, the new
        /// answer stays below 0.8, and a person is asked to review it.
        overruled_share: f32 = 1.0 / 3.0,
    }
}

/// How many views one model takes of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum ViewCount {
    Exactly(usize),
    /// The probability that settles the answer after one upright view, after two, and so on. The
    /// view after the last entry always settles it.
    UntilSettled(&'static [f32]),
}

impl Params {
    /// A preset's numbers. `tuning` is that of the first model, if it is tuned.
    pub fn new(preset: Preset, tuning: Option<&Tuning>) -> Self {
        let mut params = Self::DEFAULT;
        let (method, first, cascade) = (&mut params.method, &mut params.first, &mut params.cascade);
        // The cascade's thresholds were chosen for the default model, so any other works alone.
        let is_default = tuning.is_some_and(|tuning| tuning.name == DEFAULT_MODEL);
        match preset {
            Preset::Fast => {
                first.precision = Precision::Int8Fast;
                first.views = ViewCount::UntilSettled(&[0.7]);
            }
            Preset::Balanced => {}
            Preset::Accurate => {
                (cascade.name, cascade.ask_below, cascade.weight) = (SIGLIP2_LARGE, 0.9, 0.75);
                if !is_default {
                    first.precision = Precision::Float32;
                    first.views = ViewCount::UntilSettled(&[0.99, 0.9, 0.75]);
                }
            }
            Preset::Reference => {
                (first.precision, first.views) = (Precision::Float32, ViewCount::Exactly(20));
                (first.neutral_share, method.fit_bonus, method.is_plain) = (0.0, 0.0, true);
                (method.elevation, method.keep, method.second_layer_weight) = (30.0, 4, 1.0);
            }
        }
        if let Preset::Fast | Preset::Reference = preset {
            // Here the second model only stands in for the first, for labels in other languages.
            (cascade.ask_below, cascade.model) = (0.0, *first);
        } else if !is_default {
            cascade.ask_below = 0.0;
        }
        first.calibrate(tuning);
        cascade.model.calibrate(Tuning::named(cascade.name));
        params
    }

    /// The numbers for one call: these, except for what its options set.
    pub fn with_options(mut self, options: &Options) -> Self {
        if let Some(count) = options.views.map(ViewCount::Exactly) {
            (self.first.views, self.cascade.model.views) = (count, count);
        }
        self
    }
}

impl ModelParams {
    /// Takes over what has been measured for a tuned model.
    fn calibrate(&mut self, tuning: Option<&Tuning>) {
        let [own, default] = [tuning, Tuning::named(DEFAULT_MODEL)].map(|it| it?.thresholds);
        if let (Some(own), Some(default)) = (own, default) {
            self.temperature = own.temperature;
            self.fit_scale = default.usual_fit / own.usual_fit;
        }
        // The probabilities of a model that is not tuned are not calibrated, so it never stops early.
        if let (None, ViewCount::UntilSettled(enough)) = (tuning, self.views) {
            self.views = ViewCount::UntilSettled(&[f32::INFINITY; 3][..enough.len()]);
        }
    }
}

impl Preset {
    /// The models that take its second look, by their names on the hub. They follow only
    /// [`DEFAULT_MODEL`].
    pub fn second_models(self) -> Vec<&'static str> {
        let cascade = Params::new(self, Tuning::named(DEFAULT_MODEL)).cascade;
        Vec::from_iter((cascade.ask_below > 0.0).then_some(cascade.name))
    }
}
