//! Wavefront OBJ, parsed by `tobj` from cleaned text.

mod clean;
mod survey;

use self::clean::Cleaned;
use self::survey::Survey;
use super::Format;
use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Draft, Material, Vertex};

pub(super) fn read(text: &[u8], cx: &mut Context) -> Result<Draft> {
    let survey = Survey::of(text);
    cx.limits.check_vertices(survey.vertices)?;
    cx.limits.check_triangles(survey.faces)?;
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
    let materials = vec![Material::default(); survey.materials.len() + 1];

    let options = tobj::LoadOptions {
        single_index: true,
        ..Default::default()
    };
    let mut cleaned = Cleaned::new(text, &survey, &materials, cx);
    let loaded = tobj::load_obj_buf(&mut cleaned, &options, |_| Ok(Default::default()));
    cleaned.finish()?;
    let (models, _) = loaded.map_err(|error| Error::malformed(error.to_string()))?;

    let surface = &mut draft.surface;
    let mut corners = Vec::new();
    for tobj::Model { mesh, name } in models {
        let mut material = name
            .parse()
            .map_or(Material::default(), |index: usize| materials[index]);
        material.texture.take_if(|_| mesh.texcoords.is_empty());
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
