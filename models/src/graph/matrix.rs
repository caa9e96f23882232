//! The weights of one linear layer, and their quantisation.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, concatenate, s};

use crate::Result;
use crate::weights::Weights;

/// Without VNNI, x86 multiplies two neighbouring 8-bit activations by their weights and adds the
/// products in 16 bits, which saturate. If no weight and no such pair adds up to more than this
/// before rounding, the sum stays within 255 × 128 = 32,640.
const MAX_WEIGHT: f32 = 127.0;

/// `y = W x + b`, with a row of `W` for each output, as PyTorch stores it.
pub(super) struct Linear {
    pub weight: Array2<f32>,
    pub bias: Vec<f32>,
}

impl Linear {
    pub(super) fn read(
        weights: &Weights,
        name: &str,
        outputs: usize,
        inputs: usize,
    ) -> Result<Self> {
        Ok(Self {
            bias: weights.read(&format!("{name}.bias"), &[outputs])?,
            ..Self::read_unbiased(weights, name, outputs, inputs)?
        })
    }

    pub(super) fn read_unbiased(
        weights: &Weights,
        name: &str,
        outputs: usize,
        inputs: usize,
    ) -> Result<Self> {
        Ok(Self {
            weight: weights.read_matrix(&format!("{name}.weight"), &[outputs, inputs])?,
            bias: vec![0.0; outputs],
        })
    }

    /// One layer that computes the outputs of both.
    pub(super) fn stack(self, other: Self) -> Self {
        Self {
            weight: concatenate![Axis(0), self.weight, other.weight],
            bias: [self.bias, other.bias].concat(),
        }
    }

    /// The layer that computes `count` outputs from `first` on.
    pub(super) fn part(&self, first: usize, count: usize) -> Self {
        Self {
            weight: self.weight.slice(s![first..first + count, ..]).to_owned(),
            bias: self.bias[first..first + count].to_vec(),
        }
    }

    pub(super) fn inputs(&self) -> usize {
        self.weight.ncols()
    }

    pub(super) fn outputs(&self) -> usize {
        self.weight.nrows()
    }

    /// Adds up in order and in f64, unlike `dot`, whose rounding would change the graphs.
    pub(super) fn apply(&self, input: &[f32]) -> Vec<f32> {
        let dot = |row: ArrayView1<f32>| {
            row.iter()
                .zip(input)
                .map(|(&a, &b)| f64::from(a) * f64::from(b))
                .sum::<f64>()
        };
        self.weight
            .outer_iter()
            .zip(&self.bias)
            .map(|(row, bias)| dot(row) as f32 + bias)
            .collect()
    }

    /// The weights with a row for each input, as ONNX multiplies them.
    pub(super) fn transposed(&self) -> Vec<f32> {
        by_columns(self.weight.view())
    }

    /// Signed bytes with a row for each input, and the scale of each output.
    pub(super) fn quantised(&self) -> (Vec<u8>, Vec<f32>) {
        let scales = self.weight.map_axis(Axis(1), |row| scale_of(&row.to_vec()));
        let steps = &self.weight / &scales.view().insert_axis(Axis(1));
        let bytes = steps.mapv(|steps| steps.round() as i8 as u8);
        (by_columns(bytes.view()), scales.to_vec())
    }
}

/// The smallest step that keeps each weight, and the sum of each pair, within `MAX_WEIGHT` steps.
fn scale_of(row: &[f32]) -> f32 {
    let reach = |pair: &[f32]| {
        let sum = pair.iter().sum::<f32>().abs();
        pair.iter().fold(sum, |max, value| max.max(value.abs()))
    };
    (row.chunks(2).map(reach).fold(0.0, f32::max) / MAX_WEIGHT).max(f32::MIN_POSITIVE)
}

fn by_columns<T: Copy + Default>(matrix: ArrayView2<T>) -> Vec<T> {
    // A band of rows at a time keeps both sides in the cache.
    const BAND: usize = 16;
    let mut transposed = Array2::default(matrix.t().dim());
    let bands = transposed.axis_chunks_iter_mut(Axis(1), BAND);
    for (mut band, rows) in bands.zip(matrix.axis_chunks_iter(Axis(0), BAND)) {
        band.assign(&rows.t());
    }
    transposed.into_raw_vec_and_offset().0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantised_weights_are_close_and_cannot_saturate() {
        let rows = [
            [1.0, 1.0, -1.0, -1.0],
            [1.0, -1.0, 0.3, 0.0],
            [0.5, 126.5, -63.5, -63.5],
            [0.0; 4],
        ];
        let layer = Linear {
            weight: ndarray::arr2(&rows),
            bias: vec![0.0; 4],
        };
        let (bytes, scales) = layer.quantised();
        for (output, row) in rows.iter().enumerate() {
            let integers = [0, 1, 2, 3].map(|input| i32::from(bytes[input * 4 + output] as i8));
            for (&integer, weight) in integers.iter().zip(row) {
                assert!(
                    (integer as f32 * scales[output] - weight).abs() <= 0.501 * scales[output],
                    "{row:?}"
                );
            }
            assert!(
                integers
                    .chunks(2)
                    .all(|pair| i16::try_from(255 * (pair[0] + pair[1])).is_ok()),
                "{row:?}"
            );
        }
    }
}
