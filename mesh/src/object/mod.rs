//! Picks the object from the scene. Where a rule is in doubt it keeps, because losing a part of the
//! object is worse than drawing a floor.

mod backdrop;
mod dome;
mod flats;
mod floor;
mod glass;
mod marked;
mod patch;
mod pieces;
mod scenery;
mod selection;
mod shadow;
mod sliver;
mod supports;
mod survey;

use image::RgbaImage;
use shapeclip_formats::scene::Surface;
use shapeclip_formats::{Error, Options};

pub(crate) use self::marked::Marks;
use self::patch::{Joined, Patch};
pub(crate) use self::selection::Findings;
use self::selection::Selection;
use self::survey::Survey;
use crate::mesh::Part;

/// A floor can hide that a dome is one, and a wall that a floor is one.
const MOST_ROUNDS: usize = 3;

/// Removes all but the object from `surface` and `parts`. Some area is always left.
pub(crate) fn pick(
    surface: &mut Surface,
    parts: &mut Vec<Part>,
    marks: &Marks,
    textures: &[RgbaImage],
    options: &Options,
) -> Result<Findings, Error> {
    let joined = Joined::new(surface);
    let mut selection = Selection::of(Patch::all_of(&joined));
    marked::leave_out(&mut selection, marks);
    selection.leave_out(sliver::find(selection.object()));
    selection.leave_out(shadow::find(selection.object(), parts, textures));
    for _ in 0..MOST_ROUNDS {
        options.check_stop()?;
        let Some(survey) = Survey::of(selection.object()) else {
            break;
        };
        // Supports come first, or their raft would be taken for a floor.
        let found_any = (textures.is_empty()
            && selection.leave_out(supports::find(selection.object(), &survey)))
            || selection.leave_out(scenery::find(selection.object(), &survey))
            || selection.leave_out(glass::find_case(selection.object(), marks));
        if !found_any {
            break;
        }
    }
    let (kept, findings) = selection.finish();
    if kept.len() < surface.triangles.len() {
        retain(surface, parts, &kept);
    }
    Ok(findings)
}

fn retain(surface: &mut Surface, parts: &mut Vec<Part>, kept: &[u32]) {
    let new_index = |old: usize| kept.partition_point(|&index| (index as usize) < old);
    parts.retain_mut(|part| {
        part.triangles = new_index(part.triangles.start)..new_index(part.triangles.end);
        !part.triangles.is_empty()
    });
    let triangle = |&index: &u32| surface.triangles[index as usize];
    surface.triangles = kept.iter().map(triangle).collect();
    surface.drop_unused_vertices();
}
