//! Slivers from the object to a far point, which a vertex with a wrong position leaves behind.

use glam::DVec3;

use super::selection::Removal;
use super::submesh::Submesh;
use crate::measure::{Aabb, area_vector, median};

/// More triangles than this that reach far out are no accident.
const MOST_FAR_TRIANGLES: usize = 96;
/// How many times as long as the object's diagonal a spike must be. A sword's blade is less.
const LEAST_LENGTH: f64 = 8.0;
/// The same for one that is too thin to be seen.
const LEAST_LENGTH_OF_HAIR: f64 = 2.0;
/// The same for a straight cone, which may be an antenna or a pin.
const LEAST_LENGTH_OF_CONE: f64 = 50.0;
/// A hair is this many times as long as it is wide.
const HAIR: f64 = 400.0;

pub(super) fn find<'a>(scene: &Submesh<'a>) -> Option<Removal<'a>> {
    let some: Vec<DVec3> = scene.thinned(101).points().collect();
    let middle = median(&some);
    let distance = |point: DVec3| (point - middle).abs().max_element();
    let reach_of = |[a, b, c]: [DVec3; 3]| distance(a).max(distance(b)).max(distance(c));

    // The object ends where the few farthest triangles leave a wide gap.
    let most = MOST_FAR_TRIANGLES.min(scene.len() / 6);
    let mut reaches: Vec<f32> = Vec::with_capacity(scene.len());
    let unit = some.iter().map(|&p| distance(p)).fold(0.0, f64::max);
    reaches.extend(scene.triangles().map(|t| (reach_of(t) / unit) as f32));
    reaches.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    reaches.truncate(most + 1);
    reaches.sort_by(f32::total_cmp);
    let gaps = reaches.windows(2).filter(|pair| pair[1] > 3.0 * pair[0]);
    gaps.take(3).find_map(|pair| {
        let reach = 1.5 * f64::from(pair[0]) * unit;
        let far = scene.filter(|index| reach_of(scene.welded.corners(index)) > reach);
        let size = scene.without(&far).extent().diagonal();
        let is_far = |point: DVec3| distance(point) > reach;
        let spikes = (far.len() <= most).then(|| spikes(&far, is_far))?;
        let slivers = spikes.iter().filter(|spike| is_sliver(spike, is_far, size));
        let slivers = scene.with(slivers.flat_map(Submesh::indices));
        let what = "stretched to a far point, which would make the object small";
        (slivers.len() > 0).then(|| Removal::new(slivers, what))
    })
}

/// Groups the triangles that share a far corner.
fn spikes<'a>(far: &Submesh<'a>, is_far: impl Fn(DVec3) -> bool) -> Vec<Submesh<'a>> {
    let mut spikes: Vec<Submesh> = Vec::new();
    for (index, corners) in far.indices().zip(far.triangles()) {
        let meets = |spike: &mut Submesh| spike.points().any(|p| is_far(p) && corners.contains(&p));
        let met = spikes.extract_if(.., meets);
        let spike = met.fold(far.with([index]), |all, spike| all.and(&spike));
        spikes.push(spike);
    }
    spikes
}

fn is_sliver(spike: &Submesh, is_far: impl Fn(DVec3) -> bool, object_size: f64) -> bool {
    let (tips, roots): (Vec<_>, Vec<_>) = spike.points().partition(|&point| is_far(point));
    if spike.triangles().any(|t| t.into_iter().all(&is_far)) {
        return false;
    }
    let (tip, root) = (tips[0], Aabb::of(roots.iter().copied()));
    let length = tip.distance(root.center());
    let width = |corners| 2.0 * area_vector(corners).length() / length;
    let is_hair = spike.len() <= 2 && spike.triangles().all(|t| width(t) * HAIR < length);
    let lengths = Aabb::of(roots.iter().map(|p| DVec3::splat(p.distance(tip))));
    let is_cone = spike.len() >= 3 && lengths.sides().x < 0.05 * root.diagonal();
    let least_length = match (is_hair, is_cone) {
        (true, _) => LEAST_LENGTH_OF_HAIR,
        (_, true) => LEAST_LENGTH_OF_CONE,
        _ => LEAST_LENGTH,
    };
    (is_hair || tips.iter().all(|&other| other == tip)) && length >= least_length * object_size
}
