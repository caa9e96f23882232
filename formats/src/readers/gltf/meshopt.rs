//! Buffer views that are compressed with meshopt.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::{vertexcodec::decode_vertex_buffer, vertexfilter};

use super::schema::Meshopt;
use crate::context::Context;
use crate::error::{Error, Result};

pub(super) fn unpack(view: &Meshopt, packed: &[u8], cx: &mut Context) -> Result<Vec<u8>> {
    let damaged = || Error::malformed("its meshopt data is damaged");
    let (count, stride) = (view.count, view.byte_stride);
    let length = count.saturating_mul(stride);
    // The codec cannot pack tighter than this, so a header that promises more is wrong.
    if length / 1024 > packed.len() {
        return Err(Error::truncated(format!(
            "its meshopt data is too short for {count} items"
        )));
    }
    cx.spend_memory(length)?;
    // Whole words keep every narrower view of them aligned.
    let mut words = vec![0_u32; length.div_ceil(4)];
    let is_decoded = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, packed).is_ok()
        }
        ("TRIANGLES", _) if !count.is_multiple_of(3) => false,
        ("TRIANGLES", 2) => decode_index_buffer(halves(&mut words, count), packed).is_ok(),
        ("TRIANGLES", 4) => decode_index_buffer(&mut words, packed).is_ok(),
        ("INDICES", 2) => decode_index_sequence(halves(&mut words, count), packed).is_ok(),
        ("INDICES", 4) => decode_index_sequence(&mut words, packed).is_ok(),
        _ => false,
    };
    match (view.filter.as_str(), stride) {
        _ if !is_decoded => return Err(damaged()),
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

fn halves(words: &mut [u32], count: usize) -> &mut [u16] {
    &mut cast_slice_mut(words)[..count]
}
