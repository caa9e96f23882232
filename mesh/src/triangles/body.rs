//! Finds the main body of a mesh, so that a stray fragment does not shrink it to a dot.

use glam::DVec3;
use shapeclip_formats::scene::Surface;

use crate::measure::{BoundingSphere, corners, median, points, triangle_area};

/// Triangles are strays when they hold at most this share of the area, and the nearest of them is
/// this many times farther from the middle than anything else. At 20, the rest would be a dot.
const STRAY_RULES: [(f64, f64); 2] = [(0.02, 5.0), (0.2, 20.0)];

pub(super) fn surface_area(surface: &Surface) -> f64 {
    let triangles = surface.triangles.iter();
    triangles.map(|t| triangle_area(corners(surface, t))).sum()
}

/// The sphere around the main body, and how many triangles stray outside it.
pub(super) fn find(surface: &Surface, area: f64) -> (BoundingSphere, usize) {
    let middle = median_point(surface, area);
    let (reach, strays) = reach_of_body(surface, area, middle);
    let is_near = |point: &DVec3| (point - middle).abs().max_element() <= reach;
    let near = points(&surface.positions).filter(is_near);
    (BoundingSphere::of(near), strays)
}

/// The median of points spread evenly over the area.
fn median_point(surface: &Surface, area: f64) -> DVec3 {
    const SAMPLES: usize = 101;
    let (mut samples, mut covered) = (Vec::with_capacity(SAMPLES), 0.0);
    for triangle in &surface.triangles {
        let [a, b, c] = corners(surface, triangle);
        covered += triangle_area([a, b, c]);
        while covered * SAMPLES as f64 > (samples.len() as f64 + 0.5) * area {
            samples.push((a + b + c) / 3.0);
        }
    }
    median(&samples)
}

/// The triangles whose distances from the middle have the same binary exponent.
#[derive(Clone, Copy, Default)]
struct Shell {
    triangles: usize,
    area: f64,
    nearest: f64,
    farthest: f64,
}

/// How far the body reaches from the middle along any axis, and how many triangles lie beyond it.
fn reach_of_body(surface: &Surface, area: f64, middle: DVec3) -> (f64, usize) {
    let empty = Shell {
        nearest: f64::INFINITY,
        ..Shell::default()
    };
    let mut shells = vec![empty; 2048];
    for triangle in &surface.triangles {
        let [a, b, c] = corners(surface, triangle);
        let (low, high) = (a.min(b).min(c) - middle, a.max(b).max(c) - middle);
        let nearest = low.max(-high).max_element().max(0.0).abs();
        let shell = &mut shells[(nearest.to_bits() >> 52) as usize];
        shell.triangles += 1;
        shell.area += triangle_area([a, b, c]);
        shell.nearest = shell.nearest.min(nearest);
        shell.farthest = shell.farthest.max(high.max(-low).max_element());
    }
    let (mut reach, mut area_left, mut triangles_left) = (0.0, area, surface.triangles.len());
    for shell in shells.iter().filter(|shell| shell.triangles > 0) {
        let stray = |&(share, times): &(f64, f64)| {
            area_left <= share * area && shell.nearest > times * reach
        };
        if STRAY_RULES.iter().any(stray) {
            break;
        }
        reach = shell.farthest.max(reach);
        area_left -= shell.area;
        triangles_left -= shell.triangles;
    }
    (reach, triangles_left)
}
