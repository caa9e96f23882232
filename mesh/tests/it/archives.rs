//! Zips of one mesh and of several.

use shapeclip_mesh::{Mesh, ReadOptions};

use crate::support::*;

#[test]
fn several_meshes_are_listed_and_opened_by_name() {
    let [stl, off, threemf] = ["stl_binary.stl", "off_plain.off", "3mf_plain.3mf"]
        .map(|name| bytes_of(&format!("forms/ok/{name}")));
    let bytes = zip(&[
        ("z/no_extension", stl.clone()),
        ("plate.3mf", threemf.clone()),
        ("椅子.off.gz", gzip(&off)),
        (
            "source/inner.zip",
            zip(&[("a.stl", &stl), ("b/c.off", &off)]),
        ),
        ("__MACOSX/._plate.3mf", vec![0; 100]),
        ("README.md", b"# Chairs\n\n## Printing\n".into()),
        ("info.json", b"{\"name\": \"chair\"}".into()),
        ("photo.png", bytes_of("exported/wood.png")),
    ]);
    let expected = [
        "plate.3mf",
        "source/inner.zip/a.stl",
        "source/inner.zip/b/c.off",
        "z/no_extension",
        "椅子.off.gz",
    ];
    let error = Mesh::from_bytes(&bytes).unwrap_err();
    assert_eq!(error.code(), "several_meshes");
    assert_eq!(error.members(), expected);
    assert!(expected.iter().all(|name| error.to_string().contains(name)));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("things.zip");
    std::fs::write(&path, &bytes).unwrap();
    let options = ReadOptions::default;
    assert_eq!(options().members(&path).unwrap(), expected);
    report(expected.map(|name| (name, is_chair(options().member(name).open(&path)))));
    assert_eq!(
        outcome(options().member("absent.stl").open(&path)),
        "no_such_member"
    );
    assert_eq!(
        outcome(options().member("a.stl").read(&stl)),
        "no_such_member"
    );
    assert!(
        options()
            .members(fixture("forms/ok/3mf_plain.3mf"))
            .unwrap()
            .is_empty()
    );
    assert!(
        options()
            .members(fixture("forms/ok/stl_binary.stl"))
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_broken_mesh_beside_a_good_one_is_not_passed_over() {
    let bytes = zip(&[("good.obj", TRIANGLE_OBJ), ("broken.stl", "")]);
    assert_eq!(outcome(Mesh::from_bytes(&bytes)), "several_meshes");
    let error = ReadOptions::default()
        .member("broken.stl")
        .read(&bytes)
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("member \"broken.stl\": the file is empty")
    );
}

#[test]
fn two_members_of_one_name_are_not_a_silent_pick() {
    let mut bytes = zip(&[("a.obj", TRIANGLE_OBJ), ("b.obj", TRIANGLE_OBJ)]);
    for at in memchr::memmem::find_iter(&bytes.clone(), b"b.obj") {
        bytes[at] = b'a';
    }
    assert_eq!(outcome(Mesh::from_bytes(&bytes)), "unsupported_format");
}

#[test]
fn gzip_members_are_joined_and_checked() {
    let (first, second) = TRIANGLE_OBJ.split_at(12);
    assert_eq!(
        read([gzip(first), gzip(second), vec![0; 512]].concat()).area(),
        2.0
    );
    // Packed so well that it is measured before it is kept.
    assert_eq!(read(gzip("\n".repeat(9 << 20) + TRIANGLE_OBJ)).area(), 2.0);
    let mut damaged = gzip(TRIANGLE_OBJ);
    *damaged.iter_mut().nth_back(5).unwrap() ^= 1;
    assert_eq!(outcome(Mesh::from_bytes(&damaged)), "malformed");
}
