//! How much work a shape gets. Every threshold here was chosen on train splits.

use std::{fmt, str::FromStr};

use serde::Serialize;
use shapeclip_clip::Precision;

use crate::{Error, PreparedLabels};

/// A trade between time and accuracy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// One upright view, seldom two, through a coarser image tower.
    Fast,
    /// Views until the answer is settled.
    #[default]
    Balanced,
    /// More views, in float32, for when time matters little.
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

    pub(crate) fn plan(self, default_model: bool) -> Plan {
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
            softening: 0.25,
        };
        let plan = match self {
            Self::Fast => Plan {
                precision: Precision::Int8Fast,
                count: Count::UntilSettled(&[0.7]),
                ..balanced
            },
            Self::Balanced => balanced,
            Self::Accurate => Plan {
                precision: Precision::Float32,
                count: Count::UntilSettled(&[0.99, 0.9, 0.75]),
                ..balanced
            },
            Self::Reference => Plan {
                precision: Precision::Float32,
                elevation: 30.0,
                count: Count::Exactly(20),
                neutral_share: 0.0,
                fit_bonus: 0.0,
                keep: 4,
                second_layer_weight: 1.0,
                softening: 0.0,
                ..balanced
            },
        };
        if default_model { plan } else { plan.untuned() }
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub precision: Precision,
    /// Degrees above the horizon.
    pub elevation: f32,
    pub count: Count,
    /// How much of its logit for a neutral view each label gives up.
    pub neutral_share: f32,
    /// The entropy that one logit of fit outweighs when views are selected.
    pub fit_bonus: f32,
    /// How many views are selected.
    pub keep: usize,
    /// The second layer is used where the best probability is lower.
    pub refine_below: f32,
    /// How many labels it compares.
    pub candidates: usize,
    /// Its share in their logits.
    pub second_layer_weight: f32,
    /// How fast the temperature of the scores grows with the logarithm of the number of labels.
    pub softening: f32,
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
    /// The labels of `general` were written not to overlap, and some of them do name plain solids.
    /// So their scores are true as they are.
    pub fn for_labels(&self, labels: &PreparedLabels) -> Self {
        match labels.is_general {
            true => Self {
                neutral_share: 0.0,
                softening: 0.0,
                ..*self
            },
            false => *self,
        }
    }

    /// Without what rests on the default model's probabilities.
    fn untuned(self) -> Self {
        const NEVER: [f32; 3] = [f32::INFINITY; 3];
        let count = match self.count {
            Count::UntilSettled(enough) => Count::UntilSettled(&NEVER[..enough.len()]),
            exact => exact,
        };
        Self {
            count,
            fit_bonus: 0.0,
            softening: 0.0,
            ..self
        }
    }
}
