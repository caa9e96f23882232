//! Finds the main body of a cloud, so that stray points do not shrink it to a dot.

use glam::{DVec3, Vec3};

use super::kd_tree::KdTree;
use super::statistics::{quantile, some_of};
use crate::measure::{self, Aabb};

const SAMPLES: usize = 8192;
/// A point is an outlier if its `NEIGHBOURS`-th neighbour is `OUTLIER_RATIO` times as far as is usual.
const NEIGHBOURS: usize = 4;
const OUTLIER_RATIO: f32 = 5.0;
/// A gap below this share of the body's size never counts, since scanners space points unevenly.
const LEAST_GAP: f32 = 0.1;
/// Points are strays when they are at most this share of all, and the nearest of them is this many
/// times farther from the middle than any other.
const STRAY_RULES: [(f32, f32); 2] = [(0.02, 2.5), (0.2, 8.0)];

/// The box outside which points are strays.
pub(super) fn extent(positions: &[[f64; 3]]) -> Aabb {
    let mut sample = some_of(positions, SAMPLES);
    // Scanners write each beam that hit nothing as one and the same point.
    sample.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    sample.dedup();
    let sample = Vec::from_iter(measure::points(&sample));
    let middle = measure::median(&sample);
    let mut offsets = Vec::from_iter(sample.iter().map(|point| point - middle));
    offsets.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let size = offsets[offsets.len() * 3 / 4].length();
    if offsets.len() <= 4 * NEIGHBOURS || !size.is_normal() {
        return Aabb::of(measure::points(positions));
    }
    let scaled = |offset: &DVec3| (offset / size).clamp_length_max(1e9).as_vec3();
    let points = Vec::from_iter(offsets.iter().map(scaled));

    let kth_distances = KdTree::new(&points).kth_distances(&points, NEIGHBOURS);
    let gap = (OUTLIER_RATIO * quantile(kth_distances.clone(), 0.5)).max(LEAST_GAP);
    let inliers = points
        .iter()
        .zip(kth_distances)
        .filter(|(_, far)| *far <= gap);
    let mut body = Vec::from_iter(inliers.map(|(&point, _)| point));
    body.truncate(before_gap(&body));
    let in_file = |point: &Vec3| middle + point.as_dvec3() * size;
    // The margin takes in the thin tips that the sample missed.
    Aabb::of(body.iter().map(in_file)).grown(f64::from(gap) * size)
}

/// How many of the points, which are sorted by their distance from the origin, come before a far-off cluster.
fn before_gap(points: &[Vec3]) -> usize {
    let is_gap = |&index: &usize| {
        let left = 1.0 - index as f32 / points.len() as f32;
        let jump = points[index].length() / points[index - 1].length();
        STRAY_RULES
            .iter()
            .any(|&(share, times)| left <= share && jump > times)
    };
    (1..points.len()).find(is_gap).unwrap_or(points.len())
}
