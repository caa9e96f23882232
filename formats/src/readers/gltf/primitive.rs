//! The triangles of one glTF primitive, posed by its morph weights and its skin.

use glam::{DAffine2, DAffine3, DVec3};

use super::accessor::{self, Accessor};
use super::buffers::Buffers;
use super::draco::Draco;
use super::material;
use super::schema::{self, item};
use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scene::{Surface, Vertex};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// Sets of four joints that may move one vertex.
const MOST_JOINT_SETS: usize = 4;

pub(super) struct Pose<'a> {
    pub morph_weights: &'a [f64],
    /// `world_from_mesh` for each joint; empty without a skin.
    pub joints: &'a [DAffine3],
}

/// Where a primitive's attributes come from.
struct Source<'a, 'b> {
    json: &'a schema::Primitive,
    buffers: &'b mut Buffers<'a>,
    draco: Option<Draco>,
}

impl<'a> Source<'a, '_> {
    fn attribute(
        &mut self,
        name: &str,
        width: usize,
        cx: &mut Context,
    ) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.json.attributes.get(name) else {
            return Ok(None);
        };
        let id = self
            .json
            .extensions
            .draco
            .as_ref()
            .and_then(|draco| draco.attributes.get(name));
        match (&self.draco, id) {
            (Some(draco), Some(&id)) => {
                let json = item(&self.buffers.root.accessors, index, "accessor")?;
                draco
                    .attribute(id, width, accessor::full_scale(json)?, cx)
                    .map(Some)
            }
            _ => self.buffers.accessor(index, width, cx).map(Some),
        }
    }

    /// An attribute that only colours the shape, so that a broken one is a warning.
    fn decoration(&mut self, name: &str, width: usize, cx: &mut Context) -> Option<Accessor<'a>> {
        self.attribute(name, width, cx).unwrap_or_else(|error| {
            cx.warn(format!("{name} is not used: {}", error.reason()));
            None
        })
    }
}

struct Vertices<'a> {
    positions: Accessor<'a>,
    morphs: Vec<(Accessor<'a>, f64)>,
    /// Joint numbers and their weights.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
    joints: &'a [DAffine3],
    colors: Option<Accessor<'a>>,
    uvs: Option<Accessor<'a>>,
    texture_from_uv: DAffine2,
}

impl Vertices<'_> {
    #[inline]
    fn get(&self, row: usize) -> Result<Vertex> {
        let mut position = DVec3::from(self.positions.get(row));
        for (offsets, weight) in &self.morphs {
            position += DVec3::from(offsets.get(row)) * *weight;
        }
        let (mut skinned, mut total_weight) = (DVec3::ZERO, 0.0);
        for (joints, weights) in &self.influences {
            for (joint, weight) in joints.get::<4>(row).into_iter().zip(weights.get::<4>(row)) {
                if weight > 0.0 {
                    skinned += item(self.joints, joint as usize, "joint")?
                        .transform_point3(position)
                        * weight;
                    total_weight += weight;
                }
            }
        }
        if total_weight > 0.0 {
            position = skinned / total_weight;
        } else if let Some(first) = self.joints.first() {
            position = first.transform_point3(position);
        }
        let uv = |uvs: &Accessor| {
            self.texture_from_uv
                .transform_point2(uvs.get(row).into())
                .as_vec2()
                .into()
        };
        Ok(Vertex {
            position: position.into(),
            color: self
                .colors
                .as_ref()
                .map(|colors| color::srgb_from_linear(colors.get(row))),
            uv: self.uvs.as_ref().map(uv),
        })
    }
}

pub(super) fn add<'a>(
    json: &'a schema::Primitive,
    pose: &Pose,
    buffers: &mut Buffers<'a>,
    surface: &mut Surface,
    cx: &mut Context,
) -> Result<()> {
    let mut mode = match json.mode.unwrap_or(TRIANGLES) {
        ..TRIANGLES => return Ok(()),
        mode @ TRIANGLES..=FAN => mode,
        mode => return Err(Error::malformed(format!("{mode} is no primitive mode"))),
    };
    let (mut draco, mut indices) = (None, None);
    if let Some(packed) = &json.extensions.draco {
        let decoded = Draco::decode(buffers.view(packed.buffer_view, cx)?.as_ref(), cx)?;
        (indices, draco, mode) = (Some(decoded.indices()), Some(decoded), TRIANGLES);
    } else if let Some(index) = json.indices {
        indices = Some(buffers.accessor(index, 1, cx)?);
    }
    let mut source = Source {
        json,
        buffers,
        draco,
    };
    let Some(positions) = source.attribute("POSITION", 3, cx)? else {
        return Ok(());
    };
    if positions.is_blank() || indices.as_ref().is_some_and(Accessor::is_blank) {
        cx.warn("a primitive without vertex data was skipped");
        return Ok(());
    }
    let count = positions.count;
    let corners = indices.as_ref().map_or(count, |indices| indices.count);
    let triangles = if mode == TRIANGLES {
        corners / 3
    } else {
        corners.saturating_sub(2)
    };
    cx.afford(Limit::Triangles, triangles as u64)?;
    if mode == TRIANGLES && !corners.is_multiple_of(3) {
        cx.warn("a primitive ends in an incomplete triangle, which was skipped");
    }

    let read = |index| material::appearance(index, source.buffers, cx);
    let appearance = json.material.map(read).unwrap_or_default();
    let mapping = appearance.mapping();
    let uv_name = mapping.map(|mapping| format!("TEXCOORD_{}", mapping.uv_set));
    let uvs = uv_name.and_then(|name| source.decoration(&name, 2, cx));
    let material = appearance.material(uvs.is_some(), cx);
    surface.use_material(material);
    let vertices = Vertices {
        positions,
        morphs: morphs(&mut source, pose, corners, cx)?,
        influences: influences(&mut source, pose, cx)?,
        joints: pose.joints,
        colors: source.decoration("COLOR_0", 3, cx),
        uvs: uvs.filter(|_| material.texture.is_some()),
        texture_from_uv: mapping.unwrap_or_default().texture_from_uv,
    };

    // A primitive that uses few rows of a large shared accessor takes only those.
    let base = (indices.is_some() && count <= corners).then_some(surface.positions.len() as u32);
    if base.is_some() {
        for row in 0..count {
            surface.push(vertices.get(row)?);
        }
    }
    for triangle in 0..triangles {
        let places = match mode {
            STRIP => [triangle, triangle + 1, triangle + 2],
            FAN => [0, triangle + 1, triangle + 2],
            _ => [triangle * 3, triangle * 3 + 1, triangle * 3 + 2],
        };
        let mut face = [0; 3];
        for (corner, place) in face.iter_mut().zip(places) {
            let row = indices
                .as_ref()
                .map_or(place as f64, |indices| indices.get::<1>(place)[0]);
            if !(0.0..count as f64).contains(&row) {
                return Err(Error::bad_index("vertex", row as i64, count));
            }
            *corner = match base {
                Some(base) => base + row as u32,
                None => cx.welder.add(surface, vertices.get(row as usize)?),
            };
        }
        cx.add_face(surface, &face)?;
    }
    Ok(())
}

fn morphs<'a>(
    source: &mut Source<'a, '_>,
    pose: &Pose,
    corners: usize,
    cx: &mut Context,
) -> Result<Vec<(Accessor<'a>, f64)>> {
    let mut morphs = Vec::new();
    for (target, &weight) in source.json.targets.iter().zip(pose.morph_weights) {
        if let Some(&index) = target.get("POSITION").filter(|_| weight != 0.0) {
            // Any number of targets may share one accessor, and each is a pass over the vertices.
            cx.spend_memory(corners as u64 * 4)?;
            morphs.push((source.buffers.accessor(index, 3, cx)?, weight));
        }
    }
    Ok(morphs)
}

fn influences<'a>(
    source: &mut Source<'a, '_>,
    pose: &Pose,
    cx: &mut Context,
) -> Result<Vec<(Accessor<'a>, Accessor<'a>)>> {
    let mut sets = Vec::new();
    for set in (0..MOST_JOINT_SETS).filter(|_| !pose.joints.is_empty()) {
        let joints = source.attribute(&format!("JOINTS_{set}"), 4, cx)?;
        sets.extend(joints.zip(source.attribute(&format!("WEIGHTS_{set}"), 4, cx)?));
    }
    Ok(sets)
}
