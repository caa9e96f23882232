//! The plane that fits a cloud best around any place.

use glam::{Mat3, Vec3};

use crate::cloud::kd_tree::{Nearest, Neighbour};
use crate::cloud::statistics::some_of;

pub(super) struct Plane {
    pub centre: Vec3,
    pub normal: Vec3,
    /// How far the points stand out from it, as a share of how far they lie from its centre.
    pub roughness: f32,
}

pub(super) struct Planes {
    points: Vec<Vec3>,
    nearest: Nearest,
    found: Vec<Neighbour>,
}

impl Planes {
    /// Fewer points are farther apart, and so give planes that reach beyond the noise.
    pub fn through(points: &[Vec3], most: usize) -> Self {
        let points = some_of(points, most);
        Self {
            nearest: Nearest::among(&points),
            points,
            found: Vec::new(),
        }
    }

    pub fn around(&mut self, place: Vec3, neighbours: usize) -> Option<Plane> {
        self.nearest.find(place, neighbours, &mut self.found);
        let around = self.found.iter().map(|near| self.points[near.index]);
        let centre = around.clone().sum::<Vec3>() / self.found.len() as f32;
        let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
        let spread: Mat3 = around.map(|point| outer(point - centre)).sum();
        let spread = spread / trace(spread);
        let normal = strongest_direction(Mat3::IDENTITY - spread)?;
        Some(Plane {
            centre,
            normal,
            roughness: normal.dot(spread * normal).max(0.0).sqrt(),
        })
    }
}

fn trace(matrix: Mat3) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// Squared again and again, a symmetric matrix keeps only that.
fn strongest_direction(matrix: Mat3) -> Option<Vec3> {
    let power = (0..8).fold(matrix, |power, _| power * power / trace(power * power));
    let columns = [power.x_axis, power.y_axis, power.z_axis].into_iter();
    columns
        .max_by(|a, b| a.length().total_cmp(&b.length()))?
        .try_normalize()
}
