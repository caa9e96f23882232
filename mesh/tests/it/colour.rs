//! Vertex colours, material colours and textures.

use shapeclip_mesh::Mesh;

use crate::support::*;

fn with_material(library: &str, picture: &[u8]) -> Mesh {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.25\nf 1 2 3\nusemtl Material #25\n\
               f 1/1 2/1 3/1\nusemtl\nf 3 2 1\nusemtl Material #25\nf 3/1 2/1 1/1\n";
    let library = format!("newmtl Material #25\n{library}");
    read(zip(&[
        ("a.obj", obj.as_bytes()),
        ("a.mtl", library.as_bytes()),
        ("a.png", picture),
    ]))
}

#[test]
fn vertex_and_face_colours_come_back_in_srgb() {
    let ply = |properties: &str, face_properties: &str, vertex: &str, face: &str| {
        format!(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
             {properties}element face 1\nproperty list uchar int vertex_indices\n{face_properties}end_header\n\
             0 0 0 {vertex}\n1 0 0 {vertex}\n0 1 0 {vertex}\n3 0 1 2 {face}\n"
        )
    };
    let channels = |kind| {
        ["red", "green", "blue"]
            .map(|name| format!("property {kind} {name}\n"))
            .concat()
    };
    let obj = |color| format!("v 0 0 0 {color}\nv 1 0 0 {color}\nv 0 1 0 {color}\nf 1 2 3\n");
    let stl = |header: &[u8], bits: u16| {
        let mut bytes = bytes_of("forms/ok/stl_binary.stl");
        bytes[..header.len()].copy_from_slice(header);
        bytes[84..]
            .chunks_mut(50)
            .for_each(|facet| facet[48..].copy_from_slice(&bits.to_le_bytes()));
        bytes
    };
    let (orange, brown) = (Some([255, 128, 0, 255]), Some([200, 120, 40, 255]));
    let cases: [(&str, Vec<u8>, _); 13] = [
        ("OBJ to 1", obj("1 0.5 0").into(), orange),
        ("OBJ to 255", obj("255 128 0").into(), orange),
        ("OBJ never painted", obj("0 0 0").into(), None),
        ("COFF", bytes_of("forms/ok/off_coff.off"), brown),
        (
            "OFF faces",
            bytes_of("forms/ok/off_face_colours.off"),
            brown,
        ),
        ("plain OFF", bytes_of("forms/ok/off_plain.off"), None),
        (
            "PLY bytes",
            ply(&channels("uchar"), "", "255 128 0", "").into(),
            orange,
        ),
        (
            "PLY floats",
            ply(&channels("float"), "", "1 0.5 0", "").into(),
            orange,
        ),
        (
            "PLY faces",
            ply("", &channels("uchar"), "", "255 128 0").into(),
            orange,
        ),
        ("VisCAM STL", stl(b"", 0xFC00), Some([255, 0, 0, 255])),
        (
            "Magics STL",
            stl(b"COLOR=\xFF\x80\0\xFF", 0x7C00),
            Some([0, 0, 255, 255]),
        ),
        (
            "Magics STL default",
            stl(b"COLOR=\xFF\x80\0\xFF", 0x8000),
            orange,
        ),
        ("STL with spaces as attribute", stl(b"", 0x2020), None),
    ];
    report(cases.map(|(name, bytes, expected)| {
        let mut colors = read(bytes).colors().unwrap_or_default().to_vec();
        colors.dedup();
        (name, equal(colors, Vec::from_iter(expected)))
    }));
}

#[test]
fn triangles_are_grouped_by_material_with_linear_colours() {
    let mesh = with_material("Kd 0,5", b"");
    let [clay, grey] = mesh.parts() else {
        panic!("{:?}", mesh.parts())
    };
    assert_eq!(
        (
            clay.triangles.clone(),
            clay.base_color,
            grey.triangles.clone()
        ),
        (0..2, None, 2..4)
    );
    assert_eq!(
        close(
            &grey.base_color.unwrap().map(f64::from),
            &[0.214, 0.214, 0.214, 1.0],
            1e-3
        ),
        Ok(())
    );
}

#[test]
fn black_beside_a_texture_does_not_blacken_it() {
    let library = "Kd 0 0 0\nmap_Kd a.png";
    let mesh = with_material(library, &bytes_of("exported/wood.png"));
    assert_eq!(
        (mesh.parts()[1].base_color, mesh.parts()[1].texture),
        (None, Some(0))
    );
    assert_eq!(
        mesh.uvs().unwrap()[mesh.triangles()[3][0] as usize],
        [0.25, 0.75]
    );
    let broken = with_material(library, b"\x89PNG\r\n\x1A\n");
    assert_eq!(
        (
            broken.parts().len(),
            broken.parts()[0].base_color,
            broken.warnings().len()
        ),
        (1, None, 1)
    );
}

#[test]
fn alpha_cuts_holes_but_never_everything() {
    report(
        [([255, 255], false), ([0, 255], true), ([0, 0], false)].map(|(alphas, cuts)| {
            let mesh = with_material(
                "map_Kd a.png",
                &png(2, 1, |x, _| [9, 9, 9, alphas[x as usize]]),
            );
            (
                format!("{alphas:?}"),
                equal(mesh.parts()[1].alpha_cutoff.is_some(), cuts),
            )
        }),
    );
}

#[test]
fn a_large_texture_is_averaged_down() {
    let mesh = with_material(
        "map_Kd a.png",
        &png(2048, 3, |x, _| [(x % 2 * 200) as u8, 0, 0, 255]),
    );
    assert_eq!(mesh.textures()[0].dimensions(), (1024, 3));
    assert!(
        mesh.textures()[0]
            .pixels()
            .all(|pixel| pixel[0].abs_diff(100) <= 1)
    );
}
