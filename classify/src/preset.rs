//! The presets' names. Their numbers are in `method/params.rs`.

use std::{fmt, str::FromStr};

use serde::Serialize;

use crate::Error;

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
