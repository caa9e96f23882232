//! How much work a shape gets. Every threshold here was chosen on train splits.
//!
//! A *look* is one model drawing, scoring and selecting views, and a [`Plan`] holds its settings. A
//! preset is a first look, which every shape gets, and later ones by stronger models, which only a
//! shape in doubt gets.

use std::{fmt, str::FromStr};

use serde::Serialize;
use shapeclip_clip::Precision;
use shapeclip_models::Tuning;

use crate::{DEFAULT_MODEL, Error};

const BASE: &str = "google/siglip2-base-patch16-224";
const LARGE: &str = "google/siglip2-large-patch16-256";

/// A trade between time and accuracy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// One upright view, seldom two, through a coarser image tower.
    Fast,
    /// Views until the answer is settled, and a second model where doubt is left.
    #[default]
    Balanced,
    /// The same with a large second model, asked sooner, for when time matters little.
    Accurate,
    /// Our plain reading of the MV-CLIP paper: 20 views in float32, and no shortcuts.
    Reference,
}

impl Preset {
    /// Every preset, the quickest first.
    pub const ALL: [Self; 4] = [Self::Fast, Self::Balanced, Self::Accurate, Self::Reference];

    /// The name that `--preset` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Balanced => "balanced",
            Self::Accurate => "accurate",
            Self::Reference => "reference",
        }
    }

    /// The models that take its second look, by their names on the hub. They follow only
    /// [`DEFAULT_MODEL`].
    pub fn second_models(self) -> Vec<&'static str> {
        let later = self.looks(Tuning::named(DEFAULT_MODEL)).later;
        later.iter().map(|look| look.model).collect()
    }

    /// Its looks. `first` is the first model's folder in `models/tuned`, if it has one. The later
    /// looks' thresholds and shares hold only after the default model, so any other looks alone.
    pub(crate) fn looks(self, first: Option<&Tuning>) -> Looks {
        let has_later_looks = first.is_some_and(|first| first.name == DEFAULT_MODEL);
        let balanced = Plan {
            precision: Precision::Int8,
            elevation: 25.0,
            count: Count::UntilSettled(&[0.9, 0.75]),
            neutral_share: 0.5,
            fit_bonus: 0.2,
            keep: 2,
            refine_below: 0.96,
            candidates: 3,
            second_layer_weight: 0.4,
            is_plain: false,
        };
        let plan = match self {
            Self::Fast => Plan {
                precision: Precision::Int8Fast,
                count: Count::UntilSettled(&[0.7]),
                ..balanced
            },
            Self::Accurate if !has_later_looks => Plan {
                precision: Precision::Float32,
                count: Count::UntilSettled(&[0.99, 0.9, 0.75]),
                ..balanced
            },
            Self::Balanced | Self::Accurate => balanced,
            Self::Reference => Plan {
                precision: Precision::Float32,
                elevation: 30.0,
                count: Count::Exactly(20),
                neutral_share: 0.0,
                fit_bonus: 0.0,
                keep: 4,
                second_layer_weight: 1.0,
                is_plain: true,
                ..balanced
            },
        };
        let second = |model, below, weight| Later {
            model,
            below,
            weight,
            plan: Plan {
                count: Count::UntilSettled(&[0.9, 0.9]),
                neutral_share: 0.25,
                ..balanced
            },
        };
        let mut later = match self {
            Self::Balanced => vec![second(BASE, 0.8, 0.6)],
            Self::Accurate => vec![second(LARGE, 0.9, 0.75)],
            Self::Fast | Self::Reference => Vec::new(),
        };
        // Labels in other languages go to the preset's strongest model, or to `BASE` if it has none.
        let alone = Later {
            plan,
            ..second(BASE, f32::INFINITY, 1.0)
        };
        let reader = Later {
            below: f32::INFINITY,
            weight: 1.0,
            ..later.last().copied().unwrap_or(alone)
        };
        later.retain(|_| has_later_looks);
        Looks {
            first: if first.is_some() {
                plan
            } else {
                plan.untuned()
            },
            later,
            reader,
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|preset| preset.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| {
                Error::BadOption(format!(
                    "{text:?} is no preset; use fast, balanced, accurate or reference"
                ))
            })
    }
}

/// A preset as a list of looks.
pub(crate) struct Looks {
    /// It finds the pose, and gives the embedding.
    pub first: Plan,
    pub later: Vec<Later>,
    /// Stands for the later looks, and decides alone, where the first model cannot read the labels.
    pub reader: Later,
}

/// A look by another model, in the pose that the first look found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Later {
    pub model: &'static str,
    /// The look is taken only if the best label's probability so far is below this.
    pub below: f32,
    /// Its share in the logits, beside that of all looks before it.
    pub weight: f32,
    pub plan: Plan,
}

/// The settings of one look. Those of the second layer count only in the first look's plan.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub precision: Precision,
    /// Degrees above the horizon.
    pub elevation: f32,
    pub count: Count,
    /// How much of its logit for a neutral view each label gives up.
    pub neutral_share: f32,
    /// A view's doubt is its entropy less this times its fit, so of two equally sure views the one in
    /// which the model sees more is selected.
    pub fit_bonus: f32,
    /// How many views are selected.
    pub keep: usize,
    /// The second layer is used where the best probability is lower.
    pub refine_below: f32,
    /// How many of the best labels the second layer compares.
    pub candidates: usize,
    /// The second layer's share in those labels' logits, beside the first layer's.
    pub second_layer_weight: f32,
    /// Without calibration or handicaps, and with any second layer that there is, as in the paper.
    pub is_plain: bool,
}

/// How many views a shape gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Count {
    Exactly(usize),
    /// The probability that is enough after one upright view, after two, and so on. One view more
    /// than it lists always is.
    UntilSettled(&'static [f32]),
}

impl Plan {
    /// `is_open` says that the labels hold all of `general`.
    /// Some of those do name plain solids, so the neutral view is not held against them.
    pub fn for_labels(&self, is_open: bool) -> Self {
        Self {
            neutral_share: if is_open { 0.0 } else { self.neutral_share },
            ..*self
        }
    }

    /// For a model that is not tuned. Its probabilities are not true to life, so it never stops early,
    /// and it has no fit.
    fn untuned(self) -> Self {
        const NEVER: [f32; 3] = [f32::INFINITY; 3];
        let count = match self.count {
            Count::UntilSettled(enough) => Count::UntilSettled(&NEVER[..enough.len()]),
            exact => exact,
        };
        Self {
            count,
            fit_bonus: 0.0,
            ..self
        }
    }
}
