//! The method: render, score, select, refine.

mod refine;
mod scores;
mod select;

use ndarray::{Array2, Axis as ArrayAxis};
pub(crate) use scores::unit;
use scores::*;

use crate::{
    Axis, Camera, Error, Prediction, PreparedLabels, Refinement, Score, Up, View, preset::Plan,
    texts::Texts, views::Views,
};

pub(crate) const METHOD_VERSION: u32 = 1;

pub(crate) struct Method<'a> {
    pub plan: &'a Plan,
    pub labels: &'a PreparedLabels,
    pub texts: &'a Texts,
    pub logit_scale: f32,
}

impl Method<'_> {
    pub fn run(&self, views: &mut Views<'_>) -> Result<Prediction, Error> {
        let options = views.options;
        let up = match options.up {
            Up::Fixed(axis) => axis,
            Up::Auto => Axis::of_format(views.mesh),
        };
        let mut seen = Vec::new();
        let mut embeddings = Array2::zeros((0, self.labels.first_layer.ncols()));
        for camera in Camera::new(up, 36.0, self.plan.elevation)
            .ring(options.views.unwrap_or(self.plan.ring_views))
        {
            if let Some(view) = views.embed(camera)? {
                embeddings.push_row(view.embedding.view()).unwrap();
                seen.push(view);
            }
            let _ = self.plan.settled_at;
        }
        if seen.is_empty() {
            return Err(shapeclip_render::Error::Blank.into());
        }
        let logits = embeddings.dot(&self.labels.first_layer.t()) * self.logit_scale;
        let selected = select::select(
            logits.view(),
            if options.select {
                self.plan.keep
            } else {
                usize::MAX
            },
        );
        let first = select::pool(logits.view(), &selected) / self.plan.temperature;
        let pooled = select::pool(embeddings.view(), &selected);
        let mut p = softmax(first.view());
        let name = |i: usize| self.labels.set().labels()[i].name();
        let mut refinement = None;
        if options.refine && max(p.view()) < self.plan.refine_below {
            let mut c = ranking(p.view());
            c.truncate(self.plan.candidates);
            c.retain(|&i| !self.labels.set().descriptions(i).is_empty());
            if c.len() > 1 {
                let second = self
                    .labels
                    .second_layer(&c, self.texts, &options.cancel)?
                    .dot(&pooled)
                    * self.logit_scale;
                let before = c.iter().map(|&i| Score::new(name(i), p[i])).collect();
                p = refine::refine(
                    first.view(),
                    &c,
                    second.view(),
                    self.plan.second_layer_weight,
                );
                c.sort_by(|&a, &b| p[b].total_cmp(&p[a]));
                refinement = Some(Refinement {
                    before,
                    after: c.iter().map(|&i| Score::new(name(i), p[i])).collect(),
                });
            }
        }
        let scores: Vec<Score> = ranking(p.view())
            .into_iter()
            .map(|i| Score::new(name(i), p[i]))
            .collect();
        Ok(Prediction {
            label: scores[0].label.clone(),
            unknown: false,
            scores,
            up,
            views: seen
                .into_iter()
                .zip(logits.axis_iter(ArrayAxis(0)))
                .enumerate()
                .map(|(i, (v, l))| {
                    let p = softmax(l);
                    View {
                        camera: v.camera,
                        label: name(ranking(l)[0]).to_owned(),
                        score: max(p.view()),
                        entropy: entropy(p.view()),
                        selected: selected.contains(&i),
                        stored: v.stored,
                        image: v.image,
                    }
                })
                .collect(),
            refinement,
            warnings: views.mesh.warnings().to_vec(),
            timings: views.timings,
            embedding: unit(pooled).to_vec(),
        })
    }
}
