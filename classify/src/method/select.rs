//! Step 3: keep the confident views, and pool them.

use ndarray::{Array1, ArrayView2, Axis};

use super::scores::{entropy, ranking, softmax};

/// The `keep` rows of `logits` (views by labels) with the lowest entropy, the most confident first.
pub(crate) fn select(logits: ArrayView2<'_, f32>, keep: usize) -> Vec<usize> {
    let confidence = logits.map_axis(Axis(1), |view| -entropy(softmax(view).view()));
    let mut order = ranking(confidence.view());
    order.truncate(keep);
    order
}

/// The mean of the selected rows.
pub(crate) fn pool(rows: ArrayView2<'_, f32>, selected: &[usize]) -> Array1<f32> {
    rows.select(Axis(0), selected).sum_axis(Axis(0)) / selected.len() as f32
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn two_confident_views_outvote_three_vague_ones() {
        let logits = array![[0.0, 2.0], [3.0, 0.0], [0.0, 2.5], [4.0, 0.0], [0.0, 2.9]];
        let selected = select(logits.view(), 2);
        assert_eq!(selected, [3, 1]);
        assert_eq!(pool(logits.view(), &selected), array![3.5, 0.0]);
        let all = pool(logits.view(), &select(logits.view(), 9));
        assert!(all[1] > all[0]);
    }
}
