//! A linear layer in 8-bit integers.

use std::{arch::x86_64::*, array};

use ort::operator::ComputeContext;

use super::{
    lanes::{Line, PANEL, Panels, load, load_bytes, splat, store},
    tokens::Bytes,
};

/// Their sums fill 24 of the 32 registers, and the weights take four more.
const ROWS_AT_ONCE: usize = 6;

/// The weights of four inputs for one panel. Each output's four lie together, as VNNI takes them.
type Quad = [[u8; 64]; 4];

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
            self.fill_panel(weights, input, panel, lines);
            then(lines);
        })
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn fill_panel(&self, weights: &[u8], input: &Bytes, panel: usize, lines: &mut [Line]) {
        let size = self.inputs * PANEL;
        let weights = &weights[self.start + panel * size..][..size];
        let quads = weights.as_chunks::<64>().0.as_chunks::<4>().0;
        let (rows, tiles) = (lines.len(), lines.len().div_ceil(ROWS_AT_ONCE));
        // The weights are far larger than any cache. So the next panel's are fetched meanwhile, evenly.
        let mut ahead = Ahead {
            next: weights.as_ptr_range().end,
            stride: size_of::<Quad>().div_ceil(tiles).min(64),
        };
        for tile in 0..tiles {
            // Of like sizes, since one of a row or two would wait for its weights.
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
        let mut start = self.sums[panel];
        for sum in &mut start {
            *sum = _mm512_mullo_epi32(*sum, _mm512_set1_epi32(-input.zero));
        }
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
        let (scales, bias) = (&self.scales[panel].0, &self.bias[panel].0);
        let (lines, steps) = (&mut lines[..ROWS], &input.steps[first_row..][..ROWS]);
        for row in 0..ROWS {
            for lane in 0..4 {
                let scale = _mm512_mul_ps(load(&scales[lane]), splat(steps[row]));
                let total = _mm512_cvtepi32_ps(totals[row][lane]);
                store(
                    &mut lines[row].0[lane],
                    _mm512_fmadd_ps(total, scale, load(&bias[lane])),
                );
            }
        }
    }
}

/// The next address to ask the memory for. It is never read, so it may lie anywhere.
#[derive(Clone, Copy)]
struct Ahead {
    next: *const u8,
    stride: usize,
}
