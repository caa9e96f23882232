//! What may differ from one call to the next.

use std::{fmt, str::FromStr};

use shapeclip_render::Coloring;

use crate::{Axis, Cancel, Error, Rotation};

/// More views than this only repeat each other.
const MAX_VIEWS: usize = 360;

/// Which of a file's axes points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// Start from what the file tells, and try other poses, tilted ones too, while the answer is unsure.
    #[default]
    Auto,
    /// This axis, without a search.
    Fixed(Axis),
}

impl fmt::Display for Up {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.pad("auto"),
            Self::Fixed(axis) => axis.fmt(f),
        }
    }
}

impl FromStr for Up {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        text.parse().map(Self::Fixed).map_err(|_| {
            Error::BadOption(format!(
                "{text:?} is no up axis; use auto, x, y, z, -x, -y or -z"
            ))
        })
    }
}

/// The settings of one call. Start from [`Options::default`] and set the fields that you need.
///
/// ```
/// use shapeclip::{Axis, Options, Up};
///
/// let mut options = Options::default();
/// options.up = Up::Fixed(Axis::Z);
/// options.views = Some(4);
/// assert!(options.check().is_ok());
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Which axis points up.
    pub up: Up,
    /// A fixed number of views for each look, in place of as many as the answer needs.
    pub views: Option<usize>,
    /// Whether only the confident views count, or all of them.
    pub select: bool,
    /// Whether the second layer of prompts is used.
    pub refine: bool,
    /// Whether a stronger model may look again where the first is in doubt. Labels that the first
    /// cannot read get that look anyway. [`Prediction::embedding`](crate::Prediction::embedding)
    /// does not depend on it.
    pub second_look: bool,
    /// Draw plain grey, without the file's colours and textures.
    pub clay: bool,
    /// A turn of the mesh before anything else; [`Options::up`] is meant after it.
    pub rotation: Rotation,
    /// Whether each [`View`](crate::View) keeps its picture.
    pub images: bool,
    /// Stops the call.
    pub cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            up: Up::Auto,
            views: None,
            select: true,
            refine: true,
            second_look: true,
            clay: false,
            rotation: Rotation::default(),
            images: false,
            cancel: Cancel::new(),
        }
    }
}

impl Options {
    /// Fails if a field is out of its range. Every call does this; it is public so that a wrong
    /// value can be refused before a model is loaded.
    pub fn check(&self) -> Result<(), Error> {
        match self.views {
            Some(views) if !(1..=MAX_VIEWS).contains(&views) => Err(Error::BadOption(format!(
                "{views} views cannot be used; choose from 1 to {MAX_VIEWS}"
            ))),
            _ => Ok(()),
        }
    }

    /// The same, without the work that changes no embedding.
    #[must_use]
    pub fn for_embedding(&self) -> Self {
        Self {
            second_look: false,
            refine: false,
            images: false,
            ..self.clone()
        }
    }

    pub(crate) fn coloring(&self) -> Coloring {
        if self.clay {
            Coloring::Clay
        } else {
            Coloring::AsInFile
        }
    }
}
