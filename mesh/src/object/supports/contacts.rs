//! Where supports end on what they carry.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, UVec2};

use super::bed::Bed;
use crate::measure::{Aabb, area_vector};
use crate::object::submesh::Submesh;

/// Supports end at this many different heights at least.
const LEAST_LEVELS: usize = 5;
/// The same for those that fill a field on a raft.
const LEAST_LEVELS_ON_RAFT: usize = 3;
/// The bed is cut into this many cells a side.
const CELLS: u32 = 32;
/// Of a finer object, only about this many triangles are looked at.
const MOST_TRIANGLES: usize = 100_000;

struct Contact {
    point: DVec3,
    /// Which of the carried pieces it touches.
    piece: usize,
}

pub(super) fn are_scattered(supports: &[&Submesh], carried: &[&Submesh], bed: &Bed) -> bool {
    let (contacts, tops) = contacts(supports, carried, bed);
    let level = 0.02 * bed.height;
    let mut heights: Vec<f64> = contacts.iter().map(|contact| contact.point.z).collect();
    heights.sort_by(f64::total_cmp);
    heights.dedup_by(|next, last| *next - *last < level);

    // In a wood or a bunch of flowers, each stem carries a piece of its own.
    let mut by_piece = BTreeMap::new();
    for contact in &contacts {
        let extent = by_piece.entry(contact.piece).or_insert(Aabb::EMPTY);
        *extent = extent.and(Aabb::of([contact.point]));
    }
    let is_shared = |contact: &&Contact| by_piece[&contact.piece].sides().z > level;
    heights.len() >= LEAST_LEVELS_ON_RAFT
        && heights[heights.len() - 1] - heights[0] > 0.12 * bed.height
        && contacts.len() * 4 >= tops
        && contacts.iter().filter(is_shared).count() * 2 > contacts.len()
        && match Plan::of(&contacts) {
            Plan::Rows => false,
            Plan::Field if bed.has_raft => true,
            Plan::Ring | Plan::Field => heights.len() >= LEAST_LEVELS,
        }
}

/// The highest point of the supports in each cell, where it is near the object; and how many cells
/// have such a point, near or not.
fn contacts(supports: &[&Submesh], carried: &[&Submesh], bed: &Bed) -> (Vec<Contact>, usize) {
    let points = supports.iter().flat_map(|support| support.points());
    let points = points.map(|point| bed.bed_from_file * point);
    let plan = Aabb::of(points.clone());
    let cell_of = |point: DVec3| {
        let place = (point - plan.min).truncate() / plan.sides().truncate() * f64::from(CELLS);
        place.as_uvec2().min(UVec2::splat(CELLS - 1))
    };
    let mut tops: Vec<Option<DVec3>> = vec![None; (CELLS * CELLS) as usize];
    for point in points.filter(|point| point.z > bed.raft_top + 0.03 * bed.height) {
        let cell = cell_of(point);
        let top = tops[(cell.y * CELLS + cell.x) as usize].get_or_insert(point);
        if point.z > top.z {
            *top = point;
        }
    }
    let count = tops.iter().flatten().count();

    let (mut contacts, reach) = (Vec::new(), 0.025 * bed.size);
    let triangles: usize = carried.iter().map(|piece| piece.len()).sum();
    for (piece, submesh) in carried.iter().enumerate() {
        let some = submesh.thinned((submesh.len() * MOST_TRIANGLES).div_ceil(triangles));
        for corners in some.indices().map(|index| bed.corners(submesh, index)) {
            let around = Aabb::of(corners).grown(reach);
            let normal = area_vector(corners).normalize_or_zero();
            let is_near = |top: &mut DVec3| {
                around.holds(Aabb::of([*top])) && (*top - corners[0]).dot(normal).abs() < reach
            };
            let (first, last) = (cell_of(around.min), cell_of(around.max));
            for row in (first.y..=last.y).map(|y| y * CELLS) {
                let cells = &mut tops[(row + first.x) as usize..=(row + last.x) as usize];
                let touching = cells.iter_mut().filter_map(|top| top.take_if(is_near));
                contacts.extend(touching.map(|point| Contact { point, piece }));
            }
        }
    }
    (contacts, count)
}

/// How the contacts lie, seen from above.
enum Plan {
    /// One row, as a harp's strings, or two long ones, as the posts of a bridge or a slide.
    Rows,
    /// Few of them are in the middle.
    Ring,
    Field,
}

impl Plan {
    fn of(contacts: &[Contact]) -> Self {
        let across = |direction: DVec2| -> Vec<f64> {
            let places = contacts.iter().map(|c| c.point.truncate().dot(direction));
            let mut places: Vec<f64> = places.collect();
            places.sort_by(f64::total_cmp);
            places
        };
        let width = |places: &[f64]| places[places.len() - 1] - places[0];
        let directions = (0..36).map(|step| DVec2::from_angle(f64::from(step * 5).to_radians()));
        let mut views: Vec<Vec<f64>> = directions.map(across).collect();
        views.sort_by(|a, b| width(a).total_cmp(&width(b)));
        let (narrowest, length) = (&views[0], width(&views[views.len() - 1]));
        let is_between = |place: &&f64| {
            let share = (**place - narrowest[0]) / width(narrowest);
            (0.33..0.67).contains(&share)
        };
        let has_middle = narrowest.iter().filter(is_between).count() * 10 >= contacts.len();
        match (has_middle, width(narrowest) / length) {
            (true, 0.1..) => Self::Field,
            (false, 0.35..) => Self::Ring,
            _ => Self::Rows,
        }
    }
}
