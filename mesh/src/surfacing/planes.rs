//! The plane that fits a cloud best around any place.

use glam::{Mat3, Vec3};

use crate::cloud::kd_tree::{KdTree, Neighbour};
use crate::cloud::statistics::some_of;
use crate::eigen::symmetric_eigen;

pub(super) struct Plane {
    pub centre: Vec3,
    pub normal: Vec3,
    /// How far the points stand out from it, as a share of how far they lie from its centre.
    pub roughness: f32,
}

pub(super) struct Planes {
    points: Vec<Vec3>,
    tree: KdTree,
    found: Vec<Neighbour>,
}

impl Planes {
    /// Fewer points are farther apart, and so give planes that reach beyond the noise.
    pub fn through(points: &[Vec3], most: usize) -> Self {
        let points = some_of(points, most);
        Self {
            tree: KdTree::new(&points),
            points,
            found: Vec::new(),
        }
    }

    pub fn around(&mut self, place: Vec3, neighbours: usize) -> Option<Plane> {
        self.tree.find(place, neighbours, &mut self.found);
        let around = self.found.iter().map(|near| self.points[near.index]);
        let centre = around.clone().sum::<Vec3>() / self.found.len() as f32;
        let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
        let spread: Mat3 = around.map(|point| outer(point - centre)).sum();
        let spread = spread / spread.diagonal().element_sum();
        // The normal is the direction of least variance. Points that coincide have none.
        let ([variance, ..], [normal, ..]) = symmetric_eigen(spread.as_dmat3());
        Some(Plane {
            centre,
            normal: normal.as_vec3().try_normalize()?,
            roughness: variance.max(0.0).sqrt() as f32,
        })
    }
}
