//! Doubles a sparse cloud with its mirror image, where the shape has one, as most things do.

use glam::Vec3;

use super::downsample::Downsampled;
use crate::cloud::kd_tree::KdTree;

/// A denser cloud has no gaps that are worth the risk of a false symmetry.
const MOST_POINTS: usize = 5000;
/// A mirrored point's miss is its distance from the cloud, divided by the distance from the original
/// point to this neighbour.
const NEIGHBOUR: usize = 6;
/// Chance alone gives a mean miss of about 0.4.
const MOST_MEAN_MISS: f32 = 0.48;

/// Whether it found a mirror. One is looked for across each axis, in the middle of the cloud.
pub(super) fn add_image(cloud: &mut Downsampled, tree: &KdTree) -> bool {
    if cloud.points.len() > MOST_POINTS {
        return false;
    }
    let reaches = tree.kth_distances(&cloud.points, NEIGHBOUR);
    let low = cloud.points.iter().copied().fold(Vec3::MAX, Vec3::min);
    let high = cloud.points.iter().copied().fold(Vec3::MIN, Vec3::max);
    let middle = (low + high) / 2.0;
    let image = |point: Vec3, axis: Vec3| (point - middle).reflect(axis) + middle;
    let mut found = Vec::new();
    let mirrors = Vec3::AXES.into_iter().map(|axis| {
        let misses = Vec::from_iter(cloud.points.iter().zip(&reaches).map(|(&point, reach)| {
            tree.find(image(point, axis), 1, &mut found);
            (found[0].distance_squared.sqrt() / reach).min(2.0)
        }));
        let mean = misses.iter().sum::<f32>() / misses.len() as f32;
        (mean, axis, misses)
    });
    let Some((..=MOST_MEAN_MISS, axis, misses)) = mirrors.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return false;
    };
    // What has no counterpart, such as a mug's handle, is not doubled.
    for index in (0..misses.len()).filter(|&index| misses[index] < 1.0) {
        cloud.points.push(image(cloud.points[index], axis));
        let normal = cloud.normals.get(index).map(|normal| normal.reflect(axis));
        cloud.normals.extend(normal);
    }
    true
}
