//! What an answer's scores mean: how often it is right, and whether any label fits at all.

use ndarray::Array1;

use super::scores::Scores;

/// Below this fit, in logits, a shape is unknown,
const LEAST_FIT: f32 = 10.5;
/// unless the label is this near kin to what the shape looks like,
const LEAST_KINSHIP: f32 = 2.0;
/// in which case this fit is enough.
const LEAST_FIT_OF_KIN: f32 = 7.5;
/// Up to this many labels the model's own probabilities are true to life.
const FEW_LABELS: f32 = 10.0;
const MOST_TEMPERATURE: f32 = 1.5;

pub(super) fn is_unknown(pooled: &Scores) -> bool {
    pooled.fit.is_some_and(|fit| {
        let is_kin = fit.kinship > LEAST_KINSHIP;
        fit.over_usual < if is_kin { LEAST_FIT_OF_KIN } else { LEAST_FIT }
    })
}

/// Softens the probabilities of a long list, whose labels overlap more than the model knows.
pub(super) fn calibrated(probabilities: &Array1<f32>, softening: f32) -> Array1<f32> {
    let length = (probabilities.len() as f32 / FEW_LABELS).ln();
    let temperature = (1.0 + softening * length).clamp(1.0, MOST_TEMPERATURE);
    let softened = probabilities.mapv(|probability| probability.powf(temperature.recip()));
    &softened / softened.sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Preset;

    #[test]
    fn only_long_lists_of_the_default_model_are_softened() {
        let best = |labels: usize, default_model| {
            let mut probabilities = Array1::zeros(labels);
            (probabilities[0], probabilities[1]) = (8.0 / 9.0, 1.0 / 9.0);
            calibrated(
                &probabilities,
                Preset::Balanced.plan(default_model).softening,
            )[0]
        };
        let found = [best(2, true), best(500, true), best(500, false)];
        let expected = [8.0 / 9.0, 0.8, 8.0 / 9.0];
        assert!(
            found
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-5),
            "{found:?}"
        );
    }
}
