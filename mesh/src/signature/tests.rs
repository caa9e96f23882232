use fastrand::Rng;
use glam::{DMat3, DQuat};

use super::*;

type Triangles = Vec<[DVec3; 3]>;

fn signature(triangles: &Triangles, change: impl Fn(DVec3) -> DVec3) -> Signature {
    let rounded = |corner: &DVec3| change(*corner).as_vec3().as_dvec3().to_array();
    let positions = Vec::from_iter(triangles.iter().flatten().map(rounded));
    let corners = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|k| 3 * index + k));
    Signature::of(&Mesh::from_triangles(&positions, &Vec::from_iter(corners)).unwrap())
}

fn cuboid(corner: [f64; 3], size: [f64; 3]) -> Triangles {
    let sides = DMat3::from_diagonal(size.into());
    let faces = (0..6).flat_map(|face| {
        let [across, u, v] = [0, 1, 2].map(|k| sides.col((face + k) % 3));
        let a = DVec3::from(corner) + across * (face / 3) as f64;
        [[a, a + u, a + u + v], [a, a + u + v, a + v]]
    });
    faces.collect()
}

/// A band that winds round an axis, as a thread does.
fn helix() -> Triangles {
    let at = |step: usize, radius: f64| {
        let angle = step as f64 * std::f64::consts::TAU / 24.0;
        DVec3::new(radius * angle.cos(), radius * angle.sin(), angle / 20.0)
    };
    let band = |i| {
        let [a, b, c, d] = [at(i, 0.8), at(i, 1.0), at(i + 1, 1.0), at(i + 1, 0.8)];
        [[a, b, c], [a, c, d]]
    };
    (0..240).flat_map(band).collect()
}

/// A block with a small knob off all its planes of symmetry.
fn knobbed() -> Triangles {
    [
        cuboid([0.0; 3], [5.0, 3.0, 2.0]),
        cuboid([3.5, 2.0, 2.0], [0.5; 3]),
    ]
    .concat()
}

#[test]
fn a_copy_is_found_however_it_is_moved_scaled_turned_and_cut() {
    let mut random = Rng::with_seed(1);
    let shapes = [
        cuboid([0.0; 3], [1.0; 3]),
        cuboid([0.0; 3], [9.0, 0.1, 0.1]),
        helix(),
        knobbed(),
    ];
    for (index, shape) in shapes.iter().cycle().take(200).enumerate() {
        let turn = DQuat::from_array([(); 4].map(|()| random.f64() - 0.5)).normalize();
        let scale = 10f64.powf(6.0 * random.f64() - 3.0);
        let shift = DVec3::from([(); 3].map(|()| 200.0 * random.f64()));
        let other_diagonal = |&[[a, b, c], [_, _, d]]: &[[DVec3; 3]; 2]| [[a, b, d], [b, d, c]];
        let mut cut = match index % 4 {
            2 => shape.clone(),
            _ => Vec::from_iter(shape.as_chunks().0.iter().flat_map(other_diagonal)),
        };
        random.shuffle(&mut cut);
        let copy = signature(&cut, |point| (turn * point + shift) * scale);
        let original = signature(shape, |point| point);
        assert!(
            original.gap(&copy).is_some(),
            "{index}: {original:?} {copy:?}"
        );
    }
}

#[test]
fn a_tiny_detail_in_another_place_makes_another_shape() {
    let [here, there] = [20.0, 30.0].map(|x| {
        let pegged = [
            cuboid([0.0; 3], [100.0; 3]),
            cuboid([x, 20.0, 100.0], [0.5; 3]),
        ];
        signature(&pegged.concat(), |point| point)
    });
    assert_eq!(here.gap(&there), None);
}

#[test]
fn a_mirror_image_and_a_longer_part_are_other_shapes() {
    let (mirror, longer) = (DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.0, 1.0, 1.01));
    let is_same = |shape: &Triangles, factors: DVec3| {
        let changed = signature(shape, |point| point * factors);
        signature(shape, |point| point).gap(&changed).is_some()
    };
    for shape in [helix(), knobbed()] {
        assert_eq!([mirror, longer].map(|by| is_same(&shape, by)), [false; 2]);
    }
    assert!(is_same(&cuboid([0.0; 3], [1.0, 2.0, 3.0]), mirror));
}

/// The file holds what released catalogs store for these shapes, so it is never written again.
#[test]
fn stored_signatures_still_match() {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, -0.2));
    let turned = |shape| signature(&shape, |point| turn * point);
    let points = Vec::from_iter(helix().concat().into_iter().map(Into::into));
    let signatures = [
        turned(knobbed()),
        turned(helix()),
        // Two of a rod's eigenvalues are equal, which is the hard case for a solver.
        turned(cuboid([0.0; 3], [9.0, 0.1, 0.1])),
        Signature::of(&Mesh::from_points(&points, None, None).unwrap()),
    ];
    let lines = Vec::from_iter(include_str!("../../tests/stored_signatures.txt").lines());
    assert_eq!(lines.len(), signatures.len());
    for (line, found) in lines.into_iter().zip(signatures) {
        let numbers = Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap()));
        let stored = Signature {
            numbers: numbers.try_into().unwrap(),
            ..found
        };
        assert!(found.gap(&stored).unwrap() < 1e-5, "{found:?} {stored:?}");
    }
}
