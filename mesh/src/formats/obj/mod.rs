//! Wavefront OBJ, parsed by `tobj` from cleaned text, unless it is a large scan.

mod clean;
mod face;
mod groups;
mod library;
mod mtl;
mod place;
mod plain;
mod scan;
mod survey;
mod vertex;

use glam::{DAffine2, DVec2};

use self::clean::{Care, Cleaned};
use self::survey::{Keyword, Survey};
use super::Format;
use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Draft, Vertex};
use crate::limits::Limit;
use crate::text::{self, Lines};

pub(super) fn recognises(text: &[u8]) -> bool {
    const PREAMBLE: [&str; 6] = ["mtllib", "usemtl", "o", "g", "s", "vn"];
    let mut only_preamble = true;
    for line in Lines::new(text).take(10_000) {
        let mut words = line.words();
        let first = words.next();
        match Keyword::of(first) {
            Keyword::Vertex | Keyword::Uv if words.number().is_some() => return true,
            _ => {
                only_preamble &= PREAMBLE
                    .iter()
                    .any(|known| text::is(first.unwrap_or_default(), known))
            }
        }
    }
    only_preamble
}

pub(super) fn read(text: &[u8], cx: &mut Context) -> Result<Draft> {
    let survey = Survey::of(text);
    cx.limits.check(Limit::Vertices, survey.vertices)?;
    cx.limits.check(Limit::Triangles, survey.faces)?;
    if survey.has_free_form {
        if survey.faces == 0 {
            return Err(Error::unsupported(
                "OBJ with only NURBS surfaces",
                "Export it as polygons",
            ));
        }
        cx.warn("NURBS surfaces were skipped; export them as polygons to have them drawn");
    }
    let mut draft = Draft::new(Format::Obj);
    draft.has_points = survey.vertices > 0;
    let paints = mtl::paints(&survey, cx);
    if scan::suits(&survey, &paints) {
        draft.surface = scan::read(text, &survey, &paints, cx)?;
        return Ok(draft);
    }

    let options = tobj::LoadOptions {
        single_index: true,
        ..Default::default()
    };
    let mut load = |care| {
        let mut cleaned = Cleaned::new(care, text, &survey, &paints, cx);
        let loaded = tobj::load_obj_buf(&mut cleaned, &options, |_| Ok(Default::default()));
        let groups = cleaned.finish()?;
        let (models, _) = loaded.map_err(|error| Error::malformed(error.to_string()))?;
        Ok::<_, Error>((models, groups))
    };
    let (models, groups) = load(Care::Quick).or_else(|_| load(Care::EveryLine))?;

    let surface = &mut draft.surface;
    let mut corners = Vec::new();
    for tobj::Model { mesh, name } in models {
        let Some(group) = name.parse().ok().and_then(|index: usize| groups.get(index)) else {
            continue;
        };
        let paint = &paints[group.material];
        let material = match group.has_uvs {
            true => paint.with_uvs,
            false => paint.without_uvs,
        };
        surface.use_material(material.within(group.role));
        // Even the identity would turn -0 into 0, and so change a stored fingerprint.
        let transform = Some(paint.texture_from_uv).filter(|&t| t != DAffine2::IDENTITY);
        let on_texture = |&uv: &[f64; 2]| {
            let uv = DVec2::from(uv);
            let uv = transform.map_or(uv, |transform| transform.transform_point2(uv));
            [uv.x as f32, (1.0 - uv.y) as f32]
        };

        let base = surface.positions.len() as u32;
        let (colors, uvs) = (
            mesh.vertex_color.as_chunks().0,
            mesh.texcoords.as_chunks().0,
        );
        for (index, &position) in mesh.positions.as_chunks().0.iter().enumerate() {
            let color = colors.get(index).map(|&rgb| color::opaque(rgb, 255.0));
            let uv = uvs.get(index).map(on_texture);
            surface.push(Vertex {
                position,
                color,
                uv,
            });
        }
        // `tobj` lists no arities when all faces are triangles.
        let (mut arities, mut indices) = (mesh.face_arities.iter(), mesh.indices.as_slice());
        while let Some(face) = indices.split_off(..arities.next().map_or(3, |&n| n as usize)) {
            corners.clear();
            corners.extend(face.iter().map(|index| index + base));
            cx.add_face(surface, &corners)?;
        }
    }
    Ok(draft)
}
