//! A studio's backdrop: one wide sheet that curves from the floor up into a wall.

use glam::{DMat3, DVec3};

use super::samples::{Sample, Samples};
use super::selection::Removal;
use super::submesh::Submesh;

/// How many times as wide as the object's diagonal it must be, along its bend and across it.
const LEAST_WIDTH: f64 = 1.5;

pub(super) struct Backdrop {
    /// Samples of the sheet, facing its hollow side.
    faces: Vec<Sample>,
    /// X runs along the bend, and Z points to the hollow side.
    frame_from_file: DMat3,
}

impl Backdrop {
    pub fn of(outline: &Samples) -> Option<Self> {
        let middle = outline.middle();
        let all: Vec<_> = outline.samples.iter().map(|s| s.facing(middle)).collect();
        // The edges of a thick sheet face other ways, so the axis is chosen as in RANSAC: pairs of
        // normals propose one, and the one that most normals are perpendicular to wins.
        let is_around = |face: &Sample, axis: DVec3| face.normal.dot(axis).abs() < 0.03;
        let pairs = (0..all.len()).map(|step| (all[step], all[(step * 37 + 11) % all.len()]));
        let axis = (pairs.map(|(a, b)| a.normal.cross(b.normal)))
            .filter(|axis| axis.length() > 0.5)
            .map(DVec3::normalize)
            .max_by_key(|&axis| all.iter().filter(|face| is_around(face, axis)).count())?;
        let is_face = |face: &&Sample| is_around(face, axis) && outline.is_outermost(face);
        let mut faces: Vec<Sample> = all.iter().filter(is_face).copied().collect();
        let hollow = faces.iter().map(|face| face.normal).sum::<DVec3>();
        // A plane gives 1, a right angle at least 0.71, and half a pipe 0.64.
        if !(0.62..0.95).contains(&(hollow.length() / all.len() as f64)) {
            return None;
        }
        let hollow = hollow.reject_from(axis).try_normalize()?;
        faces.retain(|face| face.normal.dot(hollow) > -0.1);
        (faces.len() * 10 >= all.len() * 9).then(|| Self {
            faces,
            frame_from_file: DMat3::from_cols(axis, hollow.cross(axis), hollow).transpose(),
        })
    }

    pub fn behind<'a>(&self, object: &Submesh, sheet: &Submesh<'a>) -> Option<Removal<'a>> {
        let [inner, outer] = [object, sheet].map(|submesh| submesh.extent_in(self.frame_from_file));
        let size = inner.diagonal().min(object.extent().diagonal());
        let some = object.thinned(1024);
        let gap = |face: &Sample| {
            let heights = some.points().map(|point| face.height_of(point));
            heights.fold(f64::INFINITY, f64::min)
        };
        let gaps: Vec<_> = self.faces.iter().map(|f| (gap(f), f.normal)).collect();
        let (least_gap, normal) = *gaps.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let off_center = (inner.center() - outer.center()).abs() / outer.sides();
        let is_behind = object.len() >= 12
            && outer.sides().truncate().min_element() >= LEAST_WIDTH * size
            && off_center.x < 0.3
            && off_center.y < 0.5
            && (-0.15..0.5).contains(&(least_gap / size));
        // The object may touch the wall as well as the floor.
        let touched = gaps.iter().filter(|(gap, _)| *gap < 0.05 * size);
        let normals: Vec<DVec3> = touched.map(|&(_, normal)| normal).collect();
        let stands = least_gap < 0.05 * size && normals.iter().all(|n| n.dot(normal) > 0.7);
        let most_common = normals.iter().copied().max_by_key(|&a| {
            let alike = normals.iter().filter(|&&b| a.dot(b) > 0.9999);
            alike.count()
        });
        is_behind.then(|| Removal {
            floor_normal: most_common.filter(|_| stands),
            ..Removal::new(
                sheet.clone(),
                "of a floor that rises into a backdrop, which would make the object small or hide it",
            )
        })
    }
}
