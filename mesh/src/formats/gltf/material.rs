//! The base colour and texture of a glTF material.

use glam::{DAffine2, DVec2};

use super::buffers::{self, Buffers, Bytes};
use super::{item, schema};
use crate::context::Context;
use crate::error::Error;
use crate::geometry::Material;

#[derive(Default)]
pub(super) struct Look {
    pub material: Material,
    /// The `n` of the `TEXCOORD_n` that the texture uses.
    pub uv_set: usize,
    pub texture_from_uv: DAffine2,
}

pub(super) fn look(index: Option<usize>, buffers: &mut Buffers, cx: &mut Context) -> Look {
    let mut look = Look::default();
    let Some(index) = index else { return look };
    let Some(json) = buffers.root.materials.get(index) else {
        cx.warn(format!("material {index} is used but not defined"));
        return look;
    };
    let shading = json
        .extensions
        .specular_glossiness
        .as_ref()
        .or(json.pbr_metallic_roughness.as_ref());
    let Some(shading) = shading else { return look };
    if let [Some(r), Some(g), Some(b), ..] = shading.base_color_factor[..] {
        look.material.base_color = Some([r, g, b, 1.0]);
    }
    if let Some(used) = &shading.base_color_texture {
        let schema::TextureTransform {
            offset,
            rotation,
            scale,
            tex_coord,
        } = used.extensions.transform;
        let scale = scale.map_or(DVec2::ONE, DVec2::from);
        look.texture_from_uv =
            DAffine2::from_scale_angle_translation(scale, -rotation, offset.into());
        look.uv_set = tex_coord.unwrap_or(used.tex_coord);
        look.material.texture = usize::try_from(used.index)
            .ok()
            .and_then(|index| texture(index, buffers, cx));
        look.material.alpha_cutoff = match json.alpha_mode.as_str() {
            "MASK" => Some(json.alpha_cutoff.unwrap_or(0.5)),
            "BLEND" => Material::BLEND_CUTOFF,
            _ => None,
        };
    }
    look
}

fn texture(index: usize, buffers: &mut Buffers, cx: &mut Context) -> Option<usize> {
    let root = buffers.root;
    let source = root.textures.get(index).and_then(|json| {
        json.source
            .or_else(|| json.extensions.webp.as_ref()?.source)
    });
    let Some(source) = source.and_then(|source| usize::try_from(source).ok()) else {
        cx.warn(format!(
            "texture {index} is not drawn: it has no PNG, JPEG or WebP image"
        ));
        return None;
    };
    let uri = root
        .images
        .get(source)
        .and_then(|image| image.uri.as_deref());
    let file = uri.filter(|uri| !uri.starts_with("data:") && uri.len() < 1024);
    cx.texture(
        &file.map_or_else(|| format!("image {source}"), str::to_owned),
        |cx| match (uri, item(&root.images, source, "image")?.buffer_view) {
            (_, Some(view)) => buffers.view(view, cx),
            (Some(uri), None) => buffers::fetch(uri, |path| cx.companion(path)).map(Bytes::new),
            (None, None) => Err(Error::malformed("the image has no data")),
        },
    )
}
