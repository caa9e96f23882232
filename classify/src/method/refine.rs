//! Step 4: the second layer of prompts decides again among the top candidates.

use ndarray::{Array1, Axis};

use super::params::MethodParams;
use crate::{
    LabelSet,
    math::{blend, max, ranking, softmax},
};

/// The labels that the second layer compares: at least two, or none if it is not to be asked.
///
/// The list ends at the first label that has no second layer, because skipping that label would let
/// its rivals overtake it without a comparison.
pub(super) fn candidates(
    probabilities: &Array1<f32>,
    set: &LabelSet,
    params: &MethodParams,
) -> Vec<usize> {
    let top = ranking(probabilities).into_iter().take(params.candidates);
    let top = Vec::from_iter(top.take_while(|&label| !set.descriptions(label).is_empty()));
    // Built-in descriptions alone spoil as many answers as they correct.
    let can_tell_apart = |one: usize, other: usize| {
        let distinguishes = |one, other| !set.distinctions(one, other).is_empty();
        (distinguishes(one, other) && distinguishes(other, one))
            || set.has_own_descriptions(one)
            || set.has_own_descriptions(other)
    };
    match top[..] {
        _ if max(probabilities) >= params.refine_below => Vec::new(),
        [best, next, ..] if params.is_plain || can_tell_apart(best, next) => top,
        _ => Vec::new(),
    }
}

/// The probabilities of all labels after the candidates' logits are blended with `second`, which has
/// one logit a candidate. The candidates keep their total probability, because the two layers' logits
/// have different offsets, and a blended one cannot be compared with another label's.
pub(super) fn refine(
    first: &Array1<f32>,
    candidates: &[usize],
    second: &Array1<f32>,
    second_weight: f32,
) -> Array1<f32> {
    let mut probabilities = softmax(first);
    let total = probabilities.select(Axis(0), candidates).sum();
    let blended = blend(&first.select(Axis(0), candidates), second, second_weight);
    for (&candidate, share) in candidates.iter().zip(softmax(&blended)) {
        probabilities[candidate] = total * share;
    }
    probabilities
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::{Preset, method::params::Params};

    #[test]
    fn the_second_layer_overrules_a_near_tie_and_leaves_the_rest() {
        let first = array![2.0, 0.0, 1.8];
        let before = softmax(&first);
        let after = refine(&first, &[0, 2], &array![-50.0, -48.0], 0.5);
        assert!(before[0] > before[2] && after[2] > after[0]);
        assert_eq!(after[1], before[1]);
        assert!((after.sum() - 1.0).abs() < 1e-6);
    }

    #[test]
    fn it_is_asked_only_where_its_texts_tell_the_top_two_apart() {
        let own =
            "version = 1\nlabel = [{ name = 'apple', descriptions = ['a b'] }, { name = 'pear' }]";
        let names = |names| LabelSet::from_names(names).unwrap();
        let cases = [
            (names(["desk", "table"]), Preset::Balanced, 0.6, 2),
            (names(["desk", "table"]), Preset::Balanced, 0.99, 0),
            (names(["apple", "desk"]), Preset::Balanced, 0.6, 0),
            (names(["apple", "desk"]), Preset::Reference, 0.6, 2),
            (LabelSet::from_toml(own).unwrap(), Preset::Balanced, 0.6, 2),
        ];
        let count = |(set, preset, best, _): &(LabelSet, Preset, f32, usize)| {
            let params = Params::new(*preset, None).method;
            candidates(&array![*best, 1.0 - best], set, &params).len()
        };
        assert_eq!(
            cases.each_ref().map(count),
            cases.each_ref().map(|case| case.3)
        );
    }

    #[test]
    fn without_weight_it_changes_nothing() {
        let first = array![2.0, 0.0, 1.8];
        let after = refine(&first, &[0, 2], &array![0.0, 9.0], 0.0);
        assert!((after - softmax(&first)).iter().all(|gap| gap.abs() < 1e-6));
    }
}
