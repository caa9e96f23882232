//! Voxel downsampling, which merges the points that lie closer together than a picture can show.

use glam::{Mat3, UVec3, Vec3};

use crate::mesh::Mesh;

/// Beyond this, cells are made coarser, so that any cloud costs about the same from here on.
const MOST_POINTS: usize = 150_000;
/// A fainter splat, of 255, is haze and not surface.
const LEAST_OPACITY: u8 = 40;

/// The mean of the points in each cell. A list that the cloud lacks is empty.
pub(super) struct Downsampled {
    pub points: Vec<Vec3>,
    /// From 0 to 255. Mirror images, which come last, have none.
    pub colors: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// One bit for each cell of a cube around the unit sphere.
struct Occupancy {
    side: u32,
    words: Vec<u64>,
}

impl Occupancy {
    fn holding(points: impl Iterator<Item = Vec3>, cell: f32) -> Self {
        let side = (2.0 / cell) as u32;
        let words = vec![0; (side.pow(3) as usize).div_ceil(64)];
        let mut cells = Self { side, words };
        for point in points {
            let (word, bit) = cells.place(point);
            cells.words[word] |= bit;
        }
        cells
    }

    #[inline]
    fn place(&self, point: Vec3) -> (usize, u64) {
        let at = ((point + 1.0) * (self.side as f32 / 2.0)).as_uvec3();
        let at = at.min(UVec3::splat(self.side - 1));
        let index = (at.z * self.side + at.y) * self.side + at.x;
        (index as usize / 64, 1 << (index % 64))
    }

    /// For each word, how many cells before it hold a point; and last, how many do in all.
    fn ranks(&self) -> Vec<usize> {
        let running = self.words.iter().scan(0, |sum, word| {
            *sum += word.count_ones() as usize;
            Some(*sum)
        });
        std::iter::once(0).chain(running).collect()
    }
}

impl Downsampled {
    pub fn of(mesh: &Mesh, mut cell: f32) -> Self {
        let (colors, normals) = (mesh.colors(), mesh.normals());
        let strongest = colors.into_iter().flatten().map(|color| color[3]).max();
        let least = LEAST_OPACITY.min(strongest.unwrap_or(0));
        let solid = || {
            let all = mesh.positions().iter().copied().map(Vec3::from).enumerate();
            all.filter(|&(index, _)| colors.is_none_or(|colors| colors[index][3] >= least))
        };
        let (cells, ranks, count) = loop {
            let cells = Occupancy::holding(solid().map(|(_, point)| point), cell);
            let ranks = cells.ranks();
            match ranks[ranks.len() - 1] {
                count @ ..=MOST_POINTS => break (cells, ranks, count),
                count => cell *= 1.1 * (count as f32 / MOST_POINTS as f32).cbrt(),
            }
        };

        let sums = |is_wanted: bool| vec![Vec3::ZERO; if is_wanted { count } else { 0 }];
        let mut cloud = Self {
            points: sums(true),
            colors: sums(colors.is_some()),
            normals: sums(normals.is_some()),
        };
        let mut merged = vec![0_u32; count];
        for (index, point) in solid() {
            let (word, bit) = cells.place(point);
            let at = ranks[word] + (cells.words[word] & (bit - 1)).count_ones() as usize;
            merged[at] += 1;
            // A running mean, as a sum of millions would lose its last digits.
            let share = 1.0 / merged[at] as f32;
            cloud.points[at] = cloud.points[at].lerp(point, share);
            if let Some([r, g, b, _]) = colors.map(|colors| colors[index].map(f32::from)) {
                cloud.colors[at] = cloud.colors[at].lerp(Vec3::new(r, g, b), share);
            }
            if let Some(normals) = normals {
                cloud.normals[at] = normals[index].into();
            }
        }
        cloud
    }

    pub fn turn(&mut self, turn: Mat3) {
        for vector in self.points.iter_mut().chain(&mut self.normals) {
            *vector = turn * *vector;
        }
    }
}
