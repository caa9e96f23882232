//! Which axes may point up, told from the geometry before any view is drawn.
//!
//! Most things are mirrored from left to right, and hardly any from top to bottom. So the more
//! lopsided a shape is along an axis, the likelier that axis is its up or its down.

use ndarray::{Array3, Axis as GridAxis};

use crate::{Axis, Mesh, Rotation};

const SAMPLES: usize = 4096;
const GRID_SIDE: usize = 6;
/// An axis with less than this share of the greatest lopsidedness is taken for a mirror's.
const MIRROR_BELOW: f32 = 0.2;
/// What sampling alone gives to a shape that is mirrored every way, with a margin.
const SAMPLING_NOISE: f32 = 0.02;

type Point = [f32; 3];

/// The likeliest first, starting with the format's convention unless the shape is mirrored there.
pub(super) fn likely_ups(mesh: &Mesh, rotation: Rotation) -> Vec<Axis> {
    let points = surface_points(mesh)
        .into_iter()
        .map(|point| rotation.apply(point));
    let lopsided = lopsidedness(&points.collect::<Vec<_>>());
    let least = MIRROR_BELOW * lopsided.into_iter().fold(0.0, f32::max) - SAMPLING_NOISE;
    let mut axes = Vec::from(Axis::ALL);
    axes.retain(|axis| lopsided[axis.dimension()] >= least);
    axes.sort_by(|a, b| lopsided[b.dimension()].total_cmp(&lopsided[a.dimension()]));
    let convention = Axis::of_format(mesh);
    axes.sort_by_key(|&axis| axis != convention);
    axes
}

/// Spread evenly by area over the main body, and the same on every call.
fn surface_points(mesh: &Mesh) -> Vec<Point> {
    let in_body = |corner: &Point| corner.iter().all(|value| value.abs() <= 1.001);
    let triangles = || {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.positions()[index as usize]);
        mesh.triangles()
            .iter()
            .map(corners)
            .filter(|corners| corners.iter().all(in_body))
    };
    let spacing = triangles().map(double_area).sum::<f64>() / SAMPLES as f64;
    let (mut points, mut covered) = (Vec::with_capacity(SAMPLES), 0.0);
    for [a, b, c] in triangles() {
        covered += double_area([a, b, c]);
        while (points.len() as f64 + 0.5) * spacing < covered {
            // Steps by the plastic number's powers fill a square evenly; half of it is folded over.
            let [u, v] = [0.754_877_666, 0.569_840_291]
                .map(|step| (step * points.len() as f64).fract() as f32);
            let [u, v] = if u + v > 1.0 {
                [1.0 - u, 1.0 - v]
            } else {
                [u, v]
            };
            points.push([0, 1, 2].map(|i| a[i] + u * (b[i] - a[i]) + v * (c[i] - a[i])));
        }
    }
    points
}

fn double_area([a, b, c]: [Point; 3]) -> f64 {
    let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|i| f64::from(corner[i] - a[i])));
    let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
    cross.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// For x, y and z, the share of the points that would have to move to make the shape mirrored.
fn lopsidedness(points: &[Point]) -> [f32; 3] {
    let extreme = |start, pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|i| points.iter().map(|point| point[i]).fold(start, pick))
    };
    let (low, high) = (
        extreme(f32::INFINITY, f32::min),
        extreme(f32::NEG_INFINITY, f32::max),
    );
    let mut grid = Array3::<f32>::zeros([GRID_SIDE; 3]);
    for point in points {
        // A flat shape lies in the middle of the axis that it lacks.
        let place = [0, 1, 2].map(|i| {
            let share = 0.5 + (point[i] - (low[i] + high[i]) / 2.0) / (high[i] - low[i]).max(1e-3);
            share * (GRID_SIDE - 1) as f32
        });
        // Shared among the eight nearest nodes, so that no point jumps between cells.
        for corner in 0..8 {
            let node = [0, 1, 2].map(|i| place[i] as usize + (corner >> i & 1));
            if let Some(weight) = grid.get_mut(node) {
                *weight += (0..3)
                    .map(|i| 1.0 - (place[i] - node[i] as f32).abs())
                    .product::<f32>();
            }
        }
    }
    [0, 1, 2].map(|dimension| {
        let mut mirrored = grid.view();
        mirrored.invert_axis(GridAxis(dimension));
        (&grid - &mirrored).mapv(f32::abs).sum() / (2 * points.len().max(1)) as f32
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ups(name: &str, rotation: Rotation) -> Vec<&'static str> {
        let mesh = Mesh::open(format!(
            "{}/../examples/{name}.obj",
            env!("CARGO_MANIFEST_DIR")
        ));
        likely_ups(&mesh.unwrap(), rotation)
            .into_iter()
            .map(Axis::name)
            .collect()
    }

    #[test]
    fn mirrored_axes_are_left_out_and_the_convention_comes_first() {
        assert_eq!(ups("table", Rotation::default()), ["y", "-y"]);
        assert_eq!(ups("table", Rotation::of_axes(1)), ["z", "-z"]);
        let chair = ups("chair", Rotation::default());
        assert!(
            chair.len() == 4 && chair[0] == "y" && !chair.contains(&"x"),
            "{chair:?}"
        );
    }

    #[test]
    fn a_shape_that_is_mirrored_every_way_keeps_all_axes() {
        let square = [
            [0.0, 0.0, 0.0],
            [1.0, 0.0, 0.0],
            [1.0, 1.0, 0.0],
            [0.0, 1.0, 0.0],
        ];
        let mesh = Mesh::from_triangles(&square, &[[0, 1, 2], [0, 2, 3]]).unwrap();
        assert_eq!(likely_ups(&mesh, Rotation::default()).len(), 6);
    }
}
