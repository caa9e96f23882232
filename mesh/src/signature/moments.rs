//! Works out a signature's numbers.
//!
//! Most come from exact integrals over the surface, of polynomials in the place `r` and the normal `n`.
//! The normal appears only in pairs, so the triangles' winding does not count. A small detail has little
//! surface but many corners, so the last few numbers are sums over those.

use glam::{DMat3, DVec3, Vec3};

use super::algebra::{FAINT, direction_of, handedness, outer, trace};
use crate::eigen::symmetric_eigen;
use crate::mesh::{Kind, Mesh};

/// How many numbers a signature has.
pub const NUMBERS: usize = 30;
/// The numbers that tell a shape from its mirror image are small, and so are their rounding errors.
/// They are scaled up, so that one tolerance fits all.
const MIRROR_GAIN: f64 = 8.0;

/// Exporters merge and drop a few corners, so their numbers may differ this much more.
const CORNER_SLACK: f64 = 20.0;
/// The angles of a triangle that is thinner than this, in radii, are only rounding error.
const SLIVER: f64 = 2e-4;

/// Dunavant's quadrature rule, exact to the fourth degree: the barycentric coordinate that two corners
/// share, and the point's weight.
const RULE: [(f64, f64); 2] = [
    (0.445_948_490_915_965, 0.223_381_589_678_011),
    (0.091_576_213_509_771, 0.109_951_743_655_322),
];

/// Gives `visit` the points of the rule, each with its normal and its area.
fn sample(mesh: &Mesh, mut visit: impl FnMut(DVec3, DVec3, f64)) {
    let place = |position: [f32; 3]| Vec3::from(position).as_dvec3();
    if mesh.kind() != Kind::Mesh {
        let (points, share) = (mesh.positions(), 1.0 / mesh.positions().len() as f64);
        return points
            .iter()
            .for_each(|&point| visit(place(point), DVec3::ZERO, share));
    }
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|corner| place(mesh.positions()[corner as usize]));
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        for (share, weight) in RULE {
            for corner in [a, b, c] {
                let point = (a + b + c) * share + corner * (1.0 - 3.0 * share);
                visit(point, normal, weight * twice_area / 2.0);
            }
        }
    }
}

/// The centroid of the surface, and the second moments of its positions and normals.
pub(super) struct Moments {
    area: f64,
    centre: DVec3,
    /// The root of the mean squared distance from the centre, which becomes the unit of length.
    radius: f64,
    places: DMat3,
    normals: DMat3,
}

impl Moments {
    pub fn of(mesh: &Mesh) -> Self {
        let (mut area, mut sum) = (0.0, DVec3::ZERO);
        let (mut places, mut normals) = (DMat3::ZERO, DMat3::ZERO);
        sample(mesh, |r, n, weight| {
            area += weight;
            sum += r * weight;
            places += outer(r) * weight;
            normals += outer(n) * weight;
        });
        let centre = sum / area;
        let places = places / area - outer(centre);
        Self {
            area,
            centre,
            radius: trace(places).sqrt(),
            places: places / trace(places),
            normals: normals / area,
        }
    }

    pub fn numbers(&self, mesh: &Mesh) -> [f64; NUMBERS] {
        let (long, facing) = (direction_of(self.places), direction_of(self.normals));
        let (mut scalars, mut vectors) = ([0.0; 12], [DVec3::ZERO; 3]);
        sample(mesh, |point, n, weight| {
            let (r, weight) = ((point - self.centre) / self.radius, weight / self.area);
            let (far, height) = (r.length_squared(), n.dot(r));
            let (long_r, long_n, facing_n) = (long * r, long * n, facing * n);
            let twist = r.cross(n);
            let terms = [
                far * far,
                height.powi(2),
                height.powi(4),
                height.powi(2) * far,
                n.dot(long_n),
                n.dot(long_r) * height,
                n.dot(facing_n).powi(2),
                r.dot(long_r) * far,
                // A mirror turns the sign of these. They find threads and blades.
                twist.dot(long_n),
                twist.dot(facing_n),
                twist.dot(long_r) * height,
                r.dot(long_r.cross(long * long_r)),
            ];
            for (sum, term) in scalars.iter_mut().zip(terms) {
                *sum += term * weight;
            }
            for (sum, term) in vectors
                .iter_mut()
                .zip([r * far, n * height, r * height * height])
            {
                *sum += term * weight;
            }
        });
        // A far speck makes the fourth powers huge, and their rounding with them.
        let scale = scalars[0];
        let [thin, wide, _] = symmetric_eigen(self.places)
            .0
            .map(|value| value.max(0.0).sqrt());
        let [rare, _, usual] = symmetric_eigen(self.normals).0;
        let [a, b, c] = vectors.map(|vector| vector / scale.sqrt());
        let area = (self.area / self.radius.powi(2)).ln() / 4.0;
        let mut numbers = vec![thin, wide, area, rare, usual];
        numbers.extend([a, b, c].map(DVec3::length));
        // A mirror turns the sign of these too. They find a part whose holes lie the other way round.
        numbers.extend(
            [
                handedness(a, b, c),
                handedness(a, long * a, long * long * a),
                handedness(b, long * b, long * long * b),
                handedness(a, long * a, b),
            ]
            .map(|number| number * MIRROR_GAIN),
        );
        numbers.push(scale.ln() / 2.0);
        numbers.extend(scalars[1..8].iter().map(|sum| sum / scale));
        numbers.extend(scalars[8..].iter().map(|sum| sum / scale * MIRROR_GAIN));
        numbers.extend(
            self.corner_numbers(mesh)
                .map(|number| number / CORNER_SLACK),
        );
        std::array::from_fn(|index| numbers[index])
    }

    /// Each corner counts by its angle. Those around a vertex add up to the same, whether or not the
    /// file shares it between them, and whichever way a flat face was cut.
    fn corner_numbers(&self, mesh: &Mesh) -> [f64; 6] {
        let long = direction_of(self.places);
        let place = |corner: u32| {
            (Vec3::from(mesh.positions()[corner as usize]).as_dvec3() - self.centre) / self.radius
        };
        let (mut angles, mut far, mut along, mut mean) = (0.0, 0.0, 0.0, DVec3::ZERO);
        for [a, b, c] in mesh.triangles().iter().map(|triangle| triangle.map(place)) {
            let twice_area = (b - a).cross(c - a).length();
            let height = twice_area
                / a.distance(b)
                    .max(b.distance(c))
                    .max(c.distance(a))
                    .max(SLIVER);
            let share = (height / SLIVER - 1.0).clamp(0.0, 1.0);
            for [r, one, other] in [[a, b, c], [b, c, a], [c, a, b]] {
                let angle = share * twice_area.atan2((one - r).dot(other - r));
                angles += angle;
                far += angle * r.length();
                along += angle * r.dot(long * r) / r.length().max(1.0);
                mean += angle * r;
            }
        }
        // A cloud has no corners.
        let angles = f64::max(angles, 1.0);
        let mean = mean / angles;
        let turn = handedness(mean, long * mean, long * long * mean);
        [
            angles.ln() / 4.0,
            far / angles,
            along / angles,
            mean.length(),
            mean.dot(long * mean) / mean.length().max(FAINT),
            turn * MIRROR_GAIN,
        ]
    }
}
