//! The three directions along which a cloud's flat faces lie.

use glam::{Mat3, Vec3};

use super::downsample::Downsampled;
use super::planes::Planes;
use crate::cloud::statistics::some_of;

const NORMALS: usize = 512;
const MOST_PLANE_POINTS: usize = 8192;
const PLANE_NEIGHBOURS: usize = 12;
/// Normals within six degrees of an axis lie along it.
const ALONG_COSINE: f32 = 0.9945;
const SEEDS: usize = 24;
/// The file's own axes give way only to a frame along which this much more of the surface lies.
const LEAST_GAIN: f32 = 0.1;

/// The directions as columns. They are the file's own axes unless others fit clearly better.
pub(super) fn along_flat_faces(cloud: &Downsampled) -> Mat3 {
    let normals = some_normals(cloud);
    let share_along = |frame: Mat3| {
        let in_frame = frame.transpose();
        let is_along = |&&normal: &&Vec3| (in_frame * normal).abs().max_element() > ALONG_COSINE;
        normals.iter().filter(is_along).count() as f32 / normals.len().max(1) as f32
    };
    let mean_around = |seed: Vec3| {
        let near = normals.iter().filter(|n| n.dot(seed).abs() > ALONG_COSINE);
        let sum: Vec3 = near.map(|&normal| normal * normal.dot(seed)).sum();
        sum.normalize_or(seed)
    };
    let seeds = some_of(&normals, SEEDS).into_iter();
    let seeds = Vec::from_iter(seeds.map(|seed| mean_around(mean_around(seed))));
    let mut best = (share_along(Mat3::IDENTITY) + LEAST_GAIN, Mat3::IDENTITY);
    for &first in &seeds {
        for second in seeds.iter().filter(|seed| seed.dot(first).abs() < 0.7) {
            let third = first.cross(*second).normalize();
            let frame = Mat3::from_cols(first, third.cross(first), third);
            let share = share_along(frame);
            if share > best.0 {
                best = (share, frame);
            }
        }
    }
    best.1
}

/// The file's normals, or else those of the planes that fit each point's neighbours best.
fn some_normals(cloud: &Downsampled) -> Vec<Vec3> {
    if !cloud.normals.is_empty() {
        let given = some_of(&cloud.normals, NORMALS).into_iter();
        return given.filter_map(Vec3::try_normalize).collect();
    }
    let mut planes = Planes::through(&cloud.points, MOST_PLANE_POINTS);
    let normal = |point| Some(planes.around(point, PLANE_NEIGHBOURS)?.normal);
    let chosen = some_of(&cloud.points, NORMALS).into_iter();
    chosen.filter_map(normal).collect()
}
