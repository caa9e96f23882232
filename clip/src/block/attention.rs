//! Attention, in floats.

use std::{arch::x86_64::*, cell::Cell};

use ort::operator::ComputeContext;

use super::lanes::{Line, PANEL, Panels, exp, load, splat, store};

const QUERIES_AT_ONCE: usize = 8;
/// Half a line.
const KEYS_AT_ONCE: usize = PANEL / 2;

/// Scratch space for one head. It is reused, since allocating it for every head takes measurable time.
#[derive(Default)]
struct Room {
    /// For each 64 keys, a line a channel.
    turned: Vec<[Line; PANEL]>,
    /// For each query of a group, its share of each key.
    shares: [Vec<[f32; 16]>; QUERIES_AT_ONCE],
}

thread_local! {
    static ROOM: Cell<Room> = Cell::default();
}

/// `input` holds the heads' queries, then their keys and then their values. `bias` is added to the
/// score of each key.
#[target_feature(enable = "avx512f")]
pub fn attend(
    input: &Panels,
    bias: &[f32],
    output: &mut Panels,
    run: &ComputeContext,
) -> ort::Result<()> {
    let (heads, bias) = (input.count / 3, Line::split(bias, f32::NEG_INFINITY));
    output.reshape(input.rows, heads);
    output.fill(run, |head, mixed| {
        let parts = [0, 1, 2].map(|part| input.panel(part * heads + head));
        let mut room = ROOM.take();
        attend_head(parts, &bias, mixed, &mut room);
        ROOM.set(room);
    })
}

#[target_feature(enable = "avx512f")]
fn attend_head(
    [queries, keys, values]: [&[Line]; 3],
    bias: &[Line],
    mixed: &mut [Line],
    Room { turned, shares }: &mut Room,
) {
    let (count, halves) = (keys.len(), keys.len().div_ceil(KEYS_AT_ONCE));
    transpose(keys, turned);
    shares
        .iter_mut()
        .for_each(|row| row.resize(2 * halves, [0.0; 16]));
    let scale = splat((PANEL as f32).sqrt().recip());
    for (queries, mixed) in queries
        .chunks(QUERIES_AT_ONCE)
        .zip(mixed.chunks_mut(QUERIES_AT_ONCE))
    {
        // A short last group repeats its last query.
        let rows = std::array::from_fn(|row| queries[row.min(queries.len() - 1)].0.as_flattened());
        for half in 0..halves {
            let scores = multiply(rows, &turned[half / 2], half % 2);
            for (shares, scores) in shares.iter_mut().zip(scores) {
                for (lane, scores) in (2 * half..).zip(scores) {
                    let bias = load(&bias[lane / 4].0[lane % 4]);
                    store(&mut shares[lane], _mm512_fmadd_ps(scores, scale, bias));
                }
            }
        }
        let totals = shares.each_mut().map(|scores| exponentiate(scores));
        for half in 0..2 {
            let sums = multiply(
                shares.each_ref().map(|row| &row.as_flattened()[..count]),
                values,
                half,
            );
            for ((line, sums), total) in mixed.iter_mut().zip(sums).zip(totals) {
                for (place, sums) in line.0[2 * half..].iter_mut().zip(sums) {
                    store(place, _mm512_mul_ps(sums, splat(total.recip())));
                }
            }
        }
    }
}

/// Keys that are missing from the last half line count as zero.
#[target_feature(enable = "avx512f")]
fn transpose(keys: &[Line], turned: &mut Vec<[Line; PANEL]>) {
    let panels = keys.len().div_ceil(PANEL);
    turned.resize(turned.len().max(panels), [Line::ZERO; PANEL]);
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    for group in 0..keys.len().next_multiple_of(KEYS_AT_ONCE) / 16 {
        let keys = keys.get(16 * group..).unwrap_or_default();
        for lane in 0..4 {
            let mut square = [splat(0.0); 16];
            for (row, key) in square.iter_mut().zip(keys) {
                *row = load(&key.0[lane]);
            }
            // Interleaving its upper and lower half four times transposes a square of 16.
            for _ in 0..4 {
                let before = square;
                for row in 0..8 {
                    square[2 * row] = _mm512_permutex2var_ps(before[row], low, before[row + 8]);
                    square[2 * row + 1] =
                        _mm512_permutex2var_ps(before[row], high, before[row + 8]);
                }
            }
            for (line, channel) in turned[group / 4][16 * lane..].iter_mut().zip(square) {
                store(&mut line.0[group % 4], channel);
            }
        }
    }
}

/// A softmax that is not yet normalised. It returns the sum by which to divide.
#[target_feature(enable = "avx512f")]
fn exponentiate(scores: &mut [[f32; 16]]) -> f32 {
    let (mut highest, mut total) = (splat(f32::NEG_INFINITY), splat(0.0));
    for values in &*scores {
        highest = _mm512_max_ps(highest, load(values));
    }
    let highest = splat(_mm512_reduce_max_ps(highest));
    for values in scores {
        let shares = exp(_mm512_sub_ps(load(values), highest));
        total = _mm512_add_ps(total, shares);
        store(values, shares);
    }
    _mm512_reduce_add_ps(total)
}

/// The rows times the left or right half of a panel.
#[inline]
#[target_feature(enable = "avx512f")]
fn multiply(
    mut rows: [&[f32]; QUERIES_AT_ONCE],
    panel: &[Line],
    half: usize,
) -> [[__m512; 2]; QUERIES_AT_ONCE] {
    for row in &mut rows {
        *row = &row[..panel.len()];
    }
    let (mut sums, lane) = ([[splat(0.0); 2]; QUERIES_AT_ONCE], 2 * (half % 2));
    for step in 0..panel.len() {
        let right = [load(&panel[step].0[lane]), load(&panel[step].0[lane + 1])];
        for row in 0..QUERIES_AT_ONCE {
            let left = splat(rows[row][step]);
            sums[row][0] = _mm512_fmadd_ps(left, right[0], sums[row][0]);
            sums[row][1] = _mm512_fmadd_ps(left, right[1], sums[row][1]);
        }
    }
    sums
}
