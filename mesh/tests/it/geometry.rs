//! The shared check: polygons, strays and bad numbers.

use std::f64::consts::TAU;

use fastrand::Rng;
use shapeclip_mesh::Mesh;

use crate::support::*;

type Outline = Vec<[f64; 2]>;

/// One face, in a tilted plane or in a level one.
fn face(outline: &Outline, tilted: bool) -> String {
    let [cos, sin] = if tilted { [0.6, 0.8] } else { [1.0, 0.0] };
    let vertices: String = outline
        .iter()
        .map(|[x, y]| format!("v {} {y} {}\n", x * cos, x * sin))
        .collect();
    let corners: String = (1..=outline.len())
        .map(|index| format!(" {index}"))
        .collect();
    format!("{vertices}f{corners}\n")
}

fn shoelace(outline: &Outline) -> f64 {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    edges
        .map(|(a, b)| a[0] * b[1] - a[1] * b[0])
        .sum::<f64>()
        .abs()
        / 2.0
}

fn polar(corners: usize, turns: f64, mut radius: impl FnMut(f64) -> f64) -> Outline {
    let angles = (0..corners).map(|corner| corner as f64 / corners as f64 * TAU * turns);
    angles
        .map(|angle| (radius(angle), angle))
        .map(|(r, angle)| [r * angle.cos(), r * angle.sin()])
        .collect()
}

/// Teeth of random length above and below, on a grid, so that many corners are level or in line.
fn comb(teeth: usize, rng: &mut Rng) -> Outline {
    let mut side = |sign: f64| -> Outline {
        let heights: Vec<f64> = (0..teeth).map(|_| sign * f64::from(rng.u8(1..5))).collect();
        heights
            .iter()
            .enumerate()
            .flat_map(|(x, &y)| [[x as f64, y], [x as f64 + 1.0, y]])
            .collect()
    };
    side(-1.0)
        .into_iter()
        .chain(side(1.0).into_iter().rev())
        .collect()
}

fn spiral(corners: usize) -> Outline {
    let inner = polar(corners / 2, 2.5, |angle| angle + 1.0);
    polar(corners / 2, 2.5, |angle| angle + 2.0)
        .into_iter()
        .chain(inner.into_iter().rev())
        .collect()
}

/// A ring whose hole is joined to its outline by a slit.
fn keyhole(corners: usize) -> Outline {
    let [outer, inner] = [2.0, 1.0].map(|radius| polar(corners / 2, 1.0, |_| radius));
    [
        &outer[..],
        &[outer[0], inner[0]],
        &inner.iter().copied().rev().collect::<Outline>(),
    ]
    .concat()
}

#[test]
fn a_concave_face_keeps_its_area() {
    // Beyond 2000 corners there is no fallback to hide a fault of the sweep.
    let sizes = [20, 40, 100, 2400, 2500, 2600, 2700, 2800, 3000, 100_000];
    report(sizes.into_iter().enumerate().flat_map(|(seed, corners)| {
        let mut rng = Rng::with_seed(seed as u64);
        let outlines = [
            ("star", polar(corners, 1.0, |_| 0.1 + rng.f64())),
            ("comb", comb(corners / 4, &mut rng)),
            ("spiral", spiral(corners.max(60))),
            ("keyhole", keyhole(corners)),
        ];
        outlines.map(|(name, mut outline)| {
            let start = rng.usize(..outline.len());
            outline.rotate_left(start);
            if rng.bool() {
                outline.reverse();
            }
            let mesh = Mesh::from_bytes(face(&outline, seed % 2 == 0).as_bytes())
                .map_err(|error| error.to_string());
            (
                format!("{name} of {corners}"),
                mesh.and_then(|mesh| close(&[mesh.area()], &[shoelace(&outline)], 1e-6)),
            )
        })
    }));
}

#[test]
fn a_tangled_face_is_drawn_while_small_and_refused_when_large() {
    let mut rng = Rng::with_seed(0);
    for (corners, expected) in [(100, "read"), (50_000, "malformed")] {
        let outline = (0..corners).map(|_| [rng.f64(), rng.f64()]).collect();
        assert_eq!(
            outcome(Mesh::from_bytes(face(&outline, false).as_bytes())),
            expected
        );
    }
}

#[test]
fn only_a_small_far_fragment_is_a_stray() {
    let fragment =
        |at: f64, size: f64| format!("v {at} 0 0\nv {at} {size} 0\nv {at} 0 {size}\nf -1 -2 -3\n");
    let cases = [
        ("speck, far", fragment(50.0, 0.1), 3),
        ("speck, absurdly far", fragment(-1e60, 0.1), 3),
        (
            "specks on both sides",
            fragment(1e3, 0.1) + &fragment(-1e6, 0.1),
            6,
        ),
        ("tile, very far", fragment(1000.0, 1.0), 3),
        ("speck, near", fragment(3.0, 0.1), 0),
        ("second body", fragment(1000.0, 4.0), 0),
        (
            "speck on a long wire",
            fragment(50.0, 0.1) + "v 0 0 0\nv 0 0.001 0\nf -1 -2 -3\n",
            0,
        ),
    ];
    report(cases.map(|(name, extra, strays)| {
        let mesh = read(text_of("forms/ok/obj_plain.obj") + &extra);
        let outside = mesh
            .positions()
            .iter()
            .filter(|p| p.iter().map(|c| c * c).sum::<f32>() > 1.002)
            .count();
        (
            name,
            equal(
                (outside, mesh.warnings().len()),
                (strays, usize::from(strays > 0)),
            ),
        )
    }));
}

#[test]
fn a_far_offset_costs_no_precision() {
    let [near, far] =
        ["obj_plain.obj", "far.obj"].map(|name| read(bytes_of(&format!("forms/ok/{name}"))));
    assert_eq!(near.positions(), far.positions());
    assert_eq!(near.fingerprint(), far.fingerprint());
}

#[test]
fn a_few_bad_triangles_are_dropped_and_more_are_refused() {
    let positions = [
        [0.0; 3],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [f64::NAN, 0.0, 0.0],
        [1e300; 3],
    ];
    let with =
        |bad: &[[u32; 3]]| Mesh::from_triangles(&positions, &[&[[0, 1, 2]; 200][..], bad].concat());
    let mended = with(&[[0, 1, 3], [0, 1, 4]]).unwrap();
    assert_eq!(
        (
            mended.area(),
            mended.positions().len(),
            mended.warnings().len()
        ),
        (100.0, 3, 1)
    );
    assert_eq!(outcome(with(&[[0, 1, 3]; 3])), "not_finite");
    assert_eq!(outcome(with(&[[0, 1, 5]])), "bad_index");
}
