//! Finds what stands around the object, from geometry alone.

use super::backdrop::Backdrop;
use super::components::Components;
use super::dome::Dome;
use super::floor;
use super::samples::{Sample, Samples};
use super::selection::Removal;
use super::submesh::Submesh;
use crate::measure::triangle_area;

/// A backdrop may stand in a dome.
const MOST_SHELLS: usize = 2;

pub(super) fn find<'a>(scene: &Submesh<'a>, sampled: &Samples) -> Vec<Removal<'a>> {
    find_within(scene, sampled, MOST_SHELLS)
}

fn find_within<'a>(scene: &Submesh<'a>, sampled: &Samples, shells_left: usize) -> Vec<Removal<'a>> {
    let with_shell = |shell: Submesh<'a>| {
        let outline = Samples::of(&shell)?;
        let (dome, backdrop) = (Dome::of(&outline), Backdrop::of(&outline));
        if (dome.is_none() && backdrop.is_none()) || !is_bare(&shell, &outline) {
            return None;
        }
        // The shell is measured against the object, so the floor inside it must go first.
        let inside = scene.without(&shell);
        let mut others = find_within(&inside, &Samples::of(&inside)?, shells_left - 1);
        let object = inside.without_all(others.iter().map(|other| &other.triangles));
        let as_dome = dome.and_then(|dome| dome.around(&object, &shell));
        others.push(as_dome.or_else(|| backdrop?.behind(&object, &shell))?);
        Some(others)
    };
    let shells = match shells_left {
        0 => Vec::new(),
        _ => outer_pieces(scene, sampled),
    };
    let found = shells.into_iter().find_map(with_shell);
    found.unwrap_or_else(|| floor::find(scene, sampled))
}

/// The pieces that make up much of the scene's convex hull: at most three.
fn outer_pieces<'a>(scene: &Submesh<'a>, sampled: &Samples) -> Vec<Submesh<'a>> {
    let least = sampled.samples.len() * 3 / 10;
    let samples = sampled.samples.iter();
    let outermost: Vec<_> = samples.filter(|s| sampled.is_outermost(s)).collect();
    if outermost.len() < least || is_like_a_scan(scene, sampled) {
        return Vec::new();
    }
    let pieces = Components::of(scene);
    if pieces.count == 1 {
        return Vec::new();
    }
    let mut numbers: Vec<_> = (outermost.iter())
        .map(|sample| pieces.number_of(sample.triangle))
        .collect();
    numbers.sort_unstable();
    let large = numbers.chunk_by(|a, b| a == b).filter(|n| n.len() >= least);
    large.map(|numbers| pieces.piece(numbers[0])).collect()
}

/// Whether the scene is closed, faces outwards and has evenly sized triangles, as a scan does. It then
/// cannot be a coarse shell around a finer object, so the costly search for components is skipped.
fn is_like_a_scan(scene: &Submesh, sampled: &Samples) -> bool {
    let (middle, mean_area) = (sampled.middle(), sampled.area / scene.len() as f64);
    let area = |sample: &Sample| triangle_area(scene.welded.corners(sample.triangle));
    sampled.share(|sample| sample.height_of(middle) < 0.0) > 0.7
        && sampled.share(|sample| area(sample) < 2.0 * mean_area) > 0.7
        && sampled.openness() < 0.3
}

/// False if some of the object is joined to the shell, and would go with it.
fn is_bare(shell: &Submesh, outline: &Samples) -> bool {
    let (middle, slack) = (outline.middle(), 0.025 * outline.extent.diagonal());
    let outermost = outline.samples.iter().filter(|s| outline.is_outermost(s));
    let walls: Vec<_> = outermost.map(|sample| sample.facing(middle)).collect();
    let is_on_a_wall = |point| walls.iter().any(|wall| wall.height_of(point) < slack);
    shell.thinned(4096).points().all(is_on_a_wall)
}
