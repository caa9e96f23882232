//! A shape's surface as a few thousand points, which is all that the search for its pose needs.

use std::f32::consts::FRAC_PI_4;

use glam::{DMat3, DVec3, Mat3, Quat, Vec3};

use crate::{Mesh, Rotation, method::params::PoseParams};

/// The main body, after the call's rotation, with the centre of its surface at the origin.
pub(super) struct Surface {
    /// Spread evenly by area, and the same on every call.
    pub points: Vec<Vec3>,
    /// One unit normal a point. Files wind their faces either way, so its sign means nothing.
    pub normals: Vec<Vec3>,
    /// The covariance of the surface, integrated exactly since the points would give it too roughly.
    pub spread: Mat3,
}

impl Surface {
    pub fn of(mesh: &Mesh, rotation: Rotation, params: &PoseParams) -> Self {
        let triangles = || {
            let corners = |triangle: &[u32; 3]| triangle.map(|i| mesh.positions()[i as usize]);
            let in_body = |corner: &Vec3| corner.abs().max_element() <= 1.001;
            let all = mesh.triangles().iter().map(corners);
            all.map(|corners| corners.map(Vec3::from))
                .filter(move |corners| corners.iter().all(in_body))
        };
        let (mut total, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for corners in triangles() {
            let [a, b, c] = corners.map(DVec3::from);
            let (weight, sum) = (cross(corners).length(), a + b + c);
            total += weight;
            first += sum * (weight / 3.0);
            second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (weight / 12.0);
        }
        let total = total.max(f64::MIN_POSITIVE);
        let centre = first / total;
        let turn = Mat3::from_cols_array_2d(&rotation.columns());
        let spread = (second / total - outer(centre)).as_mat3();

        let (mut points, mut normals, mut covered) = (Vec::new(), Vec::new(), 0.0);
        for [a, b, c] in triangles() {
            let normal = cross([a, b, c]);
            covered += normal.length() / total;
            while (points.len() as f64 + 0.5) < covered * params.samples as f64 {
                let [u, v] = place_in_triangle(points.len());
                points.push(turn * (a + u * (b - a) + v * (c - a) - centre.as_vec3()));
                normals.push(turn * normal.normalize_or_zero().as_vec3());
            }
        }
        Self {
            points,
            normals,
            spread: turn * spread * turn.transpose(),
        }
    }

    /// How far the base reaches from under the centre, as a share of how far the shape does, on
    /// the side where that is least. Below zero the shape falls over.
    pub fn footing(&self, up: Vec3, front: Vec3, base_height: f32) -> f32 {
        let front = front.reject_from_normalized(up).normalize_or_zero();
        let frame = Mat3::from_cols(up, front, up.cross(front));
        let (low, high) = extent(self.points.iter().copied(), frame);
        let ground = low.x + base_height * low.distance(high);
        let mut base = self.points.clone();
        base.retain(|point| point.dot(up) < ground);
        let reach = |points: &[Vec3], side: Vec3| {
            let reaches = points.iter().map(|point| point.dot(side));
            reaches.fold(f32::NEG_INFINITY, f32::max)
        };
        let sides = (0..8).map(|step| Quat::from_axis_angle(up, step as f32 * FRAC_PI_4) * front);
        let shares = sides.map(|side| reach(&base, side) / reach(&self.points, side).max(1e-3));
        shares.fold(f32::INFINITY, f32::min)
    }
}

/// The triangle's normal, whose length is twice its area.
fn cross([a, b, c]: [Vec3; 3]) -> DVec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3())
}

fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

/// Barycentric coordinates from the R2 low-discrepancy sequence, folded from a square to a triangle.
fn place_in_triangle(index: usize) -> [f32; 2] {
    let [u, v] = [0.754_877_666, 0.569_840_291].map(|step| (step * index as f64).fract() as f32);
    if u + v > 1.0 {
        [1.0 - u, 1.0 - v]
    } else {
        [u, v]
    }
}

/// The lowest and the highest coordinates of the points along the columns of `frame`.
pub(super) fn extent(points: impl Iterator<Item = Vec3>, frame: Mat3) -> (Vec3, Vec3) {
    let in_frame = frame.transpose();
    points.fold(
        (Vec3::INFINITY, Vec3::NEG_INFINITY),
        |(low, high), point| {
            let point = in_frame * point;
            (low.min(point), high.max(point))
        },
    )
}
