//! Triangulates a large polygon in O(n log n): a sweep from top to bottom cuts it into monotone
//! pieces, and each piece is then triangulated with a stack.
//!
//! `earcut` can take cubic time and cannot be stopped, so it gets only small or tangled faces.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::DVec2;

/// The triangles of a counter-clockwise outline, or `None` if it crosses itself.
pub(super) fn triangulate(outline: &[DVec2]) -> Option<Vec<[u32; 3]>> {
    let distinct = |&corner: &usize| outline[corner] != outline[(corner + 1) % outline.len()];
    let corners: Vec<usize> = (0..outline.len()).filter(distinct).collect();
    let points = nudged_inwards(
        &corners
            .iter()
            .map(|&corner| outline[corner])
            .collect::<Vec<_>>(),
    );

    let mut triangles = Vec::with_capacity(points.len());
    let mut add = |triangle: [usize; 3]| triangles.push(triangle.map(|i| corners[i] as u32));
    // Diagonals never cross, so they nest like brackets along the outline.
    let mut diagonals = diagonals(&points)?;
    diagonals.sort_unstable_by_key(|&(low, high)| (high, std::cmp::Reverse(low)));
    let (mut diagonals, mut open) = (diagonals.into_iter().peekable(), Vec::new());
    for corner in 0..points.len() {
        open.push(corner);
        while let Some((low, _)) = diagonals.next_if(|&(_, high)| high == corner) {
            let start = open.binary_search(&low).ok()?;
            triangulate_monotone(&points, &open[start..], &mut add);
            open.truncate(start + 1);
            open.push(corner);
        }
    }
    triangulate_monotone(&points, &open, &mut add);

    // Signed areas always add up to the outline's, so any overlap shows as a negative one.
    let areas = triangles
        .iter()
        .map(|t| t.map(|i| outline[i as usize]))
        .map(|[a, b, c]| turn(a, b, c));
    let (covered, overlap) = areas.fold((0.0, 0.0), |(sum, low), area: f64| {
        (sum + area, low - area.min(0.0))
    });
    let area: f64 = outline
        .windows(2)
        .map(|edge| turn(outline[0], edge[0], edge[1]))
        .sum();
    (overlap + (covered - area).abs() <= area * 1e-6).then_some(triangles)
}

/// Positive where `a`, `b` and `c` turn left.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

/// The order of the sweep: downwards, and to the right along a level.
fn sweep_order(a: DVec2, b: DVec2) -> Ordering {
    (b.y + 0.0)
        .total_cmp(&(a.y + 0.0))
        .then(a.x.total_cmp(&b.x))
}

/// Exporters join a hole to its outline by a slit of no width. This opens the slit.
fn nudged_inwards(points: &[DVec2]) -> Vec<DVec2> {
    let step = points
        .iter()
        .map(|point| point.abs().max_element())
        .fold(0.0, f64::max)
        * 1e-11;
    let nudged = |corner: usize| {
        let [before, here, after] =
            [points.len() - 1, 0, 1].map(|ahead| points[(corner + ahead) % points.len()]);
        let (arriving, leaving) = (
            (here - before).normalize_or_zero(),
            (after - here).normalize_or_zero(),
        );
        here + (arriving + leaving).perp().normalize_or(arriving) * step
    };
    (0..points.len()).map(nudged).collect()
}

/// A downward edge that the sweep line crosses. Edges are ordered from left to right.
#[derive(PartialEq)]
struct Edge {
    top: DVec2,
    bottom: DVec2,
}

impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        if sweep_order(self.top, other.top).is_lt() {
            return other.cmp(self).reverse();
        }
        let side = |point| {
            turn(other.top, other.bottom, point)
                .partial_cmp(&0.0)
                .unwrap_or(Ordering::Equal)
        };
        side(self.top).then_with(|| side(self.bottom))
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Eq for Edge {}

/// The last corner seen between an edge and the next boundary to its right.
#[derive(Clone, Copy)]
struct Helper {
    corner: usize,
    /// Two pieces met there, so it still needs a diagonal downwards.
    merges: bool,
}

/// Pairs of corners, lower index first, that cut the polygon into monotone pieces.
fn diagonals(points: &[DVec2]) -> Option<Vec<(usize, usize)>> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_unstable_by(|&a, &b| sweep_order(points[a], points[b]));
    let (mut crossed, mut diagonals) = (BTreeMap::<Edge, Helper>::new(), Vec::new());
    for corner in order {
        let [before, here, after] =
            [points.len() - 1, 0, 1].map(|ahead| points[(corner + ahead) % points.len()]);
        let (arrives_down, leaves_down) = (
            sweep_order(before, here).is_lt(),
            sweep_order(here, after).is_lt(),
        );
        let reflex = turn(before, here, after) < 0.0;
        let (splits, merges) = (
            reflex && !arrives_down && leaves_down,
            reflex && arrives_down && !leaves_down,
        );
        let mut connect = |to: Helper, always: bool| {
            if always || to.merges {
                diagonals.push((corner.min(to.corner), corner.max(to.corner)));
            }
        };
        if arrives_down {
            connect(
                crossed.remove(&Edge {
                    top: before,
                    bottom: here,
                })?,
                false,
            );
        }
        if splits || merges || !(arrives_down || leaves_down) {
            let (_, left) = crossed
                .range_mut(
                    ..Edge {
                        top: here,
                        bottom: here,
                    },
                )
                .next_back()?;
            connect(std::mem::replace(left, Helper { corner, merges }), splits);
        }
        if leaves_down {
            crossed.insert(
                Edge {
                    top: here,
                    bottom: after,
                },
                Helper {
                    corner,
                    merges: false,
                },
            );
        }
    }
    Some(diagonals)
}

/// Adds counter-clockwise triangles for a piece that every level line crosses at most twice.
fn triangulate_monotone(points: &[DVec2], piece: &[usize], add: &mut impl FnMut([usize; 3])) {
    let count = piece.len();
    let mut places: Vec<usize> = (0..count).collect();
    places.sort_unstable_by(|&a, &b| sweep_order(points[piece[a]], points[piece[b]]));
    let [top, second, .., bottom] = places[..] else {
        return;
    };
    let steps_from_top = |place: usize| (place + count - top) % count;
    let is_left = |place| steps_from_top(place) < steps_from_top(bottom);

    let (mut stack, mut stack_is_left) = (vec![piece[top], piece[second]], is_left(second));
    for &place in &places[2..] {
        let corner = piece[place];
        let sees_all = place == bottom || is_left(place) != stack_is_left;
        let previous = stack[stack.len() - 1];
        while let [.., upper, lower] = stack[..] {
            let [a, b, c] = if stack_is_left {
                [upper, lower, corner]
            } else {
                [lower, upper, corner]
            };
            if !sees_all && turn(points[a], points[b], points[c]) <= 0.0 {
                break;
            }
            add([a, b, c]);
            stack.pop();
        }
        if sees_all {
            (stack[0], stack_is_left) = (previous, is_left(place));
        }
        stack.push(corner);
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use glam::DVec2;

    use super::{triangulate, turn};

    fn edges(outline: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
        (0..outline.len()).map(|i| [outline[i], outline[(i + 1) % outline.len()]])
    }

    fn twice_the_area(outline: &[DVec2]) -> f64 {
        edges(outline).map(|[a, b]| a.perp_dot(b)).sum()
    }

    /// Whether two edges share more than an end.
    fn collide([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
        let splits = |p: DVec2, q: DVec2, r| turn(p, q, r) == 0.0 && (p - r).dot(q - r) < 0.0;
        let cross = turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0;
        cross || splits(a, b, c) || splits(a, b, d) || splits(c, d, a) || splits(c, d, b)
    }

    /// Grows a triangle by pulling its edges to random points. On a small grid many corners are
    /// level or in line, and all arithmetic is exact.
    fn simple_outline(rng: &mut Rng) -> Vec<DVec2> {
        let side = rng.u8(3..20);
        let mut outline = vec![DVec2::ZERO, DVec2::X, DVec2::Y];
        for _ in 0..rng.usize(..1000) {
            let corner = DVec2::new(rng.u8(..side).into(), rng.u8(..side).into());
            let place = rng.usize(..outline.len());
            let pulled = [outline[place], outline[(place + 1) % outline.len()]];
            let new = pulled.map(|end| [end, corner]);
            let is_clear = |edge| edge == pulled || !new.iter().any(|&new| collide(new, edge));
            if !outline.contains(&corner)
                && !collide(new[0], new[1])
                && edges(&outline).all(is_clear)
            {
                outline.insert(place + 1, corner);
            }
        }
        if twice_the_area(&outline) < 0.0 {
            outline.reverse();
        }
        outline
    }

    #[test]
    fn triangles_cover_any_simple_outline_exactly() {
        for seed in 0..2000 {
            let outline = simple_outline(&mut Rng::with_seed(seed));
            let triangles = triangulate(&outline).unwrap_or_default();
            let corners = triangles.iter().map(|t| t.map(|i| outline[i as usize]));
            // Unsigned, so that a triangle outside the outline cannot cancel an overlap.
            let covered: f64 = corners.map(|[a, b, c]| turn(a, b, c).abs()).sum();
            assert_eq!(
                (triangles.len(), covered),
                (outline.len() - 2, twice_the_area(&outline)),
                "seed {seed}: {outline:?}"
            );
        }
    }
}
