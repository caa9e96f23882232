//! A linear layer in 8-bit integers.

use std::{arch::x86_64::*, array};

use ort::operator::ComputeContext;

use super::{
    amx::{Amx, TILE_ROWS},
    lanes::{Ahead, Line, PANEL, Panels, Quad, load, load_bytes, splat, store},
    tokens::Bytes,
};

/// The accumulators of this many rows fill 24 of the 32 registers, and the weights take four more.
const ROWS_AT_ONCE: usize = 6;

pub struct Product {
    /// Where its first panel's quads lie among the block's bytes.
    start: usize,
    inputs: usize,
    /// One a panel, as are the next two.
    scales: Vec<Line>,
    bias: Vec<Line>,
    /// Each output's sum of weights, by which the inputs' zero point is taken out again.
    sums: Vec<[__m512i; 4]>,
}

impl Product {
    /// Reorders `matrix`, which has a row an input, into `bytes` from `start` on.
    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn pack(
        matrix: &[i8],
        scales: &[f32],
        bias: &[f32],
        bytes: &mut [u8],
        start: usize,
    ) -> Self {
        let (inputs, outputs) = (matrix.len() / scales.len(), scales.len());
        let quads = bytes[start..]
            .as_chunks_mut::<64>()
            .0
            .as_chunks_mut::<4>()
            .0;
        let mut sums = vec![[_mm512_setzero_si512(); 4]; outputs / PANEL];
        for (step, rows) in matrix.chunks_exact(4 * outputs).enumerate() {
            for (panel, sums) in sums.iter_mut().enumerate() {
                let [a, b, c, d] =
                    array::from_fn(|row| &rows[row * outputs + panel * PANEL..][..PANEL]);
                let quad = &mut quads[panel * inputs / 4 + step];
                for (column, four) in quad
                    .as_flattened_mut()
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .enumerate()
                {
                    let byte = |row: &[i8]| u32::from(row[column] as u8);
                    *four = (byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24).to_le_bytes();
                }
                for (sum, weights) in sums.iter_mut().zip(quad) {
                    *sum = _mm512_dpbusd_epi32(*sum, _mm512_set1_epi8(1), load_bytes(weights));
                }
            }
        }
        Self {
            start,
            inputs,
            scales: Line::split(scales, 0.0),
            bias: Line::split(bias, 0.0),
            sums,
        }
    }

    /// `then` gets each panel of the output while it is still in the cache.
    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn apply(
        &self,
        weights: &[u8],
        input: &Bytes,
        output: &mut Panels,
        run: &ComputeContext,
        then: impl Fn(&mut [Line]) + Sync,
    ) -> ort::Result<()> {
        output.reshape(input.steps.len(), self.scales.len());
        output.fill(run, |panel, lines| {
            self.fill_panel(Amx::of_this_cpu(), weights, input, panel, lines);
            then(lines);
        })
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn fill_panel(
        &self,
        amx: Option<Amx>,
        weights: &[u8],
        input: &Bytes,
        panel: usize,
        lines: &mut [Line],
    ) {
        let size = self.inputs * PANEL;
        let weights = &weights[self.start + panel * size..][..size];
        let quads = weights.as_chunks::<64>().0.as_chunks::<4>().0;
        match amx {
            Some(amx) => self.fill_with_amx(amx, quads, input, panel, lines),
            None => self.fill_with_vnni(quads, input, panel, lines),
        }
    }

    #[target_feature(enable = "avx512f")]
    fn fill_with_amx(
        &self,
        amx: Amx,
        quads: &[Quad],
        input: &Bytes,
        panel: usize,
        lines: &mut [Line],
    ) {
        let (mut tiles, start) = (amx.tiles(), self.first_totals(input, panel));
        let mut sums = [[_mm512_setzero_si512(); 2]; 2 * TILE_ROWS];
        let passes = 2 * lines.len().div_ceil(2 * TILE_ROWS);
        let mut ahead = Ahead {
            next: quads.as_ptr_range().end.cast(),
            stride: (TILE_ROWS * size_of::<Quad>())
                .div_ceil(passes)
                .next_multiple_of(64),
        };
        for (group, lines) in lines.chunks_mut(2 * TILE_ROWS).enumerate() {
            let first_row = group * 2 * TILE_ROWS;
            let rows = input.rows(first_row, lines.len().next_multiple_of(TILE_ROWS));
            for half in 0..2 {
                tiles.multiply(rows, quads, half, &mut ahead, &mut sums);
                let steps = &input.steps[first_row..];
                for ((line, sums), &step) in lines.iter_mut().zip(&sums).zip(steps) {
                    for (lane, &sums) in (2 * half..).zip(sums) {
                        let total = _mm512_add_epi32(sums, start[lane]);
                        store(&mut line.0[lane], self.in_floats(total, step, panel, lane));
                    }
                }
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn fill_with_vnni(&self, quads: &[Quad], input: &Bytes, panel: usize, lines: &mut [Line]) {
        let (rows, tiles) = (lines.len(), lines.len().div_ceil(ROWS_AT_ONCE));
        let mut ahead = Ahead {
            next: quads.as_ptr_range().end.cast(),
            stride: size_of::<Quad>().div_ceil(tiles).min(64),
        };
        for tile in 0..tiles {
            // The row groups have similar sizes, since a tiny one would stall on loading its weights.
            let first_row = tile * rows / tiles;
            let lines = &mut lines[first_row..(tile + 1) * rows / tiles];
            let fill = match lines.len() {
                1 => Self::fill_rows::<1>,
                2 => Self::fill_rows::<2>,
                3 => Self::fill_rows::<3>,
                4 => Self::fill_rows::<4>,
                5 => Self::fill_rows::<5>,
                _ => Self::fill_rows::<ROWS_AT_ONCE>,
            };

            fill(self, quads, input, (panel, first_row), lines, &mut ahead);
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn fill_rows<const ROWS: usize>(
        &self,
        quads: &[Quad],
        input: &Bytes,
        (panel, first_row): (usize, usize),
        lines: &mut [Line],
        ahead: &mut Ahead,
    ) {
        let mut rows: [&[[u8; 4]]; ROWS] = [&[]; ROWS];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = &input.row(first_row + index).as_chunks().0[..quads.len()];
        }
        let start = self.first_totals(input, panel);
        let (mut totals, Ahead { mut next, stride }) = ([start; ROWS], *ahead);
        for step in 0..quads.len() {
            let [a, b, c, d] = &quads[step];
            let weights = [load_bytes(a), load_bytes(b), load_bytes(c), load_bytes(d)];
            _mm_prefetch::<_MM_HINT_T1>(next.cast());
            next = next.wrapping_add(stride);
            for row in 0..ROWS {
                let four = _mm512_set1_epi32(i32::from_le_bytes(rows[row][step]));
                for lane in 0..4 {
                    totals[row][lane] = _mm512_dpbusd_epi32(totals[row][lane], four, weights[lane]);
                }
            }
        }
        ahead.next = next;
        let (lines, steps) = (&mut lines[..ROWS], &input.steps[first_row..][..ROWS]);
        for row in 0..ROWS {
            for lane in 0..4 {
                let values = self.in_floats(totals[row][lane], steps[row], panel, lane);
                store(&mut lines[row].0[lane], values);
            }
        }
    }

    /// What a row's sums start from, so that the inputs' zero point drops out.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn first_totals(&self, input: &Bytes, panel: usize) -> [__m512i; 4] {
        let mut totals = self.sums[panel];
        for sum in &mut totals {
            *sum = _mm512_mullo_epi32(*sum, _mm512_set1_epi32(-input.zero));
        }
        totals
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    fn in_floats(&self, total: __m512i, step: f32, panel: usize, lane: usize) -> __m512 {
        let scale = _mm512_mul_ps(load(&self.scales[panel].0[lane]), splat(step));
        let bias = load(&self.bias[panel].0[lane]);
        _mm512_fmadd_ps(_mm512_cvtepi32_ps(total), scale, bias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each kernel that this CPU has, against plain sums. The rows go past every edge of a tile.
    #[test]
    fn the_kernels_give_exact_sums() {
        if super::super::has_vnni() {
            for rows in [1, 5, 6, 7, 15, 16, 17, 32, 33, 49, 196] {
                // SAFETY: checked above.
                unsafe { check_kernels(rows, 192, 128) };
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn check_kernels(rows: usize, inputs: usize, outputs: usize) {
        let noise = |index: usize| ((index * index).wrapping_mul(2_654_435_761) >> 13) as i8;
        let matrix = Vec::from_iter((0..inputs * outputs).map(noise));
        let scales = Vec::from_iter((1..=outputs).map(|column| column as f32 / 1e3));
        let bias = Vec::from_iter((0..outputs).map(|column| f32::from(noise(column))));
        let mut weights = vec![0; matrix.len()];
        let product = Product::pack(&matrix, &scales, &bias, &mut weights, 0);

        let values = (0..rows * inputs).map(|index| f32::from(noise(index + 7)));
        let (mut tokens, mut input) = (Panels::default(), Bytes::default());
        tokens.read_rows(&Vec::from_iter(values), inputs);
        input.quantise(&tokens, true);
        let expected = |row: usize, column: usize| {
            let pairs = input
                .row(row)
                .iter()
                .zip(matrix[column..].iter().step_by(outputs));
            let sum: i32 = pairs
                .map(|(&byte, &weight)| (i32::from(byte) - input.zero) * i32::from(weight))
                .sum();
            (sum as f32).mul_add(scales[column] * input.steps[row], bias[column])
        };

        for panel in 0..outputs / PANEL {
            for amx in [None, Amx::of_this_cpu()] {
                let mut lines = vec![Line::ZERO; rows];
                product.fill_panel(amx, &weights, &input, panel, &mut lines);
                for (row, line) in lines.iter().enumerate() {
                    let expected: [f32; PANEL] =
                        array::from_fn(|column| expected(row, panel * PANEL + column));
                    assert_eq!(line.0.as_flattened(), expected, "row {row} of {rows}");
                }
            }
        }
    }
}
