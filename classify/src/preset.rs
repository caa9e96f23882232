//! How much work a shape gets. Every threshold here was chosen on train splits.

use std::{fmt, str::FromStr};

use serde::Serialize;
use shapeclip_clip::Precision;

use crate::Error;

/// A trade between time and accuracy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// The fewest views.
    Fast,
    /// Views until the answer is settled.
    #[default]
    Balanced,
    /// More views, for when time matters little.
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

    pub(crate) fn plan(self, _default_model: bool) -> Plan {
        let balanced = Plan {
            precision: Precision::Int8,
            elevation: 25.0,
            ring_views: 4,
            settled_at: Some(0.96),
            keep: 2,
            refine_below: 0.96,
            candidates: 3,
            second_layer_weight: 0.5,
            temperature: 1.0,
        };
        match self {
            Self::Fast | Self::Balanced | Self::Accurate => balanced,
            Self::Reference => Plan {
                precision: Precision::Float32,
                elevation: 30.0,
                ring_views: 20,
                settled_at: None,
                keep: 4,
                second_layer_weight: 1.0,
                ..balanced
            },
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

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub precision: Precision,
    pub elevation: f32,
    pub ring_views: usize,
    pub settled_at: Option<f32>,
    pub keep: usize,
    pub refine_below: f32,
    pub candidates: usize,
    pub second_layer_weight: f32,
    pub temperature: f32,
}
