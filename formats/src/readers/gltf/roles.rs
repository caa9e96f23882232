//! Which nodes of a glTF scene are hidden, colliders or coarse levels of detail.

use super::schema::{Node, Root};
use crate::readers::name_roles;
use crate::scene::Role;

/// A node's role for all that it holds, and for its own mesh alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Roles {
    pub of_branch: Role,
    pub of_mesh: Role,
}

pub(super) fn name_of<'a>(node: &'a Node, root: &'a Root) -> &'a str {
    let mesh_name = || root.meshes.get(node.mesh?)?.name.as_deref();
    node.name.as_deref().or_else(mesh_name).unwrap_or_default()
}

/// One for each node. Only the nodes under `top` count, and indices out of range are passed over.
pub(super) fn roles(root: &Root, top: &[usize]) -> Vec<Roles> {
    let (mut stack, mut seen, mut scene) =
        (top.to_vec(), vec![false; root.nodes.len()], Vec::new());
    while let Some(index) = stack.pop() {
        if seen.get(index) == Some(&false) {
            seen[index] = true;
            scene.push(index);
            stack.extend(&root.nodes[index].children);
        }
    }
    let nodes = scene.iter().map(|&index| &root.nodes[index]);
    let named = nodes.map(|node| (name_of(node, root), node.mesh.is_some()));
    let by_name = name_roles::roles(&Vec::from_iter(named));
    let mut roles = vec![Roles::default(); root.nodes.len()];
    for (&index, role) in scene.iter().zip(by_name) {
        match root.nodes[index].mesh {
            // What is attached to a collider is still drawn.
            Some(_) => roles[index].of_mesh = role,
            None => roles[index].of_branch = role,
        }
    }
    for &index in &scene {
        let extensions = &root.nodes[index].extensions;
        for &coarser in extensions.lod.ids.iter().filter(|&&id| id != index) {
            if let Some(coarser) = roles.get_mut(coarser) {
                coarser.of_branch = Role::CoarseDetail;
            }
        }
        if extensions.visibility.visible == Some(false) {
            roles[index].of_branch = Role::Invisible;
        }
    }
    roles
}
