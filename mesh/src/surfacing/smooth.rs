//! Feature-preserving smoothing, which removes the grid's steps and keeps sharp edges.
//!
//! Each face's normal is averaged with those around it that point much the same way. Then the
//! vertices move until the faces have those normals (Sun, Rosin, Martin and Langbein, 2007).

use glam::Vec3;

const ROUNDS: usize = 10;
/// Between faces that differ by more than 37 degrees lies an edge.
const ALIKE_COSINE: f32 = 0.8;
/// A face's own normal counts five times as much as a neighbour's that equals it.
const OWN_WEIGHT: f32 = 5.0 * (1.0 - ALIKE_COSINE) * (1.0 - ALIKE_COSINE);

/// No vertex moves farther than `cell`, or thin parts would shrink away.
pub(super) fn flatten(vertices: &mut [Vec3], quads: &[[u32; 4]], cell: f32) {
    let corners = |quad: &[u32; 4], vertices: &[Vec3]| quad.map(|index| vertices[index as usize]);
    let neighbours = neighbours(quads, vertices.len());
    let mut normals = Vec::from_iter(quads.iter().map(|quad| {
        let [a, b, c, d] = corners(quad, vertices);
        (c - a).cross(d - b).normalize_or_zero()
    }));
    for _ in 0..ROUNDS {
        let averaged = normals.iter().zip(&neighbours).map(|(&own, around)| {
            let weighted = around.map(|face| {
                let other = normals[face as usize];
                other * (other.dot(own) - ALIKE_COSINE).max(0.0).powi(2)
            });
            (own * OWN_WEIGHT + weighted.iter().sum::<Vec3>()).normalize_or_zero()
        });
        normals = averaged.collect();
    }
    let starts = vertices.to_vec();
    let mut pulls = vec![(Vec3::ZERO, 0.0); vertices.len()];
    for _ in 0..ROUNDS {
        for (quad, &normal) in quads.iter().zip(&normals) {
            let places = corners(quad, vertices);
            let centre = places.iter().sum::<Vec3>() / 4.0;
            for (&index, place) in quad.iter().zip(places) {
                let (pull, faces) = &mut pulls[index as usize];
                *pull += normal * normal.dot(centre - place);
                *faces += 1.0;
            }
        }
        for ((vertex, pull), &start) in vertices.iter_mut().zip(&mut pulls).zip(&starts) {
            let (pull, faces) = std::mem::take(pull);
            *vertex = start + (*vertex + pull / faces - start).clamp_length_max(cell);
        }
    }
}

/// The face beyond each side of each face.
fn neighbours(quads: &[[u32; 4]], vertices: usize) -> Vec<[u32; 4]> {
    // Twelve edges of the grid touch a cell, so no more faces meet at a vertex.
    let mut at_vertex = vec![([0_u32; 12], 0_u8); vertices];
    for (face, quad) in (0..).zip(quads) {
        for &index in quad {
            let (faces, count) = &mut at_vertex[index as usize];
            faces[usize::from(*count)] = face;
            *count += 1;
        }
    }
    let around = |(face, quad): (u32, &[u32; 4])| {
        [0, 1, 2, 3].map(|side| {
            let (faces, count) = &at_vertex[quad[side] as usize];
            let shares_side = |&other: &u32| {
                other != face && quads[other as usize].contains(&quad[(side + 1) % 4])
            };
            let mut others = faces[..usize::from(*count)].iter().copied();
            others.find(shares_side).unwrap_or(face)
        })
    };
    (0..).zip(quads).map(around).collect()
}
