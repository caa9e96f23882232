//! Merges the points that lie closer together than a picture can show.

use glam::{Mat3, UVec3, Vec3};

use crate::mesh::Mesh;

/// Beyond this, cells are made coarser, so that any cloud costs about the same from here on.
const MOST_DOTS: usize = 150_000;
/// A fainter splat, of 255, is haze and not surface.
const LEAST_OPACITY: u8 = 40;

/// The mean of the points in each cell. A list that the cloud lacks is empty.
pub(super) struct Dots {
    pub points: Vec<Vec3>,
    /// From 0 to 255. Mirror images, which come last, have none.
    pub colors: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// One bit for each cell of a cube around the unit sphere.
struct Cells {
    side: u32,
    words: Vec<u64>,
}

impl Cells {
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

impl Dots {
    pub fn of(cloud: &Mesh, mut cell: f32) -> Self {
        let (colors, normals) = (cloud.colors(), cloud.normals());
        let strongest = colors.into_iter().flatten().map(|color| color[3]).max();
        let least = LEAST_OPACITY.min(strongest.unwrap_or(0));
        let solid = || {
            let all = cloud
                .positions()
                .iter()
                .copied()
                .map(Vec3::from)
                .enumerate();
            all.filter(|&(index, _)| colors.is_none_or(|colors| colors[index][3] >= least))
        };
        let (cells, ranks, count) = loop {
            let cells = Cells::holding(solid().map(|(_, point)| point), cell);
            let ranks = cells.ranks();
            match ranks[ranks.len() - 1] {
                count @ ..=MOST_DOTS => break (cells, ranks, count),
                count => cell *= 1.1 * (count as f32 / MOST_DOTS as f32).cbrt(),
            }
        };

        let sums = |is_wanted: bool| vec![Vec3::ZERO; if is_wanted { count } else { 0 }];
        let mut dots = Self {
            points: sums(true),
            colors: sums(colors.is_some()),
            normals: sums(normals.is_some()),
        };
        let mut merged = vec![0_u32; count];
        for (index, point) in solid() {
            let (word, bit) = cells.place(point);
            let dot = ranks[word] + (cells.words[word] & (bit - 1)).count_ones() as usize;
            merged[dot] += 1;
            // A running mean, as a sum of millions would lose its last digits.
            let share = 1.0 / merged[dot] as f32;
            dots.points[dot] = dots.points[dot].lerp(point, share);
            if let Some([r, g, b, _]) = colors.map(|colors| colors[index].map(f32::from)) {
                dots.colors[dot] = dots.colors[dot].lerp(Vec3::new(r, g, b), share);
            }
            if let Some(normals) = normals {
                dots.normals[dot] = normals[index].into();
            }
        }
        dots
    }

    pub fn turn(&mut self, turn: Mat3) {
        for vector in self.points.iter_mut().chain(&mut self.normals) {
            *vector = turn * *vector;
        }
    }
}
