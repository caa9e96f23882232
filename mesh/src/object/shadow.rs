//! Shadow planes: a flat sheet under the object, with a picture of a soft dark blot. Unlike a floor,
//! one may be as small as the object.

use glam::{DMat3, DVec3};
use image::RgbaImage;

use super::samples::Samples;
use super::selection::Removal;
use super::submesh::Submesh;
use crate::measure::Aabb;
use crate::mesh::Part;

pub(super) fn find<'a>(
    scene: &Submesh<'a>,
    parts: &[Part],
    textures: &[RgbaImage],
) -> Option<Removal<'a>> {
    let mut blots = vec![None; textures.len()];
    let mut is_shadow = |part: &&Part| {
        let (Some(texture), Some(_)) = (part.texture, part.alpha_cutoff) else {
            return false;
        };
        let tint = part.base_color.map_or(1.0, |[r, g, b, _]| r.max(g).max(b));
        let blot = blots[texture].get_or_insert_with(|| brightness_of_blot(&textures[texture]));
        blot.is_some_and(|brightness| brightness * tint.sqrt() < 0.25)
    };
    let shadows = parts.iter().filter(&mut is_shadow);
    let sheet = scene.within(shadows.map(|part| part.triangles.clone()));
    let face = Samples::of(&sheet)?.samples[0];
    let (x, y) = face.normal.any_orthonormal_pair();
    let frame_from_file = DMat3::from_cols(x, y, face.normal).transpose();
    let outer = sheet.extent_in(frame_from_file);

    // A floor may lie just under the shadow, so only what rises from it counts as the object.
    let slack = 0.02 * outer.diagonal();
    let rest = scene.without(&sheet);
    let rising = rest.points().filter(|&p| face.height_of(p).abs() > slack);
    let inner = Aabb::of(rising.map(|point| frame_from_file * point));
    let (above, below) = (inner.max.z - outer.max.z, outer.min.z - inner.min.z);
    let off_center = (inner.center() - outer.center()).abs() / outer.sides();
    let is_under = outer.sides().z < slack / 2.0
        && above.max(below) > 0.0
        && above.min(below) < 0.1 * above.max(below)
        && off_center.truncate().max_element() < 0.5
        && outer.diagonal() > 0.7 * inner.sides().truncate().length();
    let towards_object: DVec3 = face.normal * (above - below).signum();
    is_under.then(|| Removal {
        floor_normal: Some(towards_object),
        ..Removal::new(sheet, "of a shadow plane, which would be drawn solid")
    })
}

/// From 0 to 1. `None` unless the picture fades out gradually, which a cut-out shape does not.
fn brightness_of_blot(texture: &RgbaImage) -> Option<f32> {
    let (mut clear, mut fading, mut solid, mut brightest) = (0, 0, 0, 0);
    for &image::Rgba([r, g, b, alpha]) in texture.pixels() {
        match alpha {
            0..8 => clear += 1,
            8..240 => fading += 1,
            _ => solid += 1,
        }
        if alpha >= 8 {
            brightest = brightest.max(r).max(g).max(b);
        }
    }
    (clear > 0 && fading > solid / 2).then(|| f32::from(brightest) / 255.0)
}
