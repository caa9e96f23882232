//! Draws points from a surface at random, as the benchmarks for point clouds do.

use fastrand::Rng;
use glam::DVec3;
use shapeclip_formats::{Error, Limits};

use crate::mesh::{Kind, Mesh};

impl Mesh {
    /// A cloud of `count` points, each anywhere on the surface with equal chance, and with neither
    /// colours nor normals. Of a cloud, it is at most `count` of its own points.
    ///
    /// They lie in the space of [`Self::positions`], and depend only on `seed` and the shape.
    pub fn sample_points(&self, count: usize, seed: u64) -> Result<Self, Error> {
        Limits::default().check_points(count)?;
        let fingerprint = self.fingerprint();
        let shape = u64::from_le_bytes(std::array::from_fn(|i| fingerprint[i]));
        let mut random = Rng::with_seed(seed ^ shape);
        let points = match self.kind() {
            Kind::Mesh => self.points_on_triangles(count, &mut random),
            _ => {
                let all = self.positions().iter().map(|point| point.map(f64::from));
                random.choose_multiple(all, count)
            }
        };
        Self::from_points(&points, None, None)
    }

    fn points_on_triangles(&self, count: usize, random: &mut Rng) -> Vec<[f64; 3]> {
        let corner = |index: u32| DVec3::from(self.positions()[index as usize].map(f64::from));
        let mut total = 0.0;
        let area_so_far = Vec::from_iter(self.triangles().iter().map(|triangle| {
            let [a, b, c] = triangle.map(corner);
            total += (b - a).cross(c - a).length();
            total
        }));
        let point = |_| {
            let drawn = random.f64() * total;
            let index = area_so_far.partition_point(|&area| area <= drawn);
            let [a, b, c] = self.triangles()[index.min(self.triangles().len() - 1)].map(corner);
            let (along, across) = (random.f64().sqrt(), random.f64());
            a.lerp(b.lerp(c, across), along).into()
        };
        (0..count).map(point).collect()
    }
}
