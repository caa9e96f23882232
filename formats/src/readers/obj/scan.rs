//! Large OBJ files without textures, such as scans, read without `tobj`.
//!
//! `tobj` hashes every corner to pair it with its texture coordinates. That is most of its time, and
//! gains nothing where there are none.

use super::mtl::ObjMaterial;
use super::state::State;
use super::summary::{Keyword, Summary};
use super::{face, vertex};
use crate::context::Context;
use crate::error::Result;
use crate::scene::{Scene, Surface};
use crate::text::Lines;

/// Below this, `tobj` takes a moment too. A fuzzer's small inputs must reach both readers.
const LEAST_FACES: usize = if cfg!(fuzzing) { 20 } else { 50_000 };

pub(super) fn suits(summary: &Summary, materials: &[ObjMaterial]) -> bool {
    summary.faces >= LEAST_FACES && !materials.iter().any(ObjMaterial::is_textured)
}

pub(super) fn read(
    text: &[u8],
    summary: &Summary,
    materials: &[ObjMaterial],
    scene: &mut Scene,
    cx: &mut Context,
) -> Result<Surface> {
    // All vertices come first, so a face may refer to a later one.
    let mut surface = vertices(text, summary)?;
    cx.check_stop()?;
    surface.triangles.reserve_exact(summary.faces);
    let (mut state, mut corners) = (State::default(), Vec::new());
    for line in Lines::new(text) {
        let (keyword, words) = Keyword::split(&line);
        state.follow(keyword, &words, summary);
        match keyword {
            Keyword::UseMaterial | Keyword::Object | Keyword::Group => {
                surface.use_material(materials[state.material].without_uvs.within(state.role));
            }
            Keyword::Face => {
                let (above, first) = (state.vertices_above, surface.triangles.len());
                corners.clear();
                for word in words {
                    corners.push(face::vertex(word, &line, above, summary.vertices)? as u32 - 1);
                }
                match corners.len() {
                    0..3 => face::skip_short(&line, cx)?,
                    _ => cx.add_face(&mut surface, &corners)?,
                }
                scene.assign(state.node, state.role, first..surface.triangles.len());
            }
            _ => {}
        }
    }
    Ok(surface)
}

fn vertices(text: &[u8], summary: &Summary) -> Result<Surface> {
    let mut surface = Surface::default();
    surface.positions.reserve_exact(summary.vertices);
    for line in Lines::new(text) {
        if surface.positions.len() == summary.vertices {
            break;
        }
        if let (Keyword::Vertex, words) = Keyword::split(&line) {
            surface.push(vertex::read(&line, words, summary.full_color)?);
        }
    }
    Ok(surface)
}
