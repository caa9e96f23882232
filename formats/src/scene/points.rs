//! Point clouds and Gaussian splats.

use super::surface::keep;

/// The shape of one Gaussian. Its centre is a position, and its opacity the alpha of a colour.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Splat {
    /// The standard deviation along each of its own axes, in the units of the positions.
    pub scale: [f32; 3],
    /// The quaternion `[x, y, z, w]` that turns those axes into the file's.
    pub rotation: [f32; 4],
}

/// Points in the file's own unit. Each other list is empty, or as long as `positions`.
#[derive(Default)]
pub struct Points {
    /// A depth camera writes NaN where it saw nothing.
    pub positions: Vec<[f64; 3]>,
    /// In sRGB.
    pub colors: Vec<[u8; 4]>,
    /// Of any length.
    pub normals: Vec<[f32; 3]>,
    /// Where there are splats, there are colours too.
    pub splats: Vec<Splat>,
}

impl Points {
    /// Keeps the points for whose index `is_kept` is true, and returns how many were removed.
    pub fn retain(&mut self, is_kept: impl Fn(&Self, usize) -> bool) -> usize {
        let kept = Vec::from_iter((0..self.positions.len()).map(|index| is_kept(self, index)));
        keep(&mut self.positions, &kept);
        keep(&mut self.colors, &kept);
        keep(&mut self.normals, &kept);
        keep(&mut self.splats, &kept);
        kept.len() - self.positions.len()
    }
}
