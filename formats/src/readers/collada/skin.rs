//! Places a skinned mesh on its joints, as the scene holds them without animation.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use super::document::Element;
use super::source::{self, Sources};
use super::transform;
use crate::context::Context;
use crate::error::Result;
use crate::readers::transform::skinned;

/// More joints than this on one vertex is no real rig, and each costs time at every corner.
const MOST_JOINTS_A_VERTEX: usize = 64;

pub(super) struct Skin {
    bind_from_mesh: DAffine3,
    /// Each joint's `world_from_bind`. Empty if the scene lacks one of them.
    joints: Vec<DAffine3>,
    /// The joints and weights of each vertex.
    weights: Vec<Vec<(usize, f64)>>,
}

/// Where each node of a scene lies, by its id and by the names that skins use.
pub(super) struct Joints<'d>(HashMap<String, Vec<(Element<'d>, DAffine3)>>);

impl<'d> Joints<'d> {
    pub fn of(scene: Element<'d>, cx: &mut Context) -> Result<Self> {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut stack = vec![(scene, DAffine3::IDENTITY)];
        while let Some((node, world_from_parent)) = stack.pop() {
            let world_from_node = world_from_parent * transform::of(node, cx)?;
            let names = ["sid", "id", "name"].map(|key| node.attribute(key));
            for name in names.into_iter().flatten() {
                let same_name = by_name.entry(name).or_default();
                same_name.push((node, world_from_node));
            }
            let children = node.all("node").rev();
            stack.extend(children.map(|child| (child, world_from_node)));
        }
        Ok(Self(by_name))
    }

    /// Two skeletons may share their joints' names, so the first from `root` on is meant.
    fn find(&self, name: &str, root: usize) -> Option<DAffine3> {
        let nodes = self.0.get(name)?;
        let first = nodes.partition_point(|(node, _)| node.index < root);
        Some(nodes.get(first).unwrap_or(&nodes[0]).1)
    }
}

impl Skin {
    pub fn read(
        skin: Element,
        instance: Element,
        scene: &Joints,
        cx: &mut Context,
    ) -> Result<Self> {
        let bind_shape = skin.at("bind_shape_matrix");
        let bind_shape = bind_shape.map(|matrix| transform::matrix(matrix, cx));
        let mut sources = Sources::of(skin);
        let joints = joints(skin, instance, scene, &mut sources, cx)?.unwrap_or_default();
        let weights = match skin.at("vertex_weights") {
            Some(table) if !joints.is_empty() => weights(table, &mut sources, cx)?,
            _ => Vec::new(),
        };
        Ok(Self {
            bind_from_mesh: bind_shape.transpose()?.unwrap_or_default(),
            joints,
            weights,
        })
    }

    /// Its points then come out in the world's space, and not in their node's.
    pub fn is_posed(&self) -> bool {
        !self.weights.is_empty()
    }

    pub fn place(&self, vertex: usize, position: DVec3) -> DVec3 {
        let weights = self.weights.get(vertex).into_iter().flatten();
        let joints =
            weights.filter_map(|&(joint, weight)| Some((*self.joints.get(joint)?, weight)));
        skinned(self.bind_from_mesh.transform_point3(position), joints)
    }
}

fn joints<'d>(
    skin: Element<'d>,
    instance: Element,
    scene: &Joints,
    sources: &mut Sources<'d>,
    cx: &mut Context,
) -> Result<Option<Vec<DAffine3>>> {
    let input = |semantic| source::input(skin.at("joints")?, semantic);
    let names = input("JOINT").and_then(|input| sources.element(input));
    let names = names.and_then(|names| names.at("Name_array").or_else(|| names.at("IDREF_array")));
    let (Some(names), Some(matrices)) = (names, input("INV_BIND_MATRIX")) else {
        return Ok(None);
    };
    let Some(matrices) = sources.get(matrices, cx)? else {
        return Ok(None);
    };
    cx.spend_memory(names.text().len())?;
    let roots = instance.all("skeleton");
    let roots = roots.filter_map(|root| Some(root.find("node", root.text())?.index));
    let root = roots.min().unwrap_or(0);
    let joint = |(name, number)| {
        let joint_from_bind = transform::from_rows(&matrices.row(number)?);
        Some(scene.find(name, root)? * joint_from_bind)
    };
    let names = names.text().split_ascii_whitespace();
    Ok(names.zip(0..).map(joint).collect())
}

fn weights<'d>(
    table: Element<'d>,
    sources: &mut Sources<'d>,
    cx: &mut Context,
) -> Result<Vec<Vec<(usize, f64)>>> {
    let inputs = ["JOINT", "WEIGHT"].map(|semantic| source::input(table, semantic));
    let ([Some(joint), Some(weight)], Some(counts), Some(pairs)) =
        (inputs, table.at("vcount"), table.at("v"))
    else {
        return Ok(Vec::new());
    };
    let Some(values) = sources.get(weight, cx)? else {
        return Ok(Vec::new());
    };
    let (joint, weight) = (source::offset(joint), source::offset(weight));
    let (counts, pairs) = (counts.indices(cx)?, pairs.indices(cx)?);
    cx.spend_memory(32 * counts.len())?;
    let mut pairs = pairs.chunks_exact(source::indices_per_corner(table));
    let mut weights = Vec::with_capacity(counts.len());
    for count in counts {
        let own = pairs.by_ref().take(count.max(0) as usize);
        let own = own.filter_map(|pair| {
            let [value] = values.row(pair[weight])?;
            Some((usize::try_from(pair[joint]).ok()?, value))
        });
        let mut own: Vec<_> = own.collect();
        own.truncate(MOST_JOINTS_A_VERTEX);
        weights.push(own);
    }
    Ok(weights)
}
