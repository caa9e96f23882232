//! The nodes of a STEP assembly. This lies here, since `shapeclip-formats` cannot fetch the kernel.

use std::collections::HashSet;

#[test]
fn an_assembly_keeps_its_parts_and_their_instances() {
    shapeclip::enable_step(|_| {});
    let table = include_bytes!("../../../mesh/tests/step/table.step");
    let scene = shapeclip_formats::Options::default().read(table).unwrap();
    let owners = scene
        .instances
        .iter()
        .map(|own| &scene.nodes[own.node.unwrap()]);
    let names = Vec::from_iter(owners.clone().map(|node| &*node.name));
    assert_eq!(names, ["top", "leg", "leg", "leg", "leg"]);
    assert!(owners.into_iter().all(|node| node.parent == Some(0)));
    let legs: HashSet<_> = scene.instances[1..]
        .iter()
        .map(|leg| leg.prototype)
        .collect();
    assert!(legs.len() == 1 && !legs.contains(&scene.instances[0].prototype));
    assert_eq!(scene.meters_per_unit, Some(1.0));
}
