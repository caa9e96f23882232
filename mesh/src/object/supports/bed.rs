//! The printer's bed and the raft on it.

use glam::{DMat3, DVec3};

use crate::measure::area_vector;
use crate::object::{samples::Samples, submesh::Submesh};

/// The raft and the supports' feet lie within this share of the print's height.
pub(super) const FOOT_ZONE: f64 = 0.12;
/// Fewer pillars than this are taken for the object's own legs.
pub(super) const LEAST_PILLARS: usize = 5;

/// A printer's bed, in a frame with Z up.
pub(super) struct Bed {
    pub bed_from_file: DMat3,
    pub bottom: f64,
    pub height: f64,
    pub raft_top: f64,
    pub has_raft: bool,
    /// The diagonal of the whole print.
    pub size: f64,
}

impl Bed {
    /// `None` unless the scene has a flat bottom, and both upright and slanting faces.
    pub fn under(scene: &Submesh, sampled: &Samples, bed_from_file: DMat3) -> Option<Self> {
        let up = bed_from_file.row(2);
        if sampled.share(|sample| sample.normal.dot(up).abs() < 0.3) < 0.05
            || sampled.share(|sample| slants(sample.normal.dot(up))) < 0.02
        {
            return None;
        }
        let (bottom, height) = (sampled.extent.min.dot(up), sampled.extent.sides().dot(up));
        const LEVELS: usize = 40;
        let step = FOOT_ZONE * height / LEVELS as f64;
        let mut level_area = [0.0; LEVELS];
        for corners in scene.triangles() {
            let level = ((corners[0].dot(up) - bottom) / step) as usize;
            if level < LEVELS {
                let across = area_vector(corners);
                if across.dot(up).abs() > 0.999_999 * across.length() {
                    level_area[level] += across.length();
                }
            }
        }
        let size = sampled.extent.diagonal();
        if level_area[0] < 1e-4 * size * size {
            return None;
        }
        let top_level = level_area
            .iter()
            .rposition(|&area| area >= 0.6 * level_area[0])?;
        Some(Self {
            bed_from_file,
            bottom,
            height,
            raft_top: bottom + step * (top_level as f64 + 1.2),
            has_raft: top_level > 0 && level_area[0] > 0.05 * size * size,
            size,
        })
    }

    pub fn corners(&self, submesh: &Submesh, triangle: u32) -> [DVec3; 3] {
        let corners = submesh.welded.corners(triangle);
        corners.map(|corner| self.bed_from_file * corner)
    }
}

/// Whether a face is neither level nor upright, given how far its unit normal rises.
pub(super) fn slants(rise: f64) -> bool {
    (0.1..0.985).contains(&rise.abs())
}
