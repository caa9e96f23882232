//! Finds what stands around the object, from geometry alone.

use super::backdrop::Backdrop;
use super::dome::Dome;
use super::floor;
use super::patch::Patch;
use super::pieces::Pieces;
use super::selection::Other;
use super::survey::{Sample, Survey};
use crate::measure::triangle_area;

/// A backdrop may stand in a dome.
const MOST_SHELLS: usize = 2;

pub(super) fn find<'a>(scene: &Patch<'a>, survey: &Survey) -> Vec<Other<'a>> {
    find_within(scene, survey, MOST_SHELLS)
}

fn find_within<'a>(scene: &Patch<'a>, survey: &Survey, shells_left: usize) -> Vec<Other<'a>> {
    let with_shell = |shell: Patch<'a>| {
        let outline = Survey::of(&shell)?;
        let (dome, backdrop) = (Dome::of(&outline), Backdrop::of(&outline));
        if (dome.is_none() && backdrop.is_none()) || !is_bare(&shell, &outline) {
            return None;
        }
        // The shell is measured against the object, so the floor inside it must go first.
        let inside = scene.without(&shell);
        let mut others = find_within(&inside, &Survey::of(&inside)?, shells_left - 1);
        let object = inside.without_all(others.iter().map(|other| &other.triangles));
        let as_dome = dome.and_then(|dome| dome.around(&object, &shell));
        others.push(as_dome.or_else(|| backdrop?.behind(&object, &shell))?);
        Some(others)
    };
    let shells = match shells_left {
        0 => Vec::new(),
        _ => outer_pieces(scene, survey),
    };
    let found = shells.into_iter().find_map(with_shell);
    found.unwrap_or_else(|| floor::find(scene, survey))
}

/// The pieces that make up much of the scene's convex hull: at most three.
fn outer_pieces<'a>(scene: &Patch<'a>, survey: &Survey) -> Vec<Patch<'a>> {
    let least = survey.samples.len() * 3 / 10;
    let samples = survey.samples.iter();
    let outermost: Vec<_> = samples.filter(|s| survey.is_outermost(s)).collect();
    if outermost.len() < least || is_one_skin(scene, survey) {
        return Vec::new();
    }
    let pieces = Pieces::of(scene);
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

/// A closed surface that faces outwards and is evenly fine, as a scan is. It is no shell around
/// something finer, which saves looking for its pieces.
fn is_one_skin(scene: &Patch, survey: &Survey) -> bool {
    let (middle, mean_area) = (survey.middle(), survey.area / scene.len() as f64);
    let area = |sample: &Sample| triangle_area(scene.joined.corners(sample.triangle));
    survey.share(|sample| sample.height_of(middle) < 0.0) > 0.7
        && survey.share(|sample| area(sample) < 2.0 * mean_area) > 0.7
        && survey.openness() < 0.3
}

/// False if some of the object is joined to the shell, and would go with it.
fn is_bare(shell: &Patch, outline: &Survey) -> bool {
    let (middle, slack) = (outline.middle(), 0.025 * outline.extent.diagonal());
    let outermost = outline.samples.iter().filter(|s| outline.is_outermost(s));
    let walls: Vec<_> = outermost.map(|sample| sample.facing(middle)).collect();
    let is_on_a_wall = |point| walls.iter().any(|wall| wall.height_of(point) < slack);
    shell.thinned(4096).points().all(is_on_a_wall)
}
