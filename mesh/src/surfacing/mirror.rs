//! Doubles a sparse cloud with its mirror image, where the shape has one, as most things do.

use glam::Vec3;

use super::thin::Dots;
use crate::cloud::kd_tree::Nearest;

/// More points leave no gaps that are worth the risk of a false likeness.
const MOST_POINTS: usize = 5000;
/// An image's miss is its distance from the cloud, over that from its point to this neighbour.
const NEIGHBOUR: usize = 6;
/// Chance alone gives a mean miss of about 0.4.
const MOST_MEAN_MISS: f32 = 0.48;

/// Whether it found a mirror. One is looked for across each axis, in the middle of the cloud.
pub(super) fn add_image(dots: &mut Dots, nearest: &Nearest) -> bool {
    if dots.points.len() > MOST_POINTS {
        return false;
    }
    let reaches = nearest.reaches(&dots.points, NEIGHBOUR);
    let low = dots.points.iter().copied().fold(Vec3::MAX, Vec3::min);
    let high = dots.points.iter().copied().fold(Vec3::MIN, Vec3::max);
    let middle = (low + high) / 2.0;
    let image = |point: Vec3, axis: Vec3| (point - middle).reflect(axis) + middle;
    let mut found = Vec::new();
    let mirrors = Vec3::AXES.into_iter().map(|axis| {
        let misses = Vec::from_iter(dots.points.iter().zip(&reaches).map(|(&point, reach)| {
            nearest.find(image(point, axis), 1, &mut found);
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
        dots.points.push(image(dots.points[index], axis));
        let normal = dots.normals.get(index).map(|normal| normal.reflect(axis));
        dots.normals.extend(normal);
    }
    true
}
