//! The weights of one linear layer, and their quantisation.

use crate::Result;
use crate::weights::Weights;

/// Without VNNI, x86 adds two products of an 8-bit activation and a weight in 16 bits, which
/// saturate. With weights up to 64, the sum stays within 2 × 255 × 64 = 32,640.
const MAX_WEIGHT: f32 = 64.0;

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
        let weight = weights.read(&format!("{name}.weight"), &[outputs, inputs])?;
        Ok(Self {
            inputs,
            weight,
            bias: weights.read(&format!("{name}.bias"), &[outputs])?,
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
            let scale = row.iter().fold(f32::MIN_POSITIVE, |max, value| {
                max.max(value.abs() / MAX_WEIGHT)
            });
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
