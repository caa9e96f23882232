//! Draco and meshopt.

use bytemuck::{cast_slice, cast_slice_mut};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::accessor::Accessor;
use super::schema::Meshopt;
use crate::Limits;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scalar::Scalar;

/// Unpacks a buffer view.
pub(super) fn meshopt(view: &Meshopt, packed: &[u8], cx: &mut Context) -> Result<Vec<u8>> {
    let damaged = || Error::malformed("its meshopt data is damaged");
    let (count, stride) = (view.count, view.byte_stride);
    let length = count.saturating_mul(stride);
    // The codec cannot pack tighter than this, so a longer result is only the header's word.
    if length / 1024 > packed.len() {
        return Err(Error::truncated(format!(
            "its meshopt data is too short for {count} items"
        )));
    }
    cx.spend(Limit::Unpacked, length as u64)?;
    // Whole words keep every narrower view of them aligned.
    let mut words = vec![0_u32; length.div_ceil(4)];
    let whole_triangles = count.is_multiple_of(3);
    let decoded = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, packed)
                .is_ok()
        }
        ("TRIANGLES", 2) if whole_triangles => {
            indexcodec::decode_index_buffer::<u16>(&mut cast_slice_mut(&mut words)[..count], packed)
                .is_ok()
        }
        ("TRIANGLES", 4) if whole_triangles => {
            indexcodec::decode_index_buffer(&mut words, packed).is_ok()
        }
        ("INDICES", 2) => indexcodec::decode_index_sequence::<u16>(
            &mut cast_slice_mut(&mut words)[..count],
            packed,
        )
        .is_ok(),
        ("INDICES", 4) => indexcodec::decode_index_sequence(&mut words, packed).is_ok(),
        _ => false,
    };
    match (view.filter.as_str(), stride) {
        _ if !decoded => return Err(damaged()),
        ("" | "NONE", _) => {}
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast_slice_mut(&mut words)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(cast_slice_mut(&mut words)),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast_slice_mut(&mut words)),
        _ => return Err(damaged()),
    }
    Ok(cast_slice(&words)[..length].to_vec())
}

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
        cx.spend(
            Limit::Unpacked,
            (packed.len() + mesh.num_faces() * 12 + values.sum::<usize>()) as u64,
        )?;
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
        cx.spend(Limit::Unpacked, (self.0.num_points() * width * 4) as u64)?;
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
