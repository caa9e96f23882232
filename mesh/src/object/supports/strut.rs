//! Which pieces of a print look like supports: thin ones that rise from the bed, and what grows on them.

use std::cell::OnceCell;

use glam::{DVec2, DVec3};

use super::bed::{Bed, FOOT_ZONE, LEAST_PILLARS, slants};
use crate::measure::{Aabb, area_vector};
use crate::object::submesh::Submesh;

/// The radius of a support, as a share of the print's diagonal.
const RADII: std::ops::Range<f64> = 0.0005..0.022;

/// The measures of a piece, in the bed's frame.
pub(super) struct Strut {
    extent: Aabb,
    /// The centre of the area.
    middle: DVec3,
    lowest: DVec3,
    highest: DVec3,
    area: f64,
    /// Twice the volume over the area: a rod's radius or a wall's thickness.
    radius: f64,
    /// It faces inwards, as the wall of a hole does.
    pub is_hole: bool,
    /// How far its normals rise on average: 0 for a pillar, and 0.5 for a ball.
    rise: f64,
    /// 0 if it or its foot is plumb, and 0.2 for a rod that leans by 30°.
    lean: f64,
    /// The area of its slanting faces that are too wide for a rod's.
    wide_slopes: f64,
}

impl Strut {
    pub fn of(piece: &Submesh, bed: &Bed) -> Self {
        let extent = piece.extent_in(bed.bed_from_file);
        let triangles = piece.indices().map(|index| bed.corners(piece, index));
        let (mut area, mut volume, mut rise, mut foot_area) = (0.0, 0.0, 0.0, 0.0);
        let (mut middle, mut lowest, mut highest) = (DVec3::ZERO, extent.max, extent.min);
        let (mut lean, mut foot_lean) = (DVec2::ZERO, DVec2::ZERO);
        for corners in triangles.clone() {
            let (across, center) = (area_vector(corners), corners.iter().sum::<DVec3>() / 3.0);
            area += across.length();
            middle += center * across.length();
            rise += across.z.abs();
            // Only the sides count, so a tube without its ends has its volume too.
            volume += (center - extent.center()).truncate().dot(across.truncate()) / 2.0;
            let its_lean = across.truncate() * across.normalize_or_zero().z;
            lean += its_lean;
            for corner in corners {
                lowest = if corner.z <= lowest.z { corner } else { lowest };
                if corner.z >= highest.z {
                    highest = corner;
                }
            }
            if corners.iter().any(|corner| corner.z <= bed.raft_top) {
                foot_lean += its_lean;
                foot_area += across.length();
            }
        }
        let radius = 2.0 * volume.abs() / area;
        let wide_slope = |corners: [DVec3; 3]| {
            let across = area_vector(corners);
            let width = 2.0 * across.length() / Aabb::of(corners).diagonal();
            (width > 2.5 * radius && slants(across.z / across.length())).then(|| across.length())
        };
        Self {
            extent,
            middle: middle / area,
            lowest,
            highest,
            area,
            radius,
            is_hole: volume < 0.0,
            rise: rise / area,
            lean: (lean.length() / area).min(foot_lean.length() / foot_area),
            wide_slopes: triangles.filter_map(wide_slope).sum(),
        }
    }

    /// A pad, a raft's rim or a very short support.
    pub fn is_stub(&self, bed: &Bed) -> bool {
        self.lowest.z <= bed.raft_top
            && self.extent.max.z < bed.bottom + FOOT_ZONE * bed.height
            && self.lean < 0.04
    }

    /// A pillar, a tree or a grid of walls.
    pub fn is_pillar(&self, bed: &Bed) -> bool {
        let may_be_on_a_foot = self.is_rod() && self.lowest.z < bed.bottom + FOOT_ZONE * bed.height;
        (self.lowest.z <= bed.raft_top || may_be_on_a_foot)
            && self.extent.max.z < bed.bottom + 0.99 * bed.height
            && RADII.contains(&(self.radius / bed.size))
            && self.rise < 0.42
            && self.lean < 0.04
            && self.wide_slopes < 0.05 * self.area
    }

    fn is_rod(&self) -> bool {
        self.area < 12.0 * self.extent.diagonal() * self.radius
    }

    /// A rod that narrows upwards. Only the object rests on its end.
    fn is_tip(&self) -> bool {
        self.middle.z - self.lowest.z < 0.45 * self.extent.sides().z
    }

    /// How far a point is from a stretch of a rod's axis, which runs from 0 at its lower end to 1.
    fn distance_to(&self, point: DVec3, from: f64, to: f64) -> f64 {
        let axis = 2.0 * (self.extent.center() - self.lowest);
        let along = (point - self.lowest).dot(axis) / axis.length_squared();
        point.distance(self.lowest + axis * along.clamp(from, to))
    }

    /// Whether `other` is no thicker than this rod and starts on it: a branch at its end, a tip or
    /// joint anywhere, or a brace that `ends_on_a_rod`.
    fn branches_into(&self, other: &Self, ends_on_a_rod: impl Fn() -> bool) -> bool {
        let is_joint = other.extent.diagonal() < 7.0 * self.radius;
        let reach = 2.0 * self.radius + other.radius;
        let end = if self.is_tip() { 0.7 } else { 1.0 };
        (is_joint || other.radius <= 1.2 * self.radius)
            && self.distance_to(other.lowest, 0.0, end) < reach
            && (other.is_tip()
                || self.highest.distance(other.lowest) < 1.5 * reach
                || ends_on_a_rod())
    }

    /// Whether this support ends on the rod `other`, and not just where that branches off.
    fn props_up(&self, other: &Self) -> bool {
        let from = if self.is_tip() { 0.0 } else { 0.3 };
        let reach = 2.0 * other.radius + self.radius;
        other.distance_to(self.highest, from, 1.0) < reach
            && (self.is_tip() || self.highest.distance(other.lowest) > 3.0 * reach)
    }
}

/// Whether each strut is a support. `None` if too few pillars are among them.
pub(super) fn supports_among(struts: &[Strut], bed: &Bed) -> Option<Vec<bool>> {
    let is_tall = |strut: &&Strut| {
        strut.is_pillar(bed) && !strut.is_stub(bed) && strut.extent.sides().z > 5.0 * strut.radius
    };
    let mut radii: Vec<f64> = struts.iter().filter(is_tall).map(|s| s.radius).collect();
    // On a raft, the supports may be one lattice.
    if radii.len() < if bed.has_raft { 1 } else { LEAST_PILLARS } {
        return None;
    }
    radii.sort_by(f64::total_cmp);
    let usual = radii[radii.len() / 2];
    let is_thin = |strut: &Strut| strut.radius <= 3.0 * usual;
    let is_founded = |strut: &Strut| strut.is_stub(bed) || (strut.is_pillar(bed) && is_thin(strut));
    let mut is_support: Vec<bool> = struts.iter().map(is_founded).collect();

    // Joints, braces, branches and tips start on a rod below them.
    let mut bearers: Vec<&Strut> = (struts.iter())
        .filter(|strut| is_founded(strut) && strut.is_rod())
        .collect();
    let mut others: Vec<usize> = (0..struts.len()).filter(|&i| !is_support[i]).collect();
    others.retain(|&index| is_thin(&struts[index]) && struts[index].is_rod());
    others.sort_by(|&a, &b| struts[a].lowest.z.total_cmp(&struts[b].lowest.z));
    for &index in &others {
        let strut = &struts[index];
        let is_rooted = strut.is_tip() && strut.lowest.z <= bed.raft_top;
        let meets_end = |rod: &&Strut| rod.distance_to(strut.highest, 0.0, 1.0) < 3.0 * rod.radius;
        let is_brace = OnceCell::new();
        let ends_on_a_rod = || *is_brace.get_or_init(|| bearers.iter().any(meets_end));
        let bears = |rod: &&Strut| rod.branches_into(strut, ends_on_a_rod);
        is_support[index] = is_rooted || bearers.iter().any(bears);
        if is_support[index] && !strut.is_tip() && strut.extent.diagonal() > 7.0 * usual {
            bearers.push(strut);
        }
    }

    // A thin leg may start by a pillar as a branch does, but then other supports end on it.
    let supports: Vec<usize> = (0..struts.len()).filter(|&i| is_support[i]).collect();
    for index in others.into_iter().filter(|&index| !struts[index].is_tip()) {
        let is_prop = |&other: &usize| other != index && struts[other].props_up(&struts[index]);
        is_support[index] = is_support[index] && !supports.iter().any(is_prop);
    }
    Some(is_support)
}
