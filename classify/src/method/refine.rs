//! Step 4: the second layer of prompts decides again among the top candidates.

use ndarray::{Array1, ArrayView1, Axis};

use super::scores::softmax;

/// The probabilities of all labels after the candidates' logits are blended with `second`, which
/// has one logit a candidate. The candidates only trade among themselves: the two layers' logits
/// lie at different levels, so one cannot be compared with the other.
pub(crate) fn refine(
    first: ArrayView1<'_, f32>,
    candidates: &[usize],
    second: ArrayView1<'_, f32>,
    second_weight: f32,
) -> Array1<f32> {
    let mut probabilities = softmax(first);
    let stake = probabilities.select(Axis(0), candidates).sum();
    let blended =
        first.select(Axis(0), candidates) * (1.0 - second_weight) + &second * second_weight;
    for (&candidate, share) in candidates.iter().zip(softmax(blended.view())) {
        probabilities[candidate] = stake * share;
    }
    probabilities
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_second_layer_overrules_a_near_tie_and_leaves_the_rest() {
        let first = array![2.0, 0.0, 1.8];
        let before = softmax(first.view());
        let after = refine(first.view(), &[0, 2], array![-50.0, -48.0].view(), 0.5);
        assert!(before[0] > before[2] && after[2] > after[0]);
        assert_eq!(after[1], before[1]);
        assert!((after.sum() - 1.0).abs() < 1e-6);
    }

    #[test]
    fn without_weight_it_changes_nothing() {
        let first = array![2.0, 0.0, 1.8];
        let after = refine(first.view(), &[0, 2], array![0.0, 9.0].view(), 0.0);
        assert!(
            (after - softmax(first.view()))
                .iter()
                .all(|gap| gap.abs() < 1e-6)
        );
    }
}
