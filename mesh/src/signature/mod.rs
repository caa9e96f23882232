//! Numbers that stay the same when a shape is moved, scaled or turned, and that change when it is
//! stretched or mirrored.

mod algebra;
mod moments;
#[cfg(test)]
mod tests;

use glam::DVec3;

use self::moments::Moments;
pub use self::moments::NUMBERS;
use crate::mesh::Mesh;

/// How much rounding to the few digits of a text format changes the numbers.
const LEAST_TOLERANCE: f32 = 2e-4;
/// No signature has a greater [`Signature::tolerance`].
pub const MOST_TOLERANCE: f32 = 2e-3;

/// Invariants of a shape, by which its duplicates are found. Catalogs store them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature {
    /// The first three tell most shapes apart by themselves.
    pub numbers: [f32; NUMBERS],
    /// How far a copy's numbers may lie from these. A file far from its origin has fewer true digits.
    pub tolerance: f32,
}

impl Signature {
    /// Integrates over the triangles, or sums over the points of a cloud.
    pub fn of(mesh: &Mesh) -> Self {
        let bounds = mesh.object_bounds();
        let (min, max) = (DVec3::from(bounds.min), DVec3::from(bounds.max));
        let reach = min.abs().max(max.abs()).max_element() / min.distance(max);
        Self {
            numbers: Moments::of(mesh).numbers(mesh).map(|number| number as f32),
            tolerance: (LEAST_TOLERANCE + 10.0 * f32::EPSILON * reach as f32).min(MOST_TOLERANCE),
        }
    }

    /// The largest difference, if the two are of one shape.
    pub fn gap(&self, other: &Self) -> Option<f32> {
        let tolerance = self.tolerance.max(other.tolerance);
        let pairs = self.numbers.iter().zip(&other.numbers);
        let mut gaps = pairs.map(|(a, b)| (a - b).abs());
        gaps.try_fold(0.0, |most, gap| (gap <= tolerance).then(|| gap.max(most)))
    }
}
