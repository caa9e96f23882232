//! USD's ready-made shapes, as polygons.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::mesh::Faces;
use super::stage::Prim;
use crate::context::Context;
use crate::error::Result;

const SEGMENTS: usize = 32;

/// None for any other kind of prim.
pub(super) fn faces(prim: &Prim, cx: &mut Context) -> Result<Option<Faces>> {
    let mut size = |name, default| {
        prim.array(name, cx)
            .map(|size| size.map_or(default, |[s]| s))
    };
    // The outlines are a radius and a height each, from bottom to top.
    let kind = prim.type_name();
    let mut faces = match kind {
        "Cube" => {
            let half = size("size", 2.0)? / 2.0;
            let square = [[half, half], [-half, half], [-half, -half], [half, -half]];
            swept(&[[1.0, -half], [1.0, half]], &square)
        }
        "Plane" => {
            let (x, y) = (size("width", 2.0)? / 2.0, size("length", 2.0)? / 2.0);
            Faces {
                points: vec![x, y, 0.0, -x, y, 0.0, -x, -y, 0.0, x, -y, 0.0],
                counts: vec![4.0],
                indices: vec![0.0, 1.0, 2.0, 3.0],
            }
        }
        "Cylinder" | "Cylinder_1" | "Cone" => {
            let (radius, half) = (size("radius", 1.0)?, size("height", 2.0)? / 2.0);
            let top = size("radiusTop", if kind == "Cone" { 0.0 } else { radius })?;
            turned(&[[size("radiusBottom", radius)?, -half], [top, half]])
        }
        "Sphere" => turned(&rounded([size("radius", 1.0)?; 2], 0.0)),
        "Capsule" | "Capsule_1" => {
            let radius = size("radius", 0.5)?;
            let radii = [size("radiusBottom", radius)?, size("radiusTop", radius)?];
            turned(&rounded(radii, size("height", 1.0)? / 2.0))
        }
        _ => return Ok(None),
    };
    let axis = prim.word("axis", cx)?;
    for point in faces.points.as_chunks_mut().0 {
        let [x, y, z] = *point;
        *point = match (&*axis, kind) {
            ("X", "Plane") => [z, y, -x],
            ("Y", "Plane") => [x, z, -y],
            ("X", _) => [z, x, y],
            ("Y", _) => [y, z, x],
            _ => [x, y, z],
        };
    }
    Ok(Some(faces))
}

/// Two half circles, whose centres lie `half` below and above the origin.
fn rounded([bottom, top]: [f64; 2], half: f64) -> Vec<[f64; 2]> {
    let angles = (0..=SEGMENTS / 4).map(|step| step as f64 / SEGMENTS as f64 * TAU);
    let at = |angle: f64, radius: f64, z: f64| [radius * angle.cos(), z + radius * angle.sin()];
    let lower = angles
        .clone()
        .map(|angle| at(angle - FRAC_PI_2, bottom, -half));
    let mut outline: Vec<_> = lower
        .chain(angles.map(|angle| at(angle, top, half)))
        .collect();
    outline.dedup();
    outline
}

fn turned(outline: &[[f64; 2]]) -> Faces {
    let circle: [_; SEGMENTS] = std::array::from_fn(|step| {
        let (sin, cos) = (step as f64 / SEGMENTS as f64 * TAU).sin_cos();
        [cos, sin]
    });
    swept(outline, &circle)
}

/// A scaled copy of the ring at each height, joined by quads and closed at both ends.
fn swept(outline: &[[f64; 2]], ring: &[[f64; 2]]) -> Faces {
    let mut faces = Faces::default();
    for [scale, z] in outline {
        let points = ring.iter().flat_map(|[x, y]| [x * scale, y * scale, *z]);
        faces.points.extend(points);
    }
    let mut add = |corners: Vec<usize>| {
        faces.counts.push(corners.len() as f64);
        faces.indices.extend(corners.iter().map(|&c| c as f64));
    };
    let (around, top) = (ring.len(), (outline.len() - 1) * ring.len());
    for corner in 0..top {
        let next = corner / around * around + (corner + 1) % around;
        add(vec![corner, next, next + around, corner + around]);
    }
    add((0..around).rev().collect());
    add((top..top + around).collect());
    faces
}
