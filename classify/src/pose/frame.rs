//! The three directions along which a shape is built, where they are not its file's axes.
//!
//! Made things have flat faces at right angles, living things have a mirror plane, and both rest
//! on something. Each of these proposes frames, and the one with the most *merit* wins: the share of
//! the surface that is flat along it, with a bonus for mirror symmetry and for a tight bounding box.

use glam::{Mat3, Vec2, Vec3};
use shapeclip_mesh::symmetric_eigen;

use super::{
    mirror::Mirrors,
    surface::{Surface, extent},
};
use crate::method::params::PoseParams;

/// The frame's directions as columns; `None` if the file's own axes will do.
pub(super) fn tilted_frame(surface: &Surface, params: &PoseParams) -> Option<Mat3> {
    let [points, normals] = [&surface.points, &surface.normals]
        .map(|all| Vec::from_iter(all.iter().copied().step_by(params.frame_stride)));
    if points.is_empty() || flat_share(&normals, Mat3::IDENTITY, params) >= params.aligned_share {
        return None;
    }
    let mirrors = Mirrors::of(&surface.points, params.fine_grid);
    let merit = |frame: Mat3| {
        let (low, high) = extent(points.iter().copied(), frame);
        // The box is padded, so that that of a flat sheet has a volume.
        let volume = (high - low + params.box_padding).element_product();
        let mirror = [0, 1, 2].map(|i| mirrors.across(frame.col(i), params.mirror_stride));
        flat_share(&normals, frame, params)
            + params.mirror_weight * Vec3::from(mirror).max_element()
            - params.tight_box_weight * volume.ln()
    };
    let mut directions = flat_directions(&normals, params);
    directions.extend(principal_axes(surface.spread));
    let frames = directions.iter().flat_map(|&first| {
        let others = directions
            .iter()
            .filter(|other| other.dot(first).abs() < params.crossing_cosine);
        let seconds =
            others
                .copied()
                .chain(resting_directions(&points, first, params.resting_edges));
        Vec::from_iter(seconds.map(|second| {
            let third = first.cross(second).normalize();
            Mat3::from_cols(first, third.cross(first), third)
        }))
    });
    let (best, frame) = frames
        .map(|frame| (merit(frame), frame))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best - merit(Mat3::IDENTITY) >= params.min_frame_gain).then_some(frame)
}

fn flat_share(normals: &[Vec3], frame: Mat3, params: &PoseParams) -> f32 {
    let in_frame = frame.transpose();
    let is_flat = |&&normal: &&Vec3| (in_frame * normal).abs().max_element() > params.flat_cosine;
    normals.iter().filter(is_flat).count() as f32 / normals.len() as f32
}

/// The directions that the most surface faces, the commonest first.
fn flat_directions(normals: &[Vec3], params: &PoseParams) -> Vec<Vec3> {
    let sum_around = |seed: Vec3| -> Vec3 {
        let near = normals
            .iter()
            .filter(|normal| normal.dot(seed).abs() > params.flat_cosine);
        near.map(|&normal| normal * normal.dot(seed).signum()).sum()
    };
    let seeds = normals
        .iter()
        .step_by(normals.len().div_ceil(params.flat_seeds));
    let mut sums = Vec::from_iter(seeds.map(|&seed| sum_around(seed)));
    sums.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let mut directions: Vec<Vec3> = Vec::new();
    for direction in sums.into_iter().filter_map(Vec3::try_normalize) {
        let is_new = directions
            .iter()
            .all(|known| known.dot(direction).abs() < params.distinct_cosine);
        if is_new && directions.len() < params.flat_directions {
            directions.push(direction);
        }
    }
    directions
}

/// The normal of a mirror plane, and the axis of anything round, is always one of these.
fn principal_axes(spread: Mat3) -> [Vec3; 3] {
    let [thinnest, _, longest] = symmetric_eigen(spread.as_dmat3()).1;
    [longest, thinnest, longest.cross(thinnest)].map(|axis| axis.as_vec3())
}

/// Seen along `axis`, the shape can rest on each edge of its outline that lies under its centre, as
/// an animal does on the line through its feet. These are the normals of the longest such edges.
fn resting_directions(points: &[Vec3], axis: Vec3, count: usize) -> Vec<Vec3> {
    let (u, v) = axis.any_orthonormal_pair();
    let flat = points
        .iter()
        .map(|point| Vec2::new(point.dot(u), point.dot(v)));
    let outline = convex_outline(flat.collect());
    let ends = outline.iter().zip(outline.iter().cycle().skip(1));
    let stable = ends.filter(|&(&a, &b)| a.dot(b - a) < 0.0 && b.dot(b - a) > 0.0);
    let mut edges = Vec::from_iter(stable.map(|(a, b)| b - a));
    edges.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let normals = edges.iter().filter_map(|edge| edge.perp().try_normalize());
    let in_space = normals.map(|normal| u * normal.x + v * normal.y);
    in_space.take(count).collect()
}

/// The convex hull, counter-clockwise, by Andrew's monotone chain.
fn convex_outline(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let chain = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in points {
            while let [.., a, b] = chain[..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat()
}
