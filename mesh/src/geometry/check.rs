//! The one check that every reader ends in.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use glam::DVec3;
use image::RgbaImage;

use super::body::{self, Body, corners};
use super::extent::Extent;
use super::object::{self, Findings, Marks};
use super::{Draft, Material, Role, Surface};
use crate::color::WHITE;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::limits::Limit;
use crate::mesh::{Mesh, Part, Wrap};
use crate::options::ReadOptions;

/// Beyond this, the square of an area overflows.
pub(crate) const LARGEST_COORDINATE: f64 = 1e70;
/// A scan may have a few holes where its sensor gave NaN; more than this is a broken file.
const MOST_NOT_FINITE_SHARE: f64 = 0.01;
/// Below this area, with the body in the unit sphere, there is only rounding error.
const LEAST_AREA: f64 = 1e-10;
/// Stray vertices are drawn no farther off than this, so that a renderer's sums stay finite.
const FARTHEST_STRAY: f64 = 1e6;

pub(crate) fn check(mut draft: Draft, options: &ReadOptions, cx: &mut Context) -> Result<Mesh> {
    if let Some(points) = draft.points.take() {
        return crate::cloud::check(points, &draft, cx);
    }
    let mut surface = draft.surface;
    let vertices = surface.positions.len();
    if surface.triangles.is_empty() {
        let has_points = draft.has_points || vertices > 0;
        return Err(if has_points {
            Cause::OnlyPoints
        } else {
            Cause::NoFaces
        }
        .into());
    }
    cx.limits.check(Limit::Triangles, surface.triangles.len())?;
    if let Some(&index) = surface
        .triangles
        .as_flattened()
        .iter()
        .find(|&&i| i as usize >= vertices)
    {
        return Err(Error::bad_index("vertex", index, vertices));
    }
    let (mut parts, marks) = sort_into_parts(&mut surface, cx)?;
    surface.drop_unused_vertices();

    let area = body::surface_area(&surface);
    if area == 0.0 {
        return Err(Cause::NoArea.into());
    }
    let extent = Extent::of(body::points(&surface));
    let triangles_in_file = surface.triangles.len();
    let textures_in_file: HashSet<usize> = parts.iter().filter_map(|part| part.texture).collect();

    let textures = cx.textures.take();
    let findings = match options.draw_everything {
        true => Findings::default(),
        false => object::pick(&mut surface, &mut parts, &marks, &textures, cx)?,
    };
    let object_area = match surface.triangles.len() < triangles_in_file {
        true => body::surface_area(&surface),
        false => area,
    };
    let mut body = Body::main(&surface, object_area);
    if object_area < LEAST_AREA * body.radius * body.radius {
        return Err(Cause::NoArea.into());
    }
    if options.draw_everything {
        body = Body::whole(&surface);
    }
    if body.strays > 0 {
        cx.warn(format!(
            "{} stray far-off triangles are left out of the picture",
            body.strays
        ));
    }

    let normalise = |&position: &[f64; 3]| {
        let position = (DVec3::from(position) - body.center) / body.radius;
        let shrink = (position.abs().max_element() / FARTHEST_STRAY).max(1.0);
        (position / shrink).as_vec3().to_array()
    };
    let positions: Vec<[f32; 3]> = surface.positions.iter().map(normalise).collect();

    let colors = says_something(&surface.colors).then(|| {
        surface.colors.resize(positions.len(), WHITE);
        surface.colors
    });
    let textures = keep_used_textures(textures, &mut parts);
    drop_idle_cutoffs(&textures, &mut parts);
    let uvs = (!textures.is_empty()).then(|| {
        surface.uvs.resize(positions.len(), [0.0; 2]);
        surface
            .uvs
            .as_flattened_mut()
            .iter_mut()
            .filter(|c| !c.is_finite())
            .for_each(|c| *c = 0.0);
        surface.uvs
    });
    surface.triangles.shrink_to_fit();
    Ok(Mesh {
        positions,
        triangles: surface.triangles,
        colors,
        uvs,
        parts,
        textures,
        up_hint: draft.up_hint,
        area,
        bounds: extent.into(),
        triangles_in_file,
        textures_in_file: textures_in_file.len(),
        object_bounds: body.extent.into(),
        floor_normal: findings.floor_normal.map(|normal| normal.as_vec3().into()),
        // These are few, and must not be lost among many missing textures.
        warnings: [findings.warnings, cx.take_warnings()].concat(),
        companions: cx.folder.looked_for(),
        ..Mesh::blank(draft.format)
    })
}

/// Exporters fill a colour channel that was never painted with white or with black.
pub(crate) fn says_something(colors: &[[u8; 4]]) -> bool {
    [WHITE, [0, 0, 0, 255]]
        .iter()
        .all(|blank| colors.iter().any(|color| color != blank))
}

/// Groups the triangles by their looks, whatever their roles, and drops those that cannot be drawn.
fn sort_into_parts(surface: &mut Surface, cx: &mut Context) -> Result<(Vec<Part>, Marks)> {
    let mut groups: Vec<(Material, Vec<_>)> = Vec::new();
    let mut group_of = HashMap::new();
    for (range, material) in surface.stretches() {
        let mut material = in_range(material);
        material.wrap = wrap_that_shows(surface, &range, material);
        let key = (
            material.base_color.map(|color| color.map(f32::to_bits)),
            material.texture,
            material.alpha_cutoff.map(f32::to_bits),
            material.wrap,
        );
        let group = *group_of.entry(key).or_insert_with(|| {
            groups.push((material, Vec::new()));
            groups.len() - 1
        });
        groups[group].1.push((range, material.role));
    }

    let total = surface.triangles.len();
    let (mut kept, mut parts, mut bad) = (Vec::with_capacity(total), Vec::new(), 0);
    let mut marks = Marks::new();
    for (material, stretches) in groups {
        let start = kept.len();
        for (range, role) in stretches {
            let first = kept.len();
            for triangle in &surface.triangles[range] {
                let [a, b, c] = corners(surface, triangle);
                let finite = |p: DVec3| p.abs().cmple(DVec3::splat(LARGEST_COORDINATE)).all();
                if !(finite(a) && finite(b) && finite(c)) {
                    bad += 1;
                } else if a != b && b != c && c != a {
                    kept.push(*triangle);
                }
            }
            if role != Role::Object && kept.len() > first {
                marks.push((first..kept.len(), role));
            }
        }
        if kept.len() > start {
            parts.push(Part {
                triangles: start..kept.len(),
                base_color: material.base_color,
                texture: material.texture,
                alpha_cutoff: material.alpha_cutoff,
                wrap: material.wrap,
            });
        }
    }
    if bad as f64 > total as f64 * MOST_NOT_FINITE_SHARE {
        return Err(Cause::NotFinite { bad, total }.into());
    }
    if bad > 0 {
        cx.warn(format!(
            "{bad} triangles whose coordinates are not finite were dropped"
        ));
    }
    surface.triangles = kept;
    surface.runs.clear();
    Ok((parts, marks))
}

/// Along an axis on which no coordinate leaves the texture, all modes are one.
fn wrap_that_shows(surface: &Surface, triangles: &Range<usize>, material: Material) -> [Wrap; 2] {
    let corners = surface.triangles[triangles.clone()].as_flattened();
    let leaves = |axis: usize| {
        let mut uvs = corners
            .iter()
            .filter_map(|&index| surface.uvs.get(index as usize));
        material.texture.is_some() && uvs.any(|uv| !(-0.001..=1.001).contains(&uv[axis]))
    };
    [0, 1].map(|axis| match material.wrap[axis] {
        wrap if wrap != Wrap::Repeat && leaves(axis) => wrap,
        _ => Wrap::Repeat,
    })
}

fn in_range(material: Material) -> Material {
    let unit = |value: f32| {
        if value.is_nan() {
            1.0
        } else {
            value.clamp(0.0, 1.0)
        }
    };
    Material {
        base_color: material.base_color.map(|color| color.map(unit)),
        alpha_cutoff: material.texture.and(material.alpha_cutoff).map(unit),
        ..material
    }
}

fn keep_used_textures<T>(textures: Vec<T>, parts: &mut [Part]) -> Vec<T> {
    let mut waiting: Vec<Option<T>> = textures.into_iter().map(Some).collect();
    let (mut kept, mut new_index) = (Vec::new(), vec![0; waiting.len()]);
    for index in parts.iter_mut().filter_map(|part| part.texture.as_mut()) {
        if let Some(texture) = waiting[*index].take() {
            new_index[*index] = kept.len();
            kept.push(texture);
        }
        *index = new_index[*index];
    }
    kept
}

/// A cutoff that cuts nothing is wasted work, and one that cuts everything hides the shape.
fn drop_idle_cutoffs(textures: &[RgbaImage], parts: &mut [Part]) {
    let alpha_range = |texture: &RgbaImage| {
        let widen = |(low, high): (u8, u8), alpha: u8| (low.min(alpha), high.max(alpha));
        let (low, high) = texture.pixels().map(|pixel| pixel[3]).fold((255, 0), widen);
        (f32::from(low) / 255.0, f32::from(high) / 255.0)
    };
    let ranges: Vec<_> = textures.iter().map(alpha_range).collect();
    for part in parts {
        if let Some((low, high)) = part.texture.map(|index| ranges[index]) {
            part.alpha_cutoff
                .take_if(|&mut cutoff| cutoff <= low || cutoff > high);
        }
    }
}
