//! Tells floors and walls from the flat parts of an object, such as a table's top or a door.

use glam::{DMat3, DVec3};

use super::components::Components;
use super::flats::{self, Flat};
use super::samples::Samples;
use super::selection::Removal;
use super::submesh::Submesh;
use crate::measure::{Aabb, area_vector};

/// How many times as wide as the object's diagonal a floor without thickness must be.
const LEAST_WIDTH_OF_SHEET: f64 = 1.5;
/// The same for a thin box, which may be the object's own stand.
const LEAST_WIDTH_OF_SLAB: f64 = 2.3;
/// The same for a thin disc, which may be a lid with its knob.
const LEAST_WIDTH_OF_DISC: f64 = 7.0;
/// How many times wider still it must be if it lies above the object, as a table's top does.
const WIDER_ON_TOP: f64 = 1.35;

pub(super) fn find<'a>(scene: &Submesh<'a>, sampled: &Samples) -> Vec<Removal<'a>> {
    let Some((mut flats, mut object)) = flats::split(scene, sampled) else {
        return Vec::new();
    };
    // Each flat that turns out to be part of the object makes that larger, so all are judged anew.
    let mut extent = object.extent();
    while let Some(smallest) = flats.last() {
        let mut of_object = flats.len() - 1;
        if object.len() > 0 && smallest.extent.diagonal() > extent.diagonal() {
            let placed: Vec<_> = flats
                .iter()
                .map(|flat| Placement::of(flat, &object))
                .collect();
            match part_of_object(&placed) {
                Some(index) => of_object = index,
                None => return scenery(scene, &flats, &placed, &object),
            }
        }
        let flat = flats.remove(of_object);
        (object, extent) = (object.and(&flat.triangles), extent.and(flat.extent));
    }
    Vec::new()
}

/// How a flat lies to the object. Lengths are in diagonals of the object.
struct Placement {
    /// From the flat towards the object.
    normal: DVec3,
    narrow: f64,
    long: f64,
    thickness: f64,
    /// How much of the rectangle around it the flat fills.
    fill: f64,
    /// From the flat to the object's nearest and farthest point.
    gap: f64,
    height: f64,
    /// The object lies over the flat, and over its middle.
    is_covered: bool,
    is_centred: bool,
    object_triangles: usize,
    frame_from_file: DMat3,
    object_in_frame: Aabb,
}

impl Placement {
    fn of(flat: &Flat, object: &Submesh) -> Self {
        let frame_from_file = flat.frame_from_file();
        let [inner, outer] = [object, &flat.triangles].map(|p| p.extent_in(frame_from_file));
        let (size, sides) = (inner.diagonal(), outer.sides());
        let (normal, gap) = match inner.center().z > outer.center().z {
            true => (flat.normal, inner.min.z - outer.max.z),
            false => (-flat.normal, outer.min.z - inner.max.z),
        };
        let (mut front, mut back) = (0.0, 0.0);
        for corners in flat.triangles.triangles() {
            let area = area_vector(corners).dot(normal);
            *(if area > 0.0 { &mut front } else { &mut back }) += area.abs();
        }
        // A sheet may be wound any way, and a slab has two sides.
        let layers = if sides.z > 1e-4 * sides.x { 2.0 } else { 1.0 };
        let covered = f64::max(front, back).max((front + back) / layers);
        let off_center = (inner.center() - outer.center()).abs();
        let overhang = off_center + (inner.sides() - sides) / 2.0;
        Self {
            normal,
            narrow: sides.truncate().min_element() / size,
            long: sides.truncate().max_element() / size,
            thickness: sides.z / size,
            fill: covered / (sides.x * sides.y),
            gap: gap / size,
            height: (gap + inner.sides().z) / size,
            is_covered: overhang.truncate().max_element() < 0.15 * size,
            is_centred: (off_center / sides).truncate().max_element() < 0.25,
            object_triangles: object.len(),
            frame_from_file,
            object_in_frame: inner,
        }
    }

    fn touches(&self) -> bool {
        self.gap < 0.05
    }

    /// The conditions that every floor and wall meets.
    fn may_be_scenery(&self) -> bool {
        self.long >= LEAST_WIDTH_OF_SHEET
            && self.narrow >= 0.5
            && self.thickness <= 0.05 * self.long
            && self.fill >= 0.7
            && self.is_covered
            && self.height > 0.015
            && self.gap + self.thickness > -0.15 * self.height
    }

    /// Whether this is scenery on its own evidence. An object that stands `by_a_wall` is off the middle
    /// for that reason.
    fn is_scenery(&self, by_a_wall: bool) -> bool {
        let is_sheet = self.thickness <= 0.004 * self.narrow;
        let mut least_width = match (is_sheet, self.fill > 0.87) {
            (true, _) => LEAST_WIDTH_OF_SHEET,
            (false, true) => LEAST_WIDTH_OF_SLAB,
            (false, false) => LEAST_WIDTH_OF_DISC,
        };
        if self.touches() && self.normal.y.min(self.normal.z) < -0.99 {
            least_width *= WIDER_ON_TOP;
        }
        // A door is long, and its handle small and near the edge.
        let is_squarish = self.long <= 1.8 * self.narrow;
        let is_placed = self.is_centred || by_a_wall || self.gap > 0.1;
        let is_shaped = is_squarish || (self.long <= 4.0 * self.narrow && self.long <= 10.0);
        self.narrow >= least_width
            && match is_sheet {
                true => is_squarish || (is_placed && is_shaped),
                false => {
                    is_placed
                        && is_shaped
                        && self.thickness <= self.height.min(0.04 * self.narrow)
                        && self.object_triangles > 24
                }
            }
    }

    /// Whether `wall` rises from this floor, and is on its scale.
    fn has_wall(&self, wall: &Self) -> bool {
        self.normal.dot(wall.normal).abs() < 0.3 && wall.long >= 0.4 * self.narrow
    }
}

/// The smallest flat that is no scenery. They come largest first.
fn part_of_object(placed: &[Placement]) -> Option<usize> {
    let is_sure = |own: &Placement| {
        let is_near_wall = |wall: &Placement| own.has_wall(wall) && wall.gap < 1.0;
        own.is_scenery(placed.iter().any(is_near_wall))
    };
    // Walls that face each other make a room or a box, which is a thing of its own.
    let is_faced = |own: &Placement| placed.iter().any(|p| p.normal.dot(own.normal) < -0.5);
    let is_wall = |own: &Placement| {
        (placed.iter()).any(|floor| floor.touches() && floor.has_wall(own) && is_sure(floor))
    };
    (placed.iter().rposition(|own| !own.may_be_scenery()))
        .or_else(|| placed.iter().rposition(is_faced))
        .or_else(|| placed.iter().rposition(|p| !is_sure(p) && !is_wall(p)))
}

fn scenery<'a>(
    scene: &Submesh<'a>,
    flats: &[Flat<'a>],
    placed: &[Placement],
    object: &Submesh<'a>,
) -> Vec<Removal<'a>> {
    let touched: Vec<_> = placed.iter().filter(|own| own.touches()).collect();
    let floor_normal = match touched[..] {
        [only] => Some(only.normal),
        _ => None,
    };
    let soles = Soles::of(scene, object, &placed[0]);
    let other = |flat: &Flat<'a>| Removal {
        floor_normal,
        ..Removal::new(
            flat.triangles.filter(|index| !soles.holds(index)),
            "of a floor or wall, which would make the object small or hide it",
        )
    };
    flats.iter().map(other).collect()
}

/// The object's own faces that lie in the floor's plane.
struct Soles<'p, 'a> {
    scene: &'p Submesh<'a>,
    pieces: Components<'p, 'a>,
    /// By piece: it has some of the object, and does not reach out as a floor does.
    is_own_piece: Vec<bool>,
    is_own_joint: Vec<bool>,
}

impl<'p, 'a> Soles<'p, 'a> {
    fn of(scene: &'p Submesh<'a>, object: &Submesh, own: &Placement) -> Self {
        let pieces = Components::of(scene);
        let mut is_own_piece = vec![false; pieces.count];
        let mut is_own_joint = vec![false; scene.welded.surface.positions.len()];
        for index in object.indices() {
            is_own_piece[pieces.number_of(index)] = true;
            for joint in scene.welded.joints(index) {
                is_own_joint[joint] = true;
            }
        }
        let near = (own.object_in_frame).grown(0.2 * own.object_in_frame.diagonal());
        for (index, corners) in scene.indices().zip(scene.triangles()) {
            if !near.holds(Aabb::of(corners.map(|c| own.frame_from_file * c))) {
                is_own_piece[pieces.number_of(index)] = false;
            }
        }
        Self {
            scene,
            pieces,
            is_own_piece,
            is_own_joint,
        }
    }

    fn holds(&self, triangle: u32) -> bool {
        let joints = self.scene.welded.joints(triangle);
        self.is_own_piece[self.pieces.number_of(triangle)]
            || joints.iter().all(|&joint| self.is_own_joint[joint])
    }
}
