//! Tells a glass case around the object from the glass of a bottle, a lamp or a window. Views are
//! opaque, so glass is either drawn solid or not at all.

use glam::{DMat3, DVec3};
use shapeclip_formats::scene::Role;

use super::components::Components;
use super::marked::{RoleRanges, with_role};
use super::samples::{Sample, Samples, are_parallel};
use super::selection::Removal;
use super::submesh::Submesh;
use crate::measure::Aabb;

/// With its base and frame, a case is at most this many times as large as its glass.
const MOST_WITH_BASE: f64 = 1.25;

pub(super) fn find_case<'a>(scene: &Submesh<'a>, roles: &RoleRanges) -> Option<Removal<'a>> {
    let glass = with_role(scene, roles, |role| role == Role::Glass);
    if glass.len() == 0 || glass.len() == scene.len() {
        return None;
    }
    // The object's own glass lies well inside the case's.
    let all_glass = glass.extent();
    let interior = all_glass.grown(-0.02 * all_glass.diagonal());
    let pieces = Components::of(&glass).each()?;
    let panes = pieces.iter().filter(|pane| !interior.holds(pane.extent()));
    let case = scene.with(panes.flat_map(Submesh::indices));

    let uncased = scene.without(&case);
    let (outline, rest) = (Samples::of(&case)?, Samples::of(&uncased)?);
    let whole = outline.extent.and(rest.extent);
    let most_sides = MOST_WITH_BASE * outline.extent.sides();
    let is_case = whole.sides().cmple(most_sides).all()
        && outline.outermost_share() > 0.9
        && is_closed_above(&case, outline.extent.center())
        && holds_an_object(&outline, &rest, &Components::of(&uncased));
    is_case.then(|| Removal::new(case, "of a glass case, which would hide the object"))
}

/// A case may lack its bottom, whether Y or Z is up. A drinking glass or a vase lacks its top.
fn is_closed_above(case: &Submesh, center: DVec3) -> bool {
    let is_hit = |direction: DVec3| {
        case.triangles().any(|corners| {
            let [a, b, c] = corners.map(|corner| corner - center);
            let weights = DMat3::from_cols(a, b, c)
                .try_inverse()
                .map(|m| m * direction);
            weights.is_some_and(|weights| weights.min_element() >= -1e-6 * weights.max_element())
        })
    };
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::Z];
    sides.into_iter().all(is_hit) && (is_hit(DVec3::NEG_Y) || is_hit(DVec3::NEG_Z))
}

/// False for a drink, a label or a bulb, which identify the thing less well than its glass does.
fn holds_an_object(outline: &Samples, rest: &Samples, pieces: &Components) -> bool {
    let middle = outline.middle();
    let outermost = outline.samples.iter().filter(|s| outline.is_outermost(s));
    let walls: Vec<Sample> = outermost.map(|sample| sample.facing(middle)).collect();
    let slack = 0.002 * outline.extent.diagonal();
    let is_inside = |sample: &Sample| {
        outline.extent.holds(Aabb::of([sample.point]))
            && walls.iter().all(|w| w.height_of(sample.point) > -slack)
    };
    let (mut samples, outside): (Vec<Sample>, Vec<_>) =
        rest.samples.iter().partition(|s| is_inside(s));
    // Round glass is more often a bulb, a shade or a jar, so its socket or lid does not count.
    let is_boxy = outline.is_boxy();
    if !is_boxy {
        let piece = |sample: &Sample| pieces.number_of(sample.triangle);
        samples.retain(|inner| outside.iter().all(|outer| piece(outer) != piece(inner)));
    }
    let share_inside = samples.len() as f64 / rest.samples.len() as f64;
    if share_inside < 0.1 {
        return false;
    }
    let contents = Samples {
        extent: Aabb::of(samples.iter().map(|sample| sample.point)),
        area: rest.area * share_inside,
        samples,
    };
    let is_lump = contents.outermost_share() > 0.75;
    if is_boxy {
        let near = 0.12 * outline.extent.sides().min_element();
        let lines_the_glass = |sample: &Sample| {
            let lines = |wall: &Sample| are_parallel(wall.normal, sample.normal);
            (walls.iter()).any(|wall| lines(wall) && wall.height_of(sample.point) < near)
        };
        return !(is_lump && contents.share(lines_the_glass) > 0.6);
    }
    let [inner, outer] = [&contents, outline].map(|sampled| sampled.extent.sides().max_element());
    !is_lump && contents.area > 0.08 * outline.area && inner > 0.55 * outer
}
