//! Large OBJ files without textures, such as scans, read without `tobj`.
//!
//! `tobj` hashes every corner to pair it with its texture coordinates. That is most of its time, and
//! gains nothing where there are none.

use super::mtl::Paint;
use super::place::Place;
use super::survey::{Keyword, Survey};
use super::{face, vertex};
use crate::context::Context;
use crate::error::Result;
use crate::scene::{Scene, Surface};
use crate::text::Lines;

/// Below this, `tobj` takes a moment too. A fuzzer's small inputs must reach both readers.
const LEAST_FACES: usize = if cfg!(fuzzing) { 20 } else { 50_000 };

pub(super) fn suits(survey: &Survey, paints: &[Paint]) -> bool {
    survey.faces >= LEAST_FACES && paints.iter().all(|paint| paint.with_uvs.texture.is_none())
}

pub(super) fn read(
    text: &[u8],
    survey: &Survey,
    paints: &[Paint],
    scene: &mut Scene,
    cx: &mut Context,
) -> Result<Surface> {
    // All vertices come first, so a face may refer to a later one.
    let mut surface = vertices(text, survey)?;
    cx.check_stop()?;
    surface.triangles.reserve_exact(survey.faces);
    let (mut place, mut corners) = (Place::default(), Vec::new());
    for line in Lines::new(text) {
        let (keyword, words) = Keyword::split(&line);
        place.follow(keyword, &words, survey);
        match keyword {
            Keyword::UseMaterial | Keyword::Object | Keyword::Group => {
                surface.use_material(paints[place.material].without_uvs.within(place.role));
            }
            Keyword::Face => {
                let (above, first) = (place.vertices_above, surface.triangles.len());
                corners.clear();
                for word in words {
                    corners.push(face::vertex(word, &line, above, survey.vertices)? as u32 - 1);
                }
                match corners.len() {
                    0..3 => face::skip_short(&line, cx)?,
                    _ => cx.add_face(&mut surface, &corners)?,
                }
                scene.assign(place.node, place.role, first..surface.triangles.len());
            }
            _ => {}
        }
    }
    Ok(surface)
}

fn vertices(text: &[u8], survey: &Survey) -> Result<Surface> {
    let mut surface = Surface::default();
    surface.positions.reserve_exact(survey.vertices);
    for line in Lines::new(text) {
        if surface.positions.len() == survey.vertices {
            break;
        }
        if let (Keyword::Vertex, words) = Keyword::split(&line) {
            surface.push(vertex::read(&line, words, survey.full_color)?);
        }
    }
    Ok(surface)
}
