//! Finds the large flat stretches of a scene, whatever they are made of: two triangles, a grid, tiles
//! or a thin box.

use glam::{DMat3, DVec3};

use super::samples::{Sample, Samples, are_parallel};
use super::submesh::Submesh;
use crate::measure::{Aabb, area_vector};

/// A plane counts from this share of the scene's area.
const LEAST_SHARE: f64 = 0.03;
/// Scenery is larger than the object, so its planes together have at least this share.
const LEAST_SHARE_OF_ALL: f64 = 0.15;
/// Parallel planes are the two sides of one slab up to this share of the scene's diagonal apart.
const MOST_THICKNESS: f64 = 0.04;
const MOST_FLATS: usize = 12;

pub(super) struct Flat<'a> {
    pub triangles: Submesh<'a>,
    pub normal: DVec3,
    pub extent: Aabb,
}

/// The space between two parallel planes.
struct Slab {
    origin: DVec3,
    normal: DVec3,
    heights: std::ops::RangeInclusive<f64>,
}

/// The flats, largest first, and the triangles that lie in none. `None` if there is little that is flat.
pub(super) fn split<'a>(
    scene: &Submesh<'a>,
    sampled: &Samples,
) -> Option<(Vec<Flat<'a>>, Submesh<'a>)> {
    let slabs = slabs(scene, sampled)?;
    let mut members = vec![Vec::new(); slabs.len() + 1];
    for (index, corners) in scene.indices().zip(scene.triangles()) {
        let holds_all = |slab: &Slab| {
            let height = |point: &DVec3| (point - slab.origin).dot(slab.normal);
            corners.iter().all(|c| slab.heights.contains(&height(c)))
        };
        members[slabs.iter().position(holds_all).unwrap_or(slabs.len())].push(index);
    }
    let rest = scene.with(members.pop()?);
    let mut flats = Vec::new();
    for (slab, members) in slabs.iter().zip(members).filter(|(_, m)| !m.is_empty()) {
        let triangles = scene.with(members);
        flats.push(Flat {
            extent: triangles.extent(),
            normal: slab.normal,
            triangles,
        });
    }
    flats.sort_by(|a, b| b.extent.diagonal().total_cmp(&a.extent.diagonal()));
    Some((flats, rest))
}

fn slabs(scene: &Submesh, sampled: &Samples) -> Option<Vec<Slab>> {
    let size = sampled.extent.diagonal();
    let mut free: Vec<(f64, &Sample)> = (sampled.samples.iter())
        .map(|sample| (sampled.share_in_plane_of(sample), sample))
        .filter(|&(share, _)| share >= LEAST_SHARE)
        .collect();
    if (free.len() as f64) < LEAST_SHARE_OF_ALL * sampled.samples.len() as f64 {
        return None;
    }
    free.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut slabs = Vec::new();
    while let Some((most, first)) = free.pop().filter(|_| slabs.len() < MOST_FLATS) {
        let belongs = |&mut (share, sample): &mut (f64, &Sample)| {
            share >= most / 2.0
                && are_parallel(first.normal, sample.normal)
                && first.height_of(sample.point).abs() < MOST_THICKNESS * size
        };
        let samples = free.extract_if(.., belongs).map(|(_, sample)| sample);
        let faces = scene.with(samples.chain([first]).map(|sample| sample.triangle));
        slabs.push(Slab::around(&faces, first, size));
    }
    Some(slabs)
}

impl Slab {
    fn around(faces: &Submesh, first: &Sample, scene_size: f64) -> Self {
        let aligned = |across: DVec3| across * across.dot(first.normal).signum();
        let sum: DVec3 = faces.triangles().map(area_vector).map(aligned).sum();
        let (origin, normal) = (first.point, sum.normalize_or(first.normal));
        let (mut low, mut high, mut roughness) = (0.0_f64, 0.0_f64, 0.0_f64);
        for corners in faces.triangles() {
            let heights = DVec3::from(corners.map(|corner| (corner - origin).dot(normal)));
            low = low.min(heights.min_element());
            high = high.max(heights.max_element());
            roughness = roughness.max(heights.max_element() - heights.min_element());
        }
        // The triangles that were not sampled are rounded as coarsely as these.
        let slack = 1e-6 * scene_size + 3.0 * roughness + 0.02 * (high - low);
        Self {
            origin,
            normal,
            heights: low - slack..=high + slack,
        }
    }
}

impl Flat<'_> {
    /// A frame whose Z is the normal, and whose X and Y are the sides of the smallest rectangle around.
    pub fn frame_from_file(&self) -> DMat3 {
        let (x, y) = self.normal.any_orthonormal_pair();
        let level = DMat3::from_cols(x, y, self.normal).transpose();
        let some = self.triangles.thinned(256);
        let turned = (0..45).map(|step| {
            let frame = DMat3::from_rotation_z(f64::from(step * 2).to_radians()) * level;
            (some.extent_in(frame).sides().truncate(), frame)
        });
        let smallest =
            turned.min_by(|a, b| a.0.element_product().total_cmp(&b.0.element_product()));
        smallest.map_or(level, |(_, frame)| frame)
    }
}
