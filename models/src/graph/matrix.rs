//! The weights of one linear layer, and their quantisation.

use crate::Result;
use crate::weights::Weights;

/// Without VNNI, x86 multiplies two neighbouring 8-bit activations by their weights and adds the
/// products in 16 bits, which saturate. If no weight and no such pair adds up to more than this
/// before rounding, the sum stays within 255 × 128 = 32,640.
const MAX_WEIGHT: f32 = 127.0;

/// `y = W x + b`, with a row of `W` for each output, as PyTorch stores it.
pub(super) struct Linear {
    pub inputs: usize,
    pub weight: Vec<f32>,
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
        let weight = weights.read(&format!("{name}.weight"), &[outputs, inputs])?;
        Ok(Self {
            inputs,
            weight,
            bias: vec![0.0; outputs],
        })
    }

    /// One layer that computes the outputs of both.
    pub(super) fn stack(mut self, other: Self) -> Self {
        self.weight.extend(other.weight);
        self.bias.extend(other.bias);
        self
    }

    /// The layer that computes `count` outputs from `first` on.
    pub(super) fn part(&self, first: usize, count: usize) -> Self {
        Self {
            inputs: self.inputs,
            weight: self.weight[first * self.inputs..][..count * self.inputs].to_vec(),
            bias: self.bias[first..][..count].to_vec(),
        }
    }

    pub(super) fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.weight.chunks_exact(self.inputs)
    }

    pub(super) fn apply(&self, input: &[f32]) -> Vec<f32> {
        let dot = |row: &[f32]| {
            row.iter()
                .zip(input)
                .map(|(&a, &b)| f64::from(a) * f64::from(b))
                .sum::<f64>()
        };
        self.rows()
            .zip(&self.bias)
            .map(|(row, bias)| dot(row) as f32 + bias)
            .collect()
    }

    /// The weights with a row for each input, as ONNX multiplies them.
    pub(super) fn transposed(&self) -> Vec<f32> {
        transpose(&self.weight, self.inputs)
    }

    /// Signed bytes with a row for each input, and the scale of each output.
    pub(super) fn quantised(&self) -> (Vec<u8>, Vec<f32>) {
        let mut bytes = Vec::with_capacity(self.weight.len());
        let scales = self.rows().map(|row| {
            let reach = |pair: &[f32]| {
                pair.iter()
                    .fold(pair.iter().sum::<f32>().abs(), |max, value| {
                        max.max(value.abs())
                    })
            };
            let scale =
                (row.chunks(2).map(reach).fold(0.0, f32::max) / MAX_WEIGHT).max(f32::MIN_POSITIVE);
            bytes.extend(row.iter().map(|value| (value / scale).round() as i8 as u8));
            scale
        });
        let scales = scales.collect();
        (transpose(&bytes, self.inputs), scales)
    }
}

fn transpose<T: Copy + Default>(values: &[T], columns: usize) -> Vec<T> {
    // A band of rows at a time keeps both sides in the cache.
    const BAND: usize = 16;
    let rows = values.len() / columns;
    let mut result = vec![T::default(); values.len()];
    for first in (0..rows).step_by(BAND) {
        for column in 0..columns {
            for row in first..rows.min(first + BAND) {
                result[column * rows + row] = values[row * columns + column];
            }
        }
    }
    result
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
            inputs: 4,
            weight: rows.concat(),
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
