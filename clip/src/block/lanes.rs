//! Matrices laid out for vector registers.

use std::arch::x86_64::*;

use ort::operator::ComputeContext;
use parking_lot::Mutex;

/// The columns of a panel: four registers of 16 floats, and one attention head.
pub const PANEL: usize = 64;

/// One row of a panel.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub [[f32; 16]; 4]);

impl Line {
    pub const ZERO: Self = Self([[0.0; 16]; 4]);

    /// A row of a matrix, cut into one line a panel. The last is filled up with `padding`.
    pub fn split(row: &[f32], padding: f32) -> Vec<Self> {
        let line = |values: &[f32]| {
            let mut line = Self([[padding; 16]; 4]);
            line.0.as_flattened_mut()[..values.len()].copy_from_slice(values);
            line
        };
        row.chunks(PANEL).map(line).collect()
    }
}

/// The same in bytes. It fills one line of the cache.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct ByteLine(pub [u8; PANEL]);

/// The weights of four inputs for one panel. Each output's four lie together, as VNNI takes them.
pub type Quad = [[u8; 64]; 4];

/// The next address to ask the memory for. The weights are far larger than any cache, so the next
/// panel's are fetched meanwhile, evenly. The address is never read, so it may lie anywhere.
#[derive(Clone, Copy)]
pub struct Ahead {
    pub next: *const u8,
    pub stride: usize,
}

impl Ahead {
    /// Asks for all lines up to the next stride.
    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn fetch_lines(&mut self) {
        for line in 0..self.stride / 64 {
            _mm_prefetch::<_MM_HINT_T1>(self.next.wrapping_add(64 * line).cast());
        }
        self.next = self.next.wrapping_add(self.stride);
    }
}

/// A matrix with a row a token, stored one panel after the other. A product fills a panel at a time.
#[derive(Default)]
pub struct Panels {
    pub rows: usize,
    pub count: usize,
    /// It never shrinks, so it may hold more than the panels.
    lines: Vec<Line>,
}

impl Panels {
    /// Leaves old values in it.
    pub fn reshape(&mut self, rows: usize, count: usize) {
        (self.rows, self.count) = (rows, count);
        self.lines
            .resize(self.lines.len().max(rows * count), Line::ZERO);
    }

    pub fn lines(&self) -> &[Line] {
        &self.lines[..self.rows * self.count]
    }

    pub fn lines_mut(&mut self) -> &mut [Line] {
        &mut self.lines[..self.rows * self.count]
    }

    pub fn panel(&self, index: usize) -> &[Line] {
        &self.lines[index * self.rows..][..self.rows]
    }

    pub fn row(&self, index: usize) -> impl Iterator<Item = &Line> + Clone {
        self.lines()[index..].iter().step_by(self.rows)
    }

    pub fn row_mut(&mut self, index: usize) -> impl Iterator<Item = &mut Line> {
        let rows = self.rows;
        self.lines_mut()[index..].iter_mut().step_by(rows)
    }

    #[target_feature(enable = "avx512f")]
    pub fn read_rows(&mut self, values: &[f32], width: usize) {
        self.reshape(values.len() / width, width / PANEL);
        for (index, row) in values.chunks_exact(width).enumerate() {
            for (line, values) in self.row_mut(index).zip(row.as_chunks::<PANEL>().0) {
                line.0.as_flattened_mut().copy_from_slice(values);
            }
        }
    }

    #[target_feature(enable = "avx512f")]
    pub fn write_rows(&self, values: &mut [f32]) {
        for (index, row) in values.chunks_exact_mut(self.count * PANEL).enumerate() {
            for (line, values) in self.row(index).zip(row.as_chunks_mut::<PANEL>().0) {
                values.copy_from_slice(line.0.as_flattened());
            }
        }
    }

    /// Fills the panels on the session's threads. Each is worked out alone, so their number changes nothing.
    pub fn fill(
        &mut self,
        run: &ComputeContext,
        work: impl Fn(usize, &mut [Line]) + Sync,
    ) -> ort::Result<()> {
        // Neighbours stay on one thread, which fetches the next one's weights ahead.
        const PANELS_IN_A_ROW: usize = 3;
        let rows = self.rows;
        let panels = Vec::from_iter(self.lines_mut().chunks_exact_mut(rows).map(Mutex::new));
        let batches = panels.len().div_ceil(PANELS_IN_A_ROW);
        run.par_for(panels.len(), batches, |index| {
            work(index, &mut panels[index].lock())
        })
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub fn load(values: &[f32; 16]) -> __m512 {
    // SAFETY: the array is as large as the register.
    unsafe { _mm512_loadu_ps(values.as_ptr()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub fn store(place: &mut [f32; 16], values: __m512) {
    // SAFETY: as in `load`.
    unsafe { _mm512_storeu_ps(place.as_mut_ptr(), values) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub fn load_bytes(bytes: &[u8; 64]) -> __m512i {
    // SAFETY: as in `load`.
    unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub fn store_bytes(place: &mut [u8; 64], bytes: __m512i) {
    // SAFETY: as in `load`.
    unsafe { _mm512_storeu_si512(place.as_mut_ptr().cast(), bytes) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub fn splat(value: f32) -> __m512 {
    _mm512_set1_ps(value)
}

/// This is accurate to six digits. The exponent is clamped to ±60, which avoids slow subnormal numbers.
#[inline]
#[target_feature(enable = "avx512f")]
pub fn exp(power: __m512) -> __m512 {
    use std::f32::consts::{LN_2, LOG2_E};
    let power = _mm512_min_ps(splat(60.0), _mm512_max_ps(splat(-60.0), power));
    let doublings = _mm512_roundscale_ps::<0>(_mm512_mul_ps(power, splat(LOG2_E)));
    let rest = _mm512_fnmadd_ps(doublings, splat(LN_2), power);
    let mut series = splat(1.0 / 120.0);
    for factorial in [24.0, 6.0, 2.0, 1.0, 1.0] {
        series = _mm512_fmadd_ps(series, rest, splat(1.0 / factorial));
    }
    _mm512_scalef_ps(series, doublings)
}
