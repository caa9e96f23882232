//! Wavefront OBJ, parsed by `tobj` from cleaned text, unless it is a large scan.

mod clean;
mod face;
mod library;
mod mtl;
mod plain;
mod scan;
mod state;
mod summary;
mod vertex;

use std::iter::repeat_n;

use glam::{DAffine2, DVec2};

use self::clean::{Cleaned, Validation};
use self::mtl::ObjMaterial;
use self::summary::{Keyword, Summary};
use super::appearance::flipped;
use super::unsupported;
use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scene::{Content, Scene, Surface, Vertex};
use crate::text::{self, Lines};

pub(super) fn recognises(text: &[u8]) -> bool {
    const PREAMBLE: [&str; 6] = ["mtllib", "usemtl", "o", "g", "s", "vn"];
    let mut only_preamble = true;
    for line in Lines::new(text).take(10_000) {
        let mut words = line.words();
        let first = words.next();
        if matches!(Keyword::of(first), Keyword::Vertex | Keyword::Uv) && words.number().is_some() {
            return true;
        }
        let is_first = |known: &&str| text::is(first.unwrap_or_default(), known);
        only_preamble &= PREAMBLE.iter().any(is_first);
    }
    only_preamble
}

pub(super) fn read(bytes: &[u8], cx: &mut Context) -> Result<Scene> {
    let text = &*text::decode(bytes);
    let summary = Summary::of(text);
    cx.limits.check(Limit::Vertices, summary.vertices)?;
    cx.limits.check(Limit::Triangles, summary.faces)?;
    if summary.has_free_form {
        unsupported::skip_nurbs("OBJ", summary.faces > 0, cx)?;
    }
    cx.has_points = summary.vertices > 0;
    let (materials, mut scene) = (mtl::materials(&summary, cx), Scene::default());
    let surface = match scan::suits(&summary, &materials) {
        true => scan::read(text, &summary, &materials, &mut scene, cx)?,
        false => read_with_tobj(text, &summary, &materials, &mut scene, cx)?,
    };
    (scene.content, scene.nodes) = (Content::Triangles(surface), summary.nodes);
    Ok(scene)
}

fn read_with_tobj(
    text: &[u8],
    summary: &Summary,
    materials: &[ObjMaterial],
    scene: &mut Scene,
    cx: &mut Context,
) -> Result<Surface> {
    let options = tobj::LoadOptions {
        single_index: true,
        ..Default::default()
    };
    let mut load = |validation| {
        let mut cleaned = Cleaned::new(validation, text, summary, materials, cx);
        let loaded = tobj::load_obj_buf(&mut cleaned, &options, |_| Ok(Default::default()));
        let groups = cleaned.finish()?;
        let (models, _) = loaded.map_err(|error| Error::malformed(error.to_string()))?;
        Ok::<_, Error>((models, groups))
    };
    let (models, (groups, node_runs)) =
        load(Validation::Quick).or_else(|_| load(Validation::EveryLine))?;

    let (mut surface, mut corners) = (Surface::default(), Vec::new());
    let mut node_of_face = node_runs
        .into_iter()
        .flat_map(|(node, faces)| repeat_n(node, faces));
    for tobj::Model { mesh, name } in models {
        let Some(group) = name.parse().ok().and_then(|index: usize| groups.get(index)) else {
            continue;
        };
        let defined = &materials[group.material];
        let material = match group.has_uvs {
            true => defined.with_uvs,
            false => defined.without_uvs,
        };
        surface.use_material(material.within(group.role));
        // Even the identity would turn -0 into 0, and so change a stored fingerprint.
        let transform = Some(defined.texture_from_uv).filter(|&t| t != DAffine2::IDENTITY);
        let on_texture = |&uv: &[f64; 2]| {
            let uv = DVec2::from(uv);
            flipped(transform.map_or(uv, |t| t.transform_point2(uv)).into())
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
            let (node, first) = (node_of_face.next().flatten(), surface.triangles.len());
            cx.add_face(&mut surface, &corners)?;
            scene.assign(node, group.role, first..surface.triangles.len());
        }
    }
    Ok(surface)
}
