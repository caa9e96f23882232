use std::fmt::Write;

use glam::{Mat3, Vec3};

use super::{
    candidates::{likely_poses, reconcile},
    hints::{Trust, UpHints},
};
use crate::{Axis, Camera, Mesh, Rotation, method::params::PoseParams};

const PARAMS: &PoseParams = &PoseParams::DEFAULT;
const EXAMPLES: [&str; 8] = [
    "airplane", "bottle", "chair", "guitar", "lamp", "mug", "sofa", "table",
];

fn example(name: &str) -> Mesh {
    let folder = env!("CARGO_MANIFEST_DIR");
    Mesh::open(format!("{folder}/../examples/{name}.obj")).unwrap()
}

/// As an OBJ file, whose custom is Y up, with each vertex moved.
fn saved(mesh: &Mesh, place: impl Fn(Vec3) -> Vec3) -> Mesh {
    let mut text = String::new();
    for &position in mesh.positions() {
        let Vec3 { x, y, z } = place(position.into());
        writeln!(text, "v {x} {y} {z}").unwrap();
    }
    for [a, b, c] in mesh.triangles() {
        writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
    }
    Mesh::from_bytes(text.as_bytes()).unwrap()
}

fn centred(name: &str) -> Mesh {
    saved(&example(name), |point| point)
}

fn ups(mesh: &Mesh, rotation: Rotation) -> Vec<(&'static str, Trust)> {
    let poses = likely_poses(mesh, rotation, PARAMS).into_iter();
    poses
        .map(|pose| (pose.camera.up.name(), pose.trust))
        .collect()
}

#[test]
fn mirrored_axes_are_left_out_and_the_custom_comes_first() {
    let table = centred("table");
    let (custom, possible) = (Trust::Customary, Trust::Possible);
    assert_eq!(
        ups(&table, Rotation::default()),
        [("y", custom), ("-y", possible)]
    );
    assert_eq!(
        ups(&table, Rotation::of_axes(1)),
        [("z", possible), ("-z", possible)]
    );
}

#[test]
fn a_chair_does_not_stand_on_the_top_of_its_back() {
    let chair = ups(&centred("chair"), Rotation::default());
    assert_eq!((chair.len(), chair[0]), (4, ("y", Trust::Customary)));
    assert!(chair.contains(&("-y", Trust::Toppling)), "{chair:?}");
    assert!(chair[1..].is_sorted_by_key(|pose| pose.1 == Trust::Toppling));
}

#[test]
fn a_shape_that_is_mirrored_every_way_keeps_all_axes() {
    let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x, y, 0.0]);
    let mesh = Mesh::from_triangles(&square, &[[0, 1, 2], [0, 2, 3]]).unwrap();
    assert_eq!(likely_poses(&mesh, Rotation::default(), PARAMS).len(), 6);
}

#[test]
fn the_axis_on_which_a_shape_was_put_comes_first_unless_the_origin_is_a_corner() {
    let mug = example("mug");
    let low = mug
        .positions()
        .iter()
        .map(|&point| Vec3::from(point))
        .fold(Vec3::INFINITY, Vec3::min);
    let z_up = |point: Vec3| Vec3::new(point.x, -point.z, point.y - low.y);
    let scan = saved(&mug, z_up);
    assert_eq!(ups(&scan, Rotation::default())[0], ("z", Trust::Placed));
    assert_eq!(UpHints::of(&scan).likeliest(), Axis::Z);

    // The floor of a file does not turn with its shape.
    let turned = ups(&scan, Rotation::of_axes(2));
    assert!(turned.iter().all(|pose| pose.1 <= Trust::Customary));
    let cornered = saved(&mug, |point| point - low);
    assert_eq!(
        ups(&cornered, Rotation::default())[0],
        ("y", Trust::Customary)
    );
    assert_ne!(
        UpHints::of(&cornered).key(),
        UpHints::of(&saved(&mug, |point| point - low * Vec3::Y)).key()
    );
}

#[test]
fn an_upright_shape_is_never_tilted_however_it_is_turned_about_its_up() {
    for name in EXAMPLES {
        for degrees in [0.0_f32, 17.0, 45.0] {
            let turn = Mat3::from_rotation_y(degrees.to_radians());
            let mesh = saved(&example(name), |point| turn * point);
            let first = likely_poses(&mesh, Rotation::default(), PARAMS)[0];
            assert_eq!(
                first.camera,
                Camera::three_quarter(Axis::Y),
                "{name} {degrees}"
            );
        }
    }
}

#[test]
fn the_true_up_of_a_shape_turned_anyhow_is_among_its_poses() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut missed = Vec::new();
    for name in EXAMPLES {
        let mesh = example(name);
        for _ in 0..12 {
            let rotation = Rotation::from_quaternion([(); 4].map(|()| random.f32() - 0.5));
            let up = Vec3::from(rotation.apply([0.0, 1.0, 0.0]));
            let poses = likely_poses(&mesh, rotation, PARAMS);
            let errors = poses.iter().map(|pose| {
                let found = pose.camera.up_vector();
                assert_eq!(pose.camera.up, Axis::nearest(found));
                up.angle_between(found.into()).to_degrees()
            });
            let error = errors.fold(180.0, f32::min);
            // The airplane rests on its tail, 6.5 degrees from level.
            if error > PARAMS.intended_tilt {
                missed.push((name, error));
            }
        }
    }
    // A lamp's shade has facets that pass for flat sides.
    let is_near_lamp = |&(name, error): &(&str, f32)| name == "lamp" && error < 15.0;
    assert!(
        missed.len() <= 3 && missed.iter().all(is_near_lamp),
        "{missed:?}"
    );
}

#[test]
fn a_tilt_weakens_what_a_file_says_and_a_lean_does_not() {
    let leaning = |degrees: f32| Mat3::from_rotation_x(degrees.to_radians()) * Vec3::Y;
    let heed = |hint, built| reconcile(hint, built, PARAMS);
    let stated = (Vec3::Y, Trust::Stated);
    assert_eq!(heed(stated, leaning(8.0)), stated);
    assert_eq!(heed(stated, leaning(25.0)), (leaning(25.0), Trust::Placed));
    let custom = (Vec3::Y, Trust::Customary);
    assert_eq!(
        heed(custom, leaning(25.0)),
        (leaning(25.0), Trust::Customary)
    );
}
