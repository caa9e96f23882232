//! Wavefront OBJ, parsed by `tobj` from cleaned text, unless it is a large scan.

mod clean;
mod face;
mod mtl;
mod scan;
mod survey;

use self::clean::{Care, Cleaned};
use self::survey::{Keyword, Survey};
use super::Format;
use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Draft, Material, Vertex};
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
    let materials = mtl::materials(&survey, cx);
    if scan::suits(&survey, &materials) {
        draft.surface = scan::read(text, &survey, &materials, cx)?;
        return Ok(draft);
    }

    let options = tobj::LoadOptions {
        single_index: true,
        ..Default::default()
    };
    let mut load = |care| {
        let mut cleaned = Cleaned::new(care, text, &survey, &materials, cx);
        let loaded = tobj::load_obj_buf(&mut cleaned, &options, |_| Ok(Default::default()));
        cleaned.finish()?;
        loaded.map_err(|error| Error::malformed(error.to_string()))
    };
    let (models, _) = load(Care::Quick).or_else(|_| load(Care::EveryLine))?;

    let surface = &mut draft.surface;
    let mut corners = Vec::new();
    for tobj::Model { mesh, name } in models {
        let mut material = name
            .parse()
            .map_or(Material::default(), |index: usize| materials[index]);
        material.texture.take_if(|_| mesh.texcoords.is_empty());
        // Exporters put black, grey or the texture's mean colour in `Kd`; none of them is a tint.
        material.base_color.take_if(|_| material.texture.is_some());
        surface.use_material(material);

        let base = surface.positions.len() as u32;
        let (colors, uvs) = (
            mesh.vertex_color.as_chunks().0,
            mesh.texcoords.as_chunks().0,
        );
        for (index, &position) in mesh.positions.as_chunks().0.iter().enumerate() {
            let color = colors
                .get(index)
                .map(|&rgb| color::opaque(rgb, survey.full_color));
            let uv = uvs.get(index).map(|&[u, v]| [u as f32, (1.0 - v) as f32]);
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
