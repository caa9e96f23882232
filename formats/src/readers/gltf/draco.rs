//! Primitives that are compressed with Draco.

use bytemuck::cast_slice;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};

use super::accessor::Accessor;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::{Limit, Limits};
use crate::scalar::Scalar;

fn decode_draco(packed: &[u8], limits: &Limits) -> Result<draco_core::Mesh> {
    let triangles = limits.max_triangles as u64;
    let within = DecodeLimits::default()
        .with_max_faces(triangles)
        .with_max_points(triangles.saturating_mul(3))
        .with_max_decoded_bytes(limits.max_unpacked_bytes);
    let mut mesh = draco_core::Mesh::new();
    let decoded = MeshDecoder::new().decode(
        &mut DecoderBuffer::new(packed).with_limits(within),
        &mut mesh,
    );
    decoded.map_err(|error| match error.kind() {
        ErrorKind::LimitExceeded if error.message().contains("bytes") => {
            limits.exceeded(Limit::Unpacked)
        }
        ErrorKind::LimitExceeded => limits.exceeded(Limit::Triangles),
        _ => Error::malformed(format!("its Draco data is damaged ({error})")),
    })?;
    Ok(mesh)
}

/// One decoded primitive.
pub(super) struct Draco(draco_core::Mesh);

impl Draco {
    pub fn decode(packed: &[u8], cx: &mut Context) -> Result<Self> {
        cx.check_stop()?;
        let mesh = cx.limits.decode(|limits| decode_draco(packed, limits))?;
        cx.limits.check(Limit::Vertices, mesh.num_points())?;
        let values = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data().len());
        cx.spend_memory(packed.len() + mesh.num_faces() * 12 + values.sum::<usize>())?;
        Ok(Self(mesh))
    }

    pub fn indices(&self) -> Accessor<'static> {
        let bytes: Vec<u8> = self
            .0
            .faces()
            .as_flattened()
            .iter()
            .flat_map(|index| index.0.to_le_bytes())
            .collect();
        Accessor::from_values(&bytes, Scalar::U32, 1, None)
    }

    pub fn attribute(
        &self,
        id: u32,
        width: usize,
        full_scale: Option<f64>,
        cx: &mut Context,
    ) -> Result<Accessor<'static>> {
        let attribute = self.0.attribute_by_unique_id(id);
        let attribute = attribute
            .ok_or_else(|| Error::malformed(format!("its Draco data lacks attribute {id}")))?;
        cx.spend_memory(self.0.num_points() * width * 4)?;
        let values = attribute.read_f32s(self.0.num_points(), width);
        let full_scale = full_scale.filter(|_| attribute.data_type() != DataType::Float32);
        Ok(Accessor::from_values(
            cast_slice(&values),
            Scalar::F32,
            width,
            full_scale,
        ))
    }
}
