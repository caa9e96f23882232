//! What is done to each token between the products.

use std::arch::x86_64::*;

use super::amx::TILE_ROWS;
use super::lanes::{ByteLine, Line, PANEL, Panels, exp, load, splat, store, store_bytes};

/// A layer norm.
pub struct Norm {
    scale: Vec<Line>,
    shift: Vec<Line>,
    epsilon: f32,
}

impl Norm {
    pub fn new(scale: &[f32], shift: &[f32], epsilon: f32) -> Self {
        Self {
            scale: Line::split(scale, 0.0),
            shift: Line::split(shift, 0.0),
            epsilon,
        }
    }

    pub fn width(&self) -> usize {
        self.scale.len() * PANEL
    }

    #[target_feature(enable = "avx512f")]
    pub fn apply(&self, input: &Panels, output: &mut Panels) {
        output.reshape(input.rows, input.count);
        let mean_of = |[a, b, c, d]: [__m512; 4]| {
            let sum = _mm512_add_ps(_mm512_add_ps(a, b), _mm512_add_ps(c, d));
            _mm512_reduce_add_ps(sum) / self.width() as f32
        };
        for row in 0..input.rows {
            let (mut sums, mut squares) = ([splat(0.0); 4], [splat(0.0); 4]);
            for line in input.row(row) {
                for lane in 0..4 {
                    sums[lane] = _mm512_add_ps(sums[lane], load(&line.0[lane]));
                }
            }
            let mean = splat(mean_of(sums));
            for line in input.row(row) {
                for lane in 0..4 {
                    let offset = _mm512_sub_ps(load(&line.0[lane]), mean);
                    squares[lane] = _mm512_fmadd_ps(offset, offset, squares[lane]);
                }
            }
            let factor = splat((mean_of(squares) + self.epsilon).sqrt().recip());
            let weights = self.scale.iter().zip(&self.shift);
            for ((line, normed), (scale, shift)) in
                input.row(row).zip(output.row_mut(row)).zip(weights)
            {
                for lane in 0..4 {
                    let value = _mm512_mul_ps(_mm512_sub_ps(load(&line.0[lane]), mean), factor);
                    let value = _mm512_fmadd_ps(value, load(&scale.0[lane]), load(&shift.0[lane]));
                    store(&mut normed.0[lane], value);
                }
            }
        }
    }
}

/// A product's input. A byte stands for `(byte - zero) × step`, with its row's step.
#[derive(Default)]
pub struct Bytes {
    pub zero: i32,
    pub steps: Vec<f32>,
    /// Row after row. It never shrinks, and old values fill up the last tile.
    lines: Vec<ByteLine>,
    lines_in_a_row: usize,
}

impl Bytes {
    pub fn row(&self, index: usize) -> &[u8] {
        let lines = self.rows(index, 1);
        // SAFETY: a line is bytes, with no gap.
        unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), size_of_val(lines)) }
    }

    pub fn rows(&self, first: usize, count: usize) -> &[ByteLine] {
        &self.lines[first * self.lines_in_a_row..][..count * self.lines_in_a_row]
    }

    /// As ONNX's `DynamicQuantizeLinear` does, with one range for all. With `levelled`, each row whose
    /// peak is above 1 is first divided by that.
    #[target_feature(enable = "avx512f,avx512bw")]
    pub fn quantise(&mut self, input: &Panels, levelled: bool) {
        // Panel by panel, here and below, which reads the memory in its order.
        let panels = || input.lines().chunks_exact(input.rows);
        let mut ranges = vec![(splat(0.0), splat(0.0)); input.rows];
        for panel in panels() {
            for (Line([a, b, c, d]), (lows, highs)) in panel.iter().zip(&mut ranges) {
                let [a, b, c, d] = [load(a), load(b), load(c), load(d)];
                *lows = _mm512_min_ps(
                    *lows,
                    _mm512_min_ps(_mm512_min_ps(a, b), _mm512_min_ps(c, d)),
                );
                *highs = _mm512_max_ps(
                    *highs,
                    _mm512_max_ps(_mm512_max_ps(a, b), _mm512_max_ps(c, d)),
                );
            }
        }
        let (mut low, mut high) = (0.0_f32, 0.0_f32);
        self.steps.clear();
        for (lows, highs) in ranges {
            let (least, most) = (_mm512_reduce_min_ps(lows), _mm512_reduce_max_ps(highs));
            let peak = if levelled { most.max(1.0) } else { 1.0 };
            (low, high) = (low.min(least / peak), high.max(most / peak));
            self.steps.push(peak);
        }
        let step = if high > low {
            (high - low) / 255.0
        } else {
            1.0
        };
        self.zero = (-low / step).round_ties_even() as i32;
        self.lines_in_a_row = input.count;
        let lines = input.rows.next_multiple_of(TILE_ROWS) * input.count;
        self.lines
            .resize(self.lines.len().max(lines), ByteLine([0; PANEL]));

        let zero = _mm512_set1_epi32(self.zero);
        // Packing interleaves its operands, in fours.
        let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
        self.steps.iter_mut().for_each(|peak| *peak *= step);
        let factors = Vec::from_iter(self.steps.iter().map(|step| step.recip()));
        for (index, panel) in panels().enumerate() {
            let places = self.lines[index..].iter_mut().step_by(input.count);
            for ((Line([a, b, c, d]), &factor), bytes) in panel.iter().zip(&factors).zip(places) {
                let whole = |values| {
                    _mm512_add_epi32(
                        _mm512_cvtps_epi32(_mm512_mul_ps(load(values), splat(factor))),
                        zero,
                    )
                };
                let halves = [
                    _mm512_packs_epi32(whole(a), whole(b)),
                    _mm512_packs_epi32(whole(c), whole(d)),
                ];
                let packed = _mm512_packus_epi16(halves[0], halves[1]);
                store_bytes(&mut bytes.0, _mm512_permutexvar_epi32(order, packed));
            }
        }
    }
}

#[target_feature(enable = "avx512f")]
pub fn add(tokens: &mut Panels, update: &Panels) {
    for (line, update) in tokens.lines_mut().iter_mut().zip(update.lines()) {
        for (values, update) in line.0.iter_mut().zip(&update.0) {
            store(values, _mm512_add_ps(load(values), load(update)));
        }
    }
}

/// GELU's approximation by tanh, written as `x / (1 + exp(-2 √(2/π) (x + 0.044715 x³)))`.
#[target_feature(enable = "avx512f")]
pub fn gelu(lines: &mut [Line]) {
    const SLOPE: f32 = -2.0 * 0.797_884_6;
    for line in lines {
        for values in &mut line.0 {
            let x = load(values);
            let factor =
                _mm512_fmadd_ps(_mm512_mul_ps(x, x), splat(0.044_715 * SLOPE), splat(SLOPE));
            let divisor = _mm512_add_ps(splat(1.0), exp(_mm512_mul_ps(x, factor)));
            store(values, _mm512_div_ps(x, divisor));
        }
    }
}
