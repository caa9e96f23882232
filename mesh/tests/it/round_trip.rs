//! Seeded properties: any mesh in any form reads back the same, and no damage causes a panic.

use fastrand::Rng;
use shapeclip_mesh::Mesh;

use crate::support::*;
use crate::writers::{Shape, WRITERS};

fn random_shape(rng: &mut Rng, triangles: usize) -> Shape {
    let scale = 10_f32.powi(rng.i32(-8..9));
    let offset = scale * rng.f32() * 100.0;
    let vertices = rng.u32(3..4 + triangles as u32);
    let positions = (0..vertices)
        .map(|_| [(); 3].map(|()| rng.f32() * scale - offset))
        .collect();
    let random = (1..triangles).map(|_| [(); 3].map(|()| rng.u32(..vertices)));
    Shape {
        positions,
        triangles: random.chain([[0, 1, 2]]).collect(),
    }
}

fn corners(mesh: &Mesh) -> Vec<f64> {
    let indices = mesh.triangles().as_flattened().iter();
    indices
        .flat_map(|&index| mesh.positions()[index as usize].map(f64::from))
        .collect()
}

fn saved_somehow(mut bytes: Vec<u8>, is_text: bool, rng: &mut Rng) -> Vec<u8> {
    if is_text {
        let text = String::from_utf8(bytes)
            .unwrap()
            .replace('\n', ["\n", "\r\n", "\r", " # x\n"][rng.usize(..4)]);
        let text = if rng.bool() {
            text.to_uppercase().replace('.', ",")
        } else {
            text
        };
        bytes = if rng.bool() {
            text.into()
        } else {
            utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes)
        };
    }
    for _ in 0..rng.usize(..3) {
        bytes = if rng.bool() {
            gzip(bytes)
        } else {
            zip(&[("in/shape.stl", bytes)])
        };
    }
    bytes
}

#[test]
fn any_mesh_in_any_form_reads_back_the_same() {
    report((0..60).flat_map(|seed| {
        let mut rng = Rng::with_seed(seed);
        // The first is long enough to cross every buffer and group inside the readers.
        let triangles = if seed == 0 { 20_000 } else { rng.usize(1..200) };
        let shape = random_shape(&mut rng, triangles);
        let positions: Vec<_> = shape
            .positions
            .iter()
            .map(|position| position.map(f64::from))
            .collect();
        let source = Mesh::from_triangles(&positions, &shape.triangles).unwrap();
        WRITERS.map(|(name, format, is_text, write)| {
            let read = Mesh::from_bytes(&saved_somehow(write(&shape), is_text, &mut rng));
            let same = read.map_err(|error| error.to_string()).and_then(|mesh| {
                crate::promises::check(&mesh);
                equal(
                    (mesh.format().name(), mesh.triangles().len()),
                    (format, source.triangles().len()),
                )?;
                equal(
                    (mesh.bounds(), mesh.area()),
                    (source.bounds(), source.area()),
                )?;
                equal(corners(&mesh) == corners(&source), true)
            });
            (format!("seed {seed}, {name}"), same)
        })
    }));
}

#[test]
fn damage_never_causes_a_panic() {
    report(WRITERS.map(|(name, _, _, write)| {
        let mut rng = Rng::with_seed(1);
        let whole = write(&random_shape(&mut rng, 8));
        let cuts = (0..whole.len()).map(|length| whole[..length].to_vec());
        let flips = (0..1000).map(|_| {
            let mut bytes = whole.clone();
            bytes[rng.usize(..whole.len())] = if rng.bool() {
                rng.u8(..)
            } else {
                rng.u8(b'-'..=b'9')
            };
            bytes
        });
        let crashes = cuts.chain(flips).filter(|bytes| {
            let checked = Mesh::from_bytes(bytes).map(|mesh| crate::promises::check(&mesh));
            checked.is_err_and(|error| error.to_string().contains("crashed"))
        });
        (name, equal(crashes.count(), 0))
    }));
}
