//! Typed arrays over buffer views: strided, quantised and sparse.

use super::buffers::{Buffers, Bytes};
use super::schema::{self, item};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::scalar::Scalar;

/// Rows of numbers, all known to lie inside `bytes`.
#[derive(Clone)]
struct Rows<'a> {
    bytes: Bytes<'a>,
    kind: Scalar,
    stride: usize,
}

impl<'a> Rows<'a> {
    fn new(
        view: &Bytes<'a>,
        offset: usize,
        kind: Scalar,
        [count, width, stride]: [usize; 3],
    ) -> Result<Self> {
        let row_bytes = width * kind.bytes();
        let stride = if stride == 0 { row_bytes } else { stride };
        if stride < row_bytes {
            return Err(Error::malformed(
                "a buffer view's stride is shorter than its items",
            ));
        }
        let length = count.checked_sub(1).map_or(0, |last| {
            last.saturating_mul(stride).saturating_add(row_bytes)
        });
        Ok(Self {
            bytes: view.slice(offset, length)?,
            kind,
            stride,
        })
    }

    #[inline]
    fn get(&self, row: usize, column: usize) -> f64 {
        let at = row * self.stride + column * self.kind.bytes();
        self.kind
            .read(&self.bytes.as_ref()[at..], false)
            .unwrap_or(f64::NAN)
    }
}

/// Rows that replace some of the dense ones.
#[derive(Clone)]
struct Sparse<'a> {
    count: usize,
    places: Rows<'a>,
    values: Rows<'a>,
}

impl Sparse<'_> {
    fn find(&self, row: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.places.get(middle, 0) as usize).cmp(&row) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

/// Read on demand, because many small primitives may share one large accessor.
#[derive(Clone)]
pub(super) struct Accessor<'a> {
    pub count: usize,
    width: usize,
    /// The stored value that stands for 1, if the values are normalised.
    full_scale: Option<f64>,
    dense: Option<Rows<'a>>,
    sparse: Option<Sparse<'a>>,
}

impl Accessor<'_> {
    /// Decoded values, `width` to a row.
    pub fn from_values(values: &[u8], kind: Scalar, width: usize, full_scale: Option<f64>) -> Self {
        let stride = width * kind.bytes();
        let dense = Some(Rows {
            bytes: Bytes::new(values.to_vec()),
            kind,
            stride,
        });
        Self {
            count: values.len() / stride,
            width,
            full_scale,
            dense,
            sparse: None,
        }
    }

    /// Whether there is no data at all, which glTF reads as zeros.
    pub fn is_blank(&self) -> bool {
        self.dense.is_none() && self.sparse.is_none()
    }

    /// The first `N` columns of a row. What the accessor lacks is 0.
    #[inline]
    pub fn get<const N: usize>(&self, row: usize) -> [f64; N] {
        let replaced = self
            .sparse
            .as_ref()
            .and_then(|sparse| Some((&sparse.values, sparse.find(row)?)));
        let source = replaced
            .or(self.dense.as_ref().map(|rows| (rows, row)))
            .filter(|_| row < self.count);
        std::array::from_fn(|column| match source {
            Some((rows, row)) if column < self.width => {
                let value = rows.get(row, column);
                self.full_scale
                    .map_or(value, |full| (value / full).max(-1.0))
            }
            _ => 0.0,
        })
    }
}

fn scalar(component_type: u32) -> Result<Scalar> {
    Ok(match component_type {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5124 => Scalar::I32,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        5130 => Scalar::F64,
        other => return Err(Error::malformed(format!("{other} is no component type"))),
    })
}

pub(super) fn full_scale(accessor: &schema::Accessor) -> Result<Option<f64>> {
    let full = scalar(accessor.component_type)?.full_scale();
    Ok((accessor.normalized && full > 1.0).then_some(full))
}

impl<'a> Buffers<'a> {
    /// An accessor whose rows have at least `least_width` columns.
    pub fn accessor(
        &mut self,
        index: usize,
        least_width: usize,
        cx: &mut Context,
    ) -> Result<Accessor<'a>> {
        let json = item(&self.root.accessors, index, "accessor")?;
        let kind = scalar(json.component_type)?;
        let width = match json.r#type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        };
        if width < least_width {
            return Err(Error::malformed(format!(
                "accessor {index} has the wrong type for its use"
            )));
        }
        let mut accessor = Accessor {
            count: json.count,
            width,
            full_scale: full_scale(json)?,
            dense: None,
            sparse: None,
        };
        if let Some(view) = json.buffer_view {
            let bytes = self.view(view, cx)?;
            let layout = [json.count, width, self.root.buffer_views[view].byte_stride];
            accessor.dense = Some(Rows::new(&bytes, json.byte_offset, kind, layout)?);
        }
        if let Some(schema::Sparse {
            count,
            indices,
            values,
        }) = &json.sparse
        {
            let mut rows = |array: &schema::SparseArray, kind, width| {
                Rows::new(
                    &self.view(array.buffer_view, cx)?,
                    array.byte_offset,
                    kind,
                    [*count, width, 0],
                )
            };
            let places = rows(indices, scalar(indices.component_type)?, 1)?;
            let values = rows(values, kind, width)?;
            if self.checked_sparse.insert(index) {
                cx.spend_memory(*count)?;
                let all = (0..*count)
                    .map(|row| places.get(row, 0))
                    .chain([json.count as f64]);
                if !all.is_sorted_by(|a, b| a < b) {
                    return Err(Error::malformed(
                        "a sparse accessor's indices are out of order or range",
                    ));
                }
            }
            accessor.sparse = Some(Sparse {
                count: *count,
                places,
                values,
            });
        }
        Ok(accessor)
    }
}
