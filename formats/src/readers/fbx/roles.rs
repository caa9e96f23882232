//! Which nodes of an FBX scene are hidden, colliders or coarse levels of detail.

use ufbx::{ElementType, Exporter};

use crate::readers::name_roles;
use crate::scene::Role;

/// The role of each node's mesh, in the order of `scene.nodes`.
pub(super) fn roles(scene: &ufbx::Scene) -> Vec<Role> {
    let nodes = scene.nodes.iter();
    let named = nodes.map(|node| (&*node.element.name, node.mesh.is_some()));
    let by_name = name_roles::roles(&Vec::from_iter(named));
    // In Blender, hiding a parent leaves its children in sight.
    let hides_children = !matches!(
        scene.metadata.exporter,
        Exporter::BlenderBinary | Exporter::BlenderAscii
    );

    let mut roles = vec![Role::Object; by_name.len()];
    let mut stack = vec![(&*scene.root_node, Role::Object, false)];
    while let Some((node, outer, is_parent_hidden)) = stack.pop() {
        let index = node.element.typed_id as usize;
        let inheritance = node.element.props.find_prop("Visibility Inheritance");
        let inherits = hides_children && inheritance.is_none_or(|prop| prop.value_int != 0);
        let is_hidden = !node.visible || (is_parent_hidden && inherits);
        let role = by_name[index].within(outer);
        roles[index] = if is_hidden { Role::Invisible } else { role };
        // What is attached to a collider is still drawn.
        let passed = if node.mesh.is_some() { outer } else { role };
        for (level, child) in node.children.iter().enumerate() {
            let is_coarse = node.attrib_type == ElementType::LodGroup && level > 0;
            let coarse = is_coarse.then_some(Role::CoarseDetail);
            stack.push((child, coarse.unwrap_or(passed), is_hidden));
        }
    }
    roles
}
