//! A picture of a shape for people, as opposed to the model's views.

use crate::{Camera, Error};

/// How [`Classifier::render`](crate::Classifier::render) frames a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The side of a view.
    pub size_px: u32,
    /// Degrees around the up axis, from the front. By default, those of the most telling view.
    pub azimuth: Option<f32>,
    /// Degrees above the horizon, likewise.
    pub elevation: Option<f32>,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            size_px: 512,
            azimuth: None,
            elevation: None,
        }
    }
}

impl Shot {
    /// Fails if an angle is no number.
    pub fn check(&self) -> Result<(), Error> {
        for (name, degrees) in [("azimuth", self.azimuth), ("elevation", self.elevation)] {
            if degrees.is_some_and(|degrees| !degrees.is_finite()) {
                return Err(Error::BadOption(format!(
                    "`{name}` takes a number of degrees"
                )));
            }
        }
        Ok(())
    }

    /// A ring of `views` cameras, or one. It starts at `usual`, but for the angles that were given.
    pub fn cameras(&self, mut usual: Camera, views: Option<usize>) -> Vec<Camera> {
        usual.azimuth = self.azimuth.unwrap_or(usual.azimuth);
        usual.elevation = self.elevation.unwrap_or(usual.elevation);
        usual.ring(views.unwrap_or(1)).collect()
    }
}
