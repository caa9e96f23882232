//! Places a skinned mesh on its skeleton, in the rest pose.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use super::outline::Name;
use super::path;
use super::stage::Prim;
use crate::context::Context;
use crate::error::Result;
use crate::readers::transform::{affine, skinned};

/// Moves the points into the skeleton's space. False if the mesh is not bound to it.
pub(super) fn pose(
    points: &mut [f64],
    mesh: &Prim,
    skeleton: &Prim,
    cx: &mut Context,
) -> Result<bool> {
    const INDICES: &str = "primvars:skel:jointIndices";
    let indices = mesh.numbers(INDICES, cx)?;
    let weights = mesh.numbers("primvars:skel:jointWeights", cx)?;
    let each = mesh.field(INDICES, |property| property.element_size);
    let each = each.map(|(layer, size)| layer.numbers(size, cx));
    let each = each.transpose()?.and_then(|mut size| size.pop());
    let each = (each.unwrap_or(1.0) as usize).max(1);
    let points = points.as_chunks_mut::<3>().0;
    // A rigid part has one set of weights for all its points.
    let is_rigid = indices.len() == each && each <= 64;
    let fits = is_rigid || Some(indices.len()) == points.len().checked_mul(each);
    if !fits || weights.len() != indices.len() {
        return Ok(false);
    }
    let Some(joints) = joints(mesh, skeleton, cx)? else {
        return Ok(false);
    };
    let bind_from_mesh = mesh.array("primvars:skel:geomBindTransform", cx)?;
    let bind_from_mesh = bind_from_mesh.map_or(DAffine3::IDENTITY, |m| affine(&m));
    let influences = indices.chunks(each).zip(weights.chunks(each)).cycle();
    for (point, (indices, weights)) in points.iter_mut().zip(influences) {
        let joint = |(&index, &weight)| Some((*joints.get(index as usize)?, weight));
        let bound = bind_from_mesh.transform_point3(DVec3::from(*point));
        *point = skinned(bound, indices.iter().zip(weights).filter_map(joint)).into();
    }
    Ok(true)
}

/// Each joint's `skeleton_from_bind`, in the mesh's order.
fn joints(mesh: &Prim, skeleton: &Prim, cx: &mut Context) -> Result<Option<Vec<DAffine3>>> {
    let names = skeleton.words("joints", cx)?;
    let rests = skeleton.numbers("restTransforms", cx)?;
    let binds = skeleton.numbers("bindTransforms", cx)?;
    let (rests, binds) = (rests.as_chunks().0, binds.as_chunks().0);
    if names.is_empty() || rests.len() != names.len() || binds.len() != names.len() {
        return Ok(None);
    }
    // A joint's name is its path, and its parent comes before it.
    let mut placed: HashMap<&str, (DAffine3, DAffine3)> = HashMap::new();
    for (name, (rest, bind)) in names.iter().zip(rests.iter().zip(binds)) {
        let ancestors = std::iter::successors(Some(path::parent(name)), |&name| {
            Some(path::parent(name)).filter(|parent| !parent.is_empty())
        });
        let parent = ancestors.take(64).find_map(|ancestor| placed.get(ancestor));
        let skeleton_from_parent = parent.map_or(DAffine3::IDENTITY, |parent| parent.0);
        let skeleton_from_joint = skeleton_from_parent * affine(rest);
        let skeleton_from_bind = skeleton_from_joint * affine(bind).inverse();
        placed.insert(name, (skeleton_from_joint, skeleton_from_bind));
    }
    let own_order = mesh.words("skel:joints", cx)?;
    let order = if own_order.is_empty() {
        &names
    } else {
        &own_order
    };
    let joint = |name: &Name| Some(placed.get(&**name)?.1).filter(|joint| joint.is_finite());
    Ok(order.iter().map(joint).collect())
}
