//! The method: render, score, select, refine. A look is the first three with one model.

mod calibrate;
mod look;
mod pose;
mod refine;
mod scores;
mod search;
mod select;
pub(crate) mod teach;

use std::sync::Arc;

use ndarray::{Array1, ArrayView1};

pub use self::pose::UpHints;
pub(crate) use self::scores::unit;
use self::{
    calibrate::{fits_poorly, is_a_guess},
    look::{Look, Looker, Opinion},
    refine::{candidates, refine},
    scores::{Fit, ranking, softmax},
};
use crate::{
    AnswerSource, Error, LabelSet, LaterLook, Prediction, PreparedLabels, Refinement, Score,
    judge::Judge, panel::Panel, preset::Later, views::Views,
};

/// Changes whenever the same views and texts would give another answer, as after new thresholds in
/// a tuned model's folder, so that stored answers are worked out again.
pub(crate) const METHOD_VERSION: u32 = 3;
/// The same for a change in how the pose is found, which leaves the answers for a given axis alone.
pub(crate) const POSE_VERSION: u32 = 2;

pub(crate) struct Method<'a> {
    pub panel: &'a Panel,
    pub labels: &'a PreparedLabels,
}

/// What the looks at one shape have found together.
struct Findings {
    opinion: Opinion,
    /// Each model that had a say, with its pooled embedding and its share beside those before it.
    deciders: Vec<(Arc<Judge>, Array1<f32>, f32)>,
    later_looks: Vec<LaterLook>,
    missed_look: Option<String>,
    probabilities: Array1<f32>,
    refinement: Option<Refinement>,
}

impl Method<'_> {
    pub fn run(&self, views: &mut Views<'_>) -> Result<Prediction, Error> {
        let (first, findings) = match self.panel.reader(self.labels.is_english) {
            None => self.in_turn(views)?,
            Some(reader) => self.through_reader(reader, views)?,
        };
        self.prediction(first, findings, views)
    }

    fn in_turn(&self, views: &mut Views<'_>) -> Result<(Look, Findings), Error> {
        let (
            Panel {
                first: judge,
                looks,
                ..
            },
            options,
        ) = (self.panel, views.options);
        let (set, is_open) = (self.labels.set(), self.labels.is_open);

        // Steps 1 to 3: render, score and select.
        let layer = self
            .labels
            .first_layer(judge, &options.cancel)?
            .ok_or(Error::OtherModel)?;
        let looker = Looker::new(judge, &looks.first, set, &layer, is_open);
        let first = looker.look(views, None)?;
        let mut findings = Findings::of(judge, &first);

        // The same again with stronger models, while there is doubt.
        for later in self.panel.later(self.labels, options.second_look) {
            let before = self.ranked(findings.probabilities.view()).swap_remove(0);
            if before.score >= later.below {
                break;
            }
            let Some((judge, look)) = self.optional_look(later, &first, views)? else {
                findings.missed_look = Some(later.model.to_owned());
                break;
            };
            findings.opinion = findings.opinion.joined(&look.opinion, later.weight);
            findings.probabilities = softmax(findings.opinion.logits.view());
            findings
                .deciders
                .push((judge, look.embedding.clone(), later.weight));
            findings.note(later, Some(before), look);
        }

        // Step 4: refine.
        self.refine(&mut findings, judge, &looker, &first.embedding, views)?;
        Ok((first, findings))
    }

    /// For labels that the first model cannot read. It finds the pose by everyday things.
    fn through_reader(
        &self,
        reader: &Later,
        views: &mut Views<'_>,
    ) -> Result<(Look, Findings), Error> {
        let Panel {
            first: judge,
            looks,
            ..
        } = self.panel;
        let general = LabelSet::builtin("general")?;
        let things = &judge.yardstick.as_ref().ok_or(Error::OtherModel)?.things;
        let first = Looker::new(judge, &looks.first, &general, things, true).look(views, None)?;

        let judge = self.panel.required(reader, &views.options.cancel)?;
        let layer = self
            .labels
            .first_layer(&judge, &views.options.cancel)?
            .ok_or(Error::OtherModel)?;
        let looker = Looker::new(
            &judge,
            &reader.plan,
            self.labels.set(),
            &layer,
            self.labels.is_open,
        );
        let look = looker.look(views, Some(first.pose))?;
        let mut findings = Findings::of(&judge, &look);
        self.refine(&mut findings, &judge, &looker, &look.embedding, views)?;
        findings.note(reader, None, look);
        Ok((first, findings))
    }

    /// `None` if its model cannot be had, or cannot read the labels.
    fn optional_look(
        &self,
        later: &Later,
        first: &Look,
        views: &mut Views<'_>,
    ) -> Result<Option<(Arc<Judge>, Look)>, Error> {
        let Some(judge) = self.panel.optional(later, &views.options.cancel)? else {
            return Ok(None);
        };
        let layer = match self.labels.first_layer(&judge, &views.options.cancel) {
            Err(error) if !error.is_stop() => {
                self.panel.report_missed(later, &error);
                None
            }
            layer => layer?,
        };
        let (set, is_open) = (self.labels.set(), self.labels.is_open);
        let look = |layer| {
            Looker::new(&judge, &later.plan, set, layer, is_open).look(views, Some(first.pose))
        };
        let look = layer.as_deref().map(look).transpose()?;
        Ok(look.map(|look| (judge, look)))
    }

    fn refine(
        &self,
        findings: &mut Findings,
        judge: &Judge,
        looker: &Looker<'_>,
        embedding: &Array1<f32>,
        views: &Views<'_>,
    ) -> Result<(), Error> {
        let plan = &self.panel.looks.first;
        let candidates = candidates(findings.probabilities.view(), self.labels.set(), plan);
        if !views.options.refine || candidates.len() < 2 {
            return Ok(());
        }
        let texts = self
            .labels
            .second_layer(&candidates, judge, &views.options.cancel)?;
        let second = looker.scorer.logits(texts.view(), embedding.view()) / looker.temperature;
        let first = findings.opinion.logits.view();
        let refined = refine(first, &candidates, second.view(), plan.second_layer_weight);
        let [before, after] = [&findings.probabilities, &refined]
            .map(|probabilities| self.some_ranked(probabilities.view(), &candidates));
        findings.refinement = Some(Refinement { before, after });
        findings.probabilities = refined;
        Ok(())
    }

    /// How well a label fits, by all models that had a say.
    fn fit_of(
        &self,
        label: usize,
        findings: &Findings,
        views: &Views<'_>,
    ) -> Result<Option<Fit>, Error> {
        let (plan, set) = (&self.panel.looks.first, self.labels.set());
        let mut joined: Option<Fit> = None;
        for (judge, embedding, weight) in &findings.deciders {
            let layer = self.labels.first_layer(judge, &views.options.cancel)?;
            let layer = layer.ok_or(Error::OtherModel)?;
            let scorer = Looker::new(judge, plan, set, &layer, false).scorer;
            let Some(fit) = scorer.fit_of(label, embedding.view()) else {
                return Ok(None);
            };
            joined = Some(joined.map_or(fit, |earlier| earlier.joined(fit, *weight)));
        }
        Ok(joined)
    }

    fn prediction(
        &self,
        first: Look,
        findings: Findings,
        views: &Views<'_>,
    ) -> Result<Prediction, Error> {
        let (labels, probabilities) = (self.labels.set().labels(), &findings.probabilities);
        let scores = self.ranked(probabilities.view());
        let winner = ranking(probabilities.view())[0];
        let category = labels[winner].category();
        let kin = labels
            .iter()
            .zip(probabilities)
            .filter(|(label, _)| label.category() == category);
        let is_open = self.labels.is_open && !self.panel.looks.first.is_plain;
        let fit = self.fit_of(winner, &findings, views)?;
        let last = findings.later_looks.last();
        let mut prediction = Prediction {
            label: scores[0].label.clone(),
            unknown: fit.is_some_and(|fit| match is_open {
                true => is_a_guess(scores[0].score),
                false => fits_poorly(fit),
            }),
            category: category.map(str::to_owned),
            category_score: category.map(|_| kin.map(|(_, score)| score).sum::<f32>().min(1.0)),
            fit: fit.map(|fit| fit.over_usual),
            model: last
                .map_or(self.panel.first.model.name(), |look| &look.model)
                .to_owned(),
            source: AnswerSource::ZeroShot,
            zero_shot: None,
            scores,
            up: first.upright.up,
            up_vector: first.upright.up_vector(),
            views: first.views,
            later_looks: findings.later_looks,
            missed_look: findings.missed_look,
            refinement: findings.refinement,
            warnings: Vec::new(),
            timings: views.timings,
            embedding: unit(first.embedding).to_vec(),
            embedding_model_id: self.panel.first.model.id().to_owned(),
        };
        prediction.set_warnings(views.mesh.warnings());
        Ok(prediction)
    }

    /// All labels, by falling probability.
    fn ranked(&self, probabilities: ArrayView1<'_, f32>) -> Vec<Score> {
        self.some_ranked(probabilities, &Vec::from_iter(0..probabilities.len()))
    }

    fn some_ranked(&self, probabilities: ArrayView1<'_, f32>, labels: &[usize]) -> Vec<Score> {
        let all = self.labels.set().labels();
        let score = |&label: &usize| Score::new(all[label].name(), probabilities[label]);
        let mut scores: Vec<Score> = labels.iter().map(score).collect();
        scores.sort_by(|a, b| b.score.total_cmp(&a.score));
        scores
    }
}

impl Findings {
    fn of(judge: &Arc<Judge>, look: &Look) -> Self {
        Self {
            probabilities: softmax(look.opinion.logits.view()),
            opinion: look.opinion.clone(),
            deciders: vec![(Arc::clone(judge), look.embedding.clone(), 1.0)],
            later_looks: Vec::new(),
            missed_look: None,
            refinement: None,
        }
    }

    fn note(&mut self, later: &Later, before: Option<Score>, look: Look) {
        self.later_looks.push(LaterLook {
            model: later.model.to_owned(),
            before,
            views: look.views,
        });
    }
}
