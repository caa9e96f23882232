//! A grid that says how near each of its nodes is to the surface.

use glam::Vec3;

/// From this value on, a node is inside the solid: three quarters of a cell from a point.
pub(super) const INSIDE: u8 = 128;
/// The distance in cells at which a point no longer shows.
const FADE_CELLS: f32 = 1.5;

pub(super) struct VoxelGrid {
    /// 255 on a point, falling to 0. Values between place the surface finer than the grid does.
    pub values: Vec<u8>,
    /// From a node to the next, along each axis.
    pub strides: [usize; 3],
    pub cell: f32,
    origin: Vec3,
    /// The side of the cube that closes holes, in nodes.
    cube: usize,
}

impl VoxelGrid {
    /// An empty grid, with room for a cube of the side `hole` all around the points.
    pub fn around(points: &[Vec3], cell: f32, hole: f32) -> Self {
        let cube = ((hole / cell).round() as usize).max(1);
        let low = points.iter().copied().fold(Vec3::MAX, Vec3::min);
        let high = points.iter().copied().fold(Vec3::MIN, Vec3::max);
        // A row's margin before its points is also the margin after those of the row before.
        let origin = low - (cube + 3) as f32 * cell;
        let [x, y, z] = ((high - origin) / cell).to_array().map(|n| n as usize + 5);
        Self {
            values: vec![0; x * y * z],
            strides: [1, x, x * y],
            cell,
            origin,
            cube,
        }
    }

    pub fn place_of(&self, node: usize) -> Vec3 {
        let [_, row, plane] = self.strides;
        let steps = [node % row, node % plane / row, node / plane];
        self.origin + Vec3::from(steps.map(|step| step as f32)) * self.cell
    }

    /// Adds a small cube around a point, which lies within the box of those given at first.
    #[inline]
    pub fn add(&mut self, point: Vec3) {
        let at = (point - self.origin) / self.cell;
        let first = (at - 0.5).as_uvec3();
        let [along_x, along_y, along_z] = (at - first.as_vec3()).to_array().map(|offset| {
            [0.0, 1.0, 2.0].map(|node| (255.0 * (1.0 - (offset - node).abs() / FADE_CELLS)) as u8)
        });
        let [_, row, plane] = self.strides;
        let corner = first.x as usize + first.y as usize * row + first.z as usize * plane;
        for (z, near_z) in along_z.into_iter().enumerate() {
            for (y, near_y) in along_y.into_iter().enumerate() {
                let nodes = &mut self.values[corner + z * plane + y * row..][..3];
                for (value, near_x) in nodes.iter_mut().zip(along_x) {
                    *value = near_x.min(near_y).min(near_z).max(*value);
                }
            }
        }
    }

    /// Makes solid all that the cube cannot reach from outside without touching a point: a
    /// morphological closing. It leaves the solid a cell thicker, so that thin parts stay whole.
    pub fn close_holes(&mut self) {
        let mut before = vec![0; self.values.len()];
        for shift in self.shifts(self.cube + 1) {
            before.copy_from_slice(&self.values);
            for (value, &ahead) in self.values.iter_mut().zip(&before[shift..]) {
                *value = ahead.max(*value);
            }
        }
        self.fill_cavities();
        for shift in self.shifts(self.cube) {
            before.copy_from_slice(&self.values);
            self.values[..shift].fill(0);
            for (value, &behind) in self.values[shift..].iter_mut().zip(&before) {
                *value = behind.min(*value);
            }
        }
    }

    /// Shifts that sweep a node through a cube of this side. Each about doubles what is swept.
    fn shifts(&self, side: usize) -> Vec<usize> {
        let swept = std::iter::successors(Some(1), |length| Some(length * 2));
        let steps = swept.map_while(|length| Some(side.checked_sub(length)?.min(length)));
        let shifts = steps.flat_map(|step| self.strides.map(|stride| stride * step));
        shifts.filter(|&shift| shift > 0).collect()
    }

    /// Makes solid what cannot be reached from outside, row by row.
    fn fill_cavities(&mut self) {
        let mut is_cavity = Vec::from_iter(self.values.iter().map(|&value| value < INSIDE));
        let ([_, row, plane], nodes) = (self.strides, self.values.len());
        let mut waiting = vec![0];
        while let Some(node) = waiting.pop() {
            if !is_cavity[node] {
                continue;
            }
            let before = is_cavity[..node].iter().rev().take_while(|&&open| open);
            let after = is_cavity[node..].iter().take_while(|&&open| open);
            let run = node - before.count()..node + after.count();
            is_cavity[run.clone()].fill(false);
            for step in [row, plane] {
                let behind = run.start.saturating_sub(step)..run.end.saturating_sub(step);
                let ahead = nodes.min(run.start + step)..nodes.min(run.end + step);
                for beside in [behind, ahead] {
                    let mut was_open = false;
                    for (node, &is_open) in beside.clone().zip(&is_cavity[beside]) {
                        if is_open && !was_open {
                            waiting.push(node);
                        }
                        was_open = is_open;
                    }
                }
            }
        }
        for (value, is_cavity) in self.values.iter_mut().zip(is_cavity) {
            *value = if is_cavity { u8::MAX } else { *value };
        }
    }
}
