//! Steps 1 to 3 with one model, and how several such looks are joined.

use ndarray::{Array1, Array2};

use super::{
    calibrate::handicaps,
    pose::Pose,
    scores::{Scorer, max, ranking, softmax},
    search::{Search, Seen},
    select::{pool, select},
};
use crate::{Camera, Error, LabelSet, View, judge::Judge, preset::Plan, views::Views};

/// One model with the labels as it has read them.
pub(super) struct Looker<'a> {
    judge: &'a Judge,
    plan: Plan,
    set: &'a LabelSet,
    pub scorer: Scorer<'a>,
    /// Its logits over this are true to life.
    pub temperature: f32,
}

/// What one model made of a shape.
pub(super) struct Look {
    pub views: Vec<View>,
    pub pose: Pose,
    /// That of the least doubtful view.
    pub upright: Camera,
    /// The mean of the selected views.
    pub embedding: Array1<f32>,
    pub opinion: Opinion,
}

/// What the first layer says, by one look or by several together.
#[derive(Clone)]
pub(super) struct Opinion {
    pub logits: Array1<f32>,
}

impl<'a> Looker<'a> {
    pub fn new(
        judge: &'a Judge,
        plan: &Plan,
        set: &'a LabelSet,
        first_layer: &'a Array2<f32>,
        is_open: bool,
    ) -> Self {
        let plan = plan.for_labels(is_open);
        let scorer = Scorer {
            first_layer: first_layer.view(),
            yardstick: judge.yardstick.as_ref(),
            neutral_share: plan.neutral_share,
            handicaps: (is_open && !plan.is_plain).then(|| handicaps(set)),
            logit_scale: judge.model.logit_scale(),
            fit_scale: judge.fit_scale,
        };
        Self {
            judge,
            plan,
            set,
            scorer,
            // The labels of `general` were written not to overlap, as other lists do.
            temperature: if is_open || plan.is_plain {
                1.0
            } else {
                judge.temperature
            },
        }
    }

    pub fn look(&self, views: &mut Views<'_>, pose: Option<Pose>) -> Result<Look, Error> {
        // Steps 1 and 2: render and score, until the answer is settled.
        let (seen, pose) = Search::new(&self.plan, self.judge, &self.scorer, views).run(pose)?;

        // Step 3: select.
        let confident = select(&seen, self.plan.keep);
        let upright = seen[confident[0]].view.camera;
        let selected = match views.options.select {
            true => confident,
            false => (0..seen.len()).collect(),
        };
        let embedding = pool(&seen, &selected);
        let logits = self.scorer.label_logits(embedding.view()) / self.temperature;
        let seen = seen.into_iter().enumerate();
        Ok(Look {
            views: seen
                .map(|(index, seen)| self.view(seen, selected.contains(&index)))
                .collect(),
            pose,
            upright,
            embedding,
            opinion: Opinion { logits },
        })
    }

    fn view(&self, Seen { view, scores, .. }: Seen, selected: bool) -> View {
        let probabilities = softmax(scores.logits.view());
        let best = ranking(probabilities.view())[0];
        View {
            camera: view.camera,
            label: self.set.labels()[best].name().to_owned(),
            score: max(probabilities.view()),
            entropy: scores.entropy,
            selected,
            stored: view.stored,
            image: view.image,
            embedding: view.embedding.to_vec(),
        }
    }
}

impl Opinion {
    /// With a later opinion, which gets the share `weight`.
    pub fn joined(&self, later: &Self, weight: f32) -> Self {
        Self {
            logits: &self.logits * (1.0 - weight) + &later.logits * weight,
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_sure_second_look_outweighs_a_near_tie_and_a_vague_one_does_not() {
        let opinion = |logits| Opinion { logits };
        let first = opinion(array![1.0, 0.0]);
        let joined = |later| first.joined(&opinion(later), 0.5).logits;
        assert_eq!(joined(array![10.0, 14.0]), array![5.5, 7.0]);
        assert_eq!(joined(array![10.0, 10.5]), array![5.5, 5.25]);
    }
}
