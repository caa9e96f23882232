//! The boundary of the solid as quadrilaterals, by the method of surface nets.

use glam::Vec3;

use super::grid::{INSIDE, VoxelGrid};

/// One vertex in each cell that the boundary passes, and one face across each edge that it cuts.
pub(super) fn of(grid: &VoxelGrid) -> (Vec<Vec3>, Vec<[u32; 4]>) {
    let (values, strides) = (&grid.values, grid.strides);
    // The sum of the cuts on a cell's edges, and their number.
    let mut cuts: Vec<(Vec3, f32)> = Vec::new();
    let mut vertex_of_cell = vec![u32::MAX; values.len()];
    let mut quads = Vec::new();
    for (axis, stride) in strides.into_iter().enumerate() {
        let (u, v) = (strides[(axis + 1) % 3], strides[(axis + 2) % 3]);
        let edges = values.iter().zip(&values[stride..]).enumerate();
        for (node, (&here, &next)) in edges.skip(u + v) {
            if (here >= INSIDE) == (next >= INSIDE) {
                continue;
            }
            let [from, to] = [here, next].map(f32::from);
            let share = (f32::from(INSIDE) - 0.5 - from) / (to - from);
            let cut = grid.place_of(node) + Vec3::AXES[axis] * share * grid.cell;
            let mut quad = [node, node - u, node - u - v, node - v].map(|cell| {
                if vertex_of_cell[cell] == u32::MAX {
                    vertex_of_cell[cell] = cuts.len() as u32;
                    cuts.push((Vec3::ZERO, 0.0));
                }
                let (sum, count) = &mut cuts[vertex_of_cell[cell] as usize];
                (*sum, *count) = (*sum + cut, *count + 1.0);
                vertex_of_cell[cell]
            });
            if next >= INSIDE {
                quad.reverse();
            }
            quads.push(quad);
        }
    }
    (cuts.iter().map(|(sum, count)| sum / count).collect(), quads)
}
