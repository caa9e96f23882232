//! Removes a scanner's noise by projecting each point onto its local best-fit plane.

use glam::Vec3;

use super::planes::Planes;
use crate::cloud::statistics::{quantile, some_of};

/// In a sparser cloud, noise cannot be told from shape.
const LEAST_POINTS: usize = 5000;
const MOST_PLANE_POINTS: usize = 30_000;
const PROBES: usize = 512;
const PROBE_NEIGHBOURS: usize = 10;
/// A cloud is noisy if even its smoothest quarter is this rough.
const NOISY_ROUGHNESS: f32 = 0.08;
const PLANE_NEIGHBOURS: usize = 24;

/// Moves each point of a noisy cloud onto the plane around it.
pub(super) fn denoise(points: &mut [Vec3]) {
    if points.len() < LEAST_POINTS {
        return;
    }
    let mut planes = Planes::through(points, MOST_PLANE_POINTS);
    let roughness = |point| Some(planes.around(point, PROBE_NEIGHBOURS)?.roughness);
    let probes = some_of(points, PROBES).into_iter().filter_map(roughness);
    if quantile(probes.collect(), 0.25) < NOISY_ROUGHNESS {
        return;
    }
    for point in points {
        if let Some(plane) = planes.around(*point, PLANE_NEIGHBOURS) {
            *point -= (*point - plane.centre).project_onto_normalized(plane.normal);
        }
    }
}
