//! What a glTF material says about colour and about being seen.

use glam::{DAffine2, DVec2};

use super::buffers::{self, Buffers, Bytes};
use super::schema::{self, item};
use crate::context::Context;
use crate::error::Error;
use crate::readers::appearance::{self, Appearance, Mapping, TextureSlot};
use crate::scene::{Material, Role, Wrap};

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

pub(super) fn appearance(index: usize, buffers: &mut Buffers, cx: &mut Context) -> Appearance {
    let mut appearance = Appearance::default();
    let Some(json) = buffers.root.materials.get(index) else {
        cx.warn(format!("material {index} is used but not defined"));
        return appearance;
    };
    let shading = json
        .extensions
        .specular_glossiness
        .as_ref()
        .or(json.pbr_metallic_roughness.as_ref());
    let mut opacity = 1.0;
    if let Some(shading) = shading {
        if let [Some(r), Some(g), Some(b), ref alpha @ ..] = shading.base_color_factor[..] {
            appearance.color = Some([r, g, b, 1.0]);
            opacity = alpha.first().copied().flatten().unwrap_or(1.0);
        }
        appearance.color_texture = slot(shading.base_color_texture.as_ref(), buffers, cx);
    }
    if let Some(slot) = appearance.color_texture {
        opacity *= cx.textures.greatest_alpha(slot.texture);
    }
    let cutoff = json.alpha_cutoff.unwrap_or(0.5);
    (appearance.alpha_cutoff, appearance.role) = match json.alpha_mode.as_str() {
        "MASK" if opacity < cutoff => (Some(cutoff), Role::Invisible),
        "MASK" => (Some(cutoff), Role::Object),
        "BLEND" => (
            Material::BLEND_CUTOFF,
            appearance::role_at_opacity(opacity.into()),
        ),
        _ => (None, Role::Object),
    };
    if appearance.role == Role::Object && lets_light_through(json) {
        appearance.role = Role::Glass;
    }

    let strength = json
        .extensions
        .emissive_strength
        .emissive_strength
        .unwrap_or(1.0);
    if let [Some(r), Some(g), Some(b), ..] = json.emissive_factor[..]
        && r.max(g).max(b) * strength > 0.0
        && json.extensions.unlit.is_none()
    {
        appearance.emission_texture = slot(json.emissive_texture.as_ref(), buffers, cx);
        // Without its texture, the factor would light up what the texture keeps dark.
        if appearance.emission_texture.is_some() || json.emissive_texture.is_none() {
            appearance.emission = [r, g, b].map(|c| c * strength);
        }
    }
    appearance
}

fn lets_light_through(json: &schema::Material) -> bool {
    let transmission = &json.extensions.transmission;
    // A texture makes only some of the surface glass, and metal lets nothing through.
    let is_metal = |shading: &schema::Shading| {
        shading.metallic_factor >= Some(0.9) && shading.metallic_roughness_texture.is_none()
    };
    transmission.transmission_factor >= Some(0.5)
        && transmission.transmission_texture.is_none()
        && !json.pbr_metallic_roughness.as_ref().is_some_and(is_metal)
}

fn slot(
    used: Option<&schema::TextureUse>,
    buffers: &mut Buffers,
    cx: &mut Context,
) -> Option<TextureSlot> {
    let (used, root) = (used?, buffers.root);
    let index = usize::try_from(used.index).ok()?;
    let schema::TextureTransform {
        offset,
        rotation,
        scale,
        tex_coord,
    } = used.extensions.transform;
    let scale = scale.map_or(DVec2::ONE, DVec2::from);
    let sampler = root
        .textures
        .get(index)
        .and_then(|texture| root.samplers.get(texture.sampler?));
    let wrap = |mode| match mode {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Some(TextureSlot {
        texture: texture(index, buffers, cx)?,
        mapping: Mapping {
            uv_set: tex_coord.unwrap_or(used.tex_coord),
            texture_from_uv: DAffine2::from_scale_angle_translation(
                scale,
                -rotation,
                offset.into(),
            ),
        },
        wrap: sampler.map_or([0; 2], |s| [s.wrap_s, s.wrap_t]).map(wrap),
    })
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
