//! How nearly a shape is its own mirror image.

use glam::{Mat3, Vec3};
use ndarray::{Array3, Axis as GridAxis};

use super::surface::extent;

/// For each column of `frame`, the share of the points that would have to move far to make the
/// shape symmetric across it. The grid of `side` nodes a side is coarse, so details do not count.
pub(super) fn asymmetry(points: &[Vec3], frame: Mat3, side: usize) -> [f32; 3] {
    let (low, high) = extent(points.iter().copied(), frame);
    // A flat shape lies in the middle of the axis that it lacks.
    let (middle, size) = ((low + high) / 2.0, (high - low).max(Vec3::splat(1e-3)));
    let in_frame = frame.transpose();
    let mut grid = Array3::<f32>::zeros([side; 3]);
    for &point in points {
        let place = (0.5 + (in_frame * point - middle) / size) * (side - 1) as f32;
        // Trilinear weights spread the point over eight nodes, so that it never jumps between cells.
        for corner in 0..8 {
            let node = [0, 1, 2].map(|i| place[i] as usize + (corner >> i & 1));
            if let Some(weight) = grid.get_mut(node) {
                *weight += (0..3)
                    .map(|i| 1.0 - (place[i] - node[i] as f32).abs())
                    .product::<f32>();
            }
        }
    }
    [0, 1, 2].map(|dimension| {
        let mut mirrored = grid.view();
        mirrored.invert_axis(GridAxis(dimension));
        (&grid - &mirrored).mapv(f32::abs).sum() / (2 * points.len().max(1)) as f32
    })
}

/// Tells an exact mirror plane, in any direction, from one that is some degrees off.
pub(super) struct Mirrors<'a> {
    points: &'a [Vec3],
    reach: f32,
    occupied: Array3<bool>,
}

impl<'a> Mirrors<'a> {
    pub fn of(points: &'a [Vec3], side: usize) -> Self {
        let farthest = points
            .iter()
            .map(|point| point.length())
            .fold(0.0, f32::max);
        let mut mirrors = Self {
            points,
            reach: farthest * 1.001 + f32::EPSILON,
            occupied: Array3::default([side; 3]),
        };
        for &point in points {
            let cell = mirrors.cell(point);
            mirrors.occupied[cell] = true;
        }
        mirrors
    }

    /// The share of the surface that lands on itself when mirrored through its centre.
    pub fn across(&self, normal: Vec3, stride: usize) -> f32 {
        let tried = self.points.iter().step_by(stride);
        let count = tried.len().max(1);
        let hits = tried.filter(|point| self.occupied[self.cell(point.reflect(normal))]);
        hits.count() as f32 / count as f32
    }

    fn cell(&self, point: Vec3) -> [usize; 3] {
        let side = self.occupied.dim().0;
        let place = (point / self.reach + 1.0) * (side / 2) as f32;
        place.to_array().map(|at| (at as usize).min(side - 1))
    }
}
