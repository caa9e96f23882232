//! Step 1: which views are drawn. Each costs a run of the model, so the likeliest come first.

use super::{
    pose::likely_ups,
    scores::{Scorer, Scores, max, softmax},
    select::{pool, select},
};
use crate::{
    Axis, Camera, Error, Up,
    preset::{Count, Plan},
    views::{CORNERS, Embedded, Views},
};

/// A view shows the shape the right way up if its best label fits this well, in logits,
const RECOGNISED_FIT: f32 = 10.0;
/// trails the best everyday thing by no more than this,
const RECOGNISED_LAG: f32 = 2.0;
/// and leaves no more than this entropy among the everyday things.
const RECOGNISED_ENTROPY: f32 = 1.5;

/// A view that has been scored.
pub(super) struct Look {
    pub view: Embedded,
    pub scores: Scores,
    /// Its entropy, less a bonus for a good fit.
    pub doubt: f32,
}

pub(super) struct Search<'a, 'mesh> {
    plan: &'a Plan,
    scorer: &'a Scorer<'a>,
    views: &'a mut Views<'mesh>,
    count: Count,
    looks: Vec<Look>,
}

impl<'a, 'mesh> Search<'a, 'mesh> {
    pub fn new(plan: &'a Plan, scorer: &'a Scorer<'a>, views: &'a mut Views<'mesh>) -> Self {
        let count = views.options.views.map_or(plan.count, Count::Exactly);
        Self {
            plan,
            scorer,
            views,
            count,
            looks: Vec::new(),
        }
    }

    /// At least one view.
    pub fn run(mut self) -> Result<Vec<Look>, Error> {
        let up = match self.views.options.up {
            Up::Fixed(axis) => axis,
            Up::Auto => self.find_up()?,
        };
        match self.count {
            Count::Exactly(count) => self.fill(up, count)?,
            Count::UntilSettled(enough) => self.settle(up, enough)?,
        }
        match self.looks.is_empty() {
            true => Err(shapeclip_render::Error::Blank.into()),
            false => Ok(self.looks),
        }
    }

    /// Gives each likely axis one view, until the shape is recognised.
    fn find_up(&mut self) -> Result<Axis, Error> {
        let axes = likely_ups(self.views.mesh, self.views.options.rotation);
        for &up in &axes {
            let corners = self.views.corners(self.first_camera(up))?;
            self.look(corners[0])?;
            let is_recognised = self
                .looks
                .last()
                .is_some_and(|look| is_recognised(&look.scores));
            if is_recognised || self.count == Count::Exactly(self.looks.len()) {
                break;
            }
        }
        let best = select(&self.looks, 1).pop();
        Ok(best.map_or(axes[0], |best| self.looks[best].view.camera.up))
    }

    /// Adds corners while the best label's probability is short of `enough` for that many views.
    fn settle(&mut self, up: Axis, enough: &[f32]) -> Result<(), Error> {
        for camera in self.new_corners(up)? {
            if let Some(index) = self.seen_from(up).len().checked_sub(1) {
                let pooled = self
                    .scorer
                    .score(pool(&self.looks, &select(&self.looks, self.plan.keep)).view());
                let best = max(softmax(pooled.logits.view()).view());
                if enough.get(index).is_none_or(|&enough| best >= enough) {
                    break;
                }
            }
            self.look(camera)?;
        }
        Ok(())
    }

    /// Adds views up to `count`: the corners while they suffice, else an even ring.
    fn fill(&mut self, up: Axis, count: usize) -> Result<(), Error> {
        let (seen, missing) = (self.seen_from(up), count - self.looks.len());
        let cameras = if seen.len() + missing <= CORNERS {
            self.new_corners(up)?
        } else {
            let first = seen.first().copied().unwrap_or(self.first_camera(up));
            first.ring(seen.len() + missing).skip(seen.len()).collect()
        };
        cameras
            .into_iter()
            .take(missing)
            .try_for_each(|camera| self.look(camera))
    }

    fn look(&mut self, camera: Camera) -> Result<(), Error> {
        if let Some(view) = self.views.embed(camera)? {
            let scores = self.scorer.score(view.embedding.view());
            let fit = scores.fit.map_or(0.0, |fit| fit.over_usual);
            let doubt = scores.entropy - self.plan.fit_bonus * fit;
            self.looks.push(Look {
                view,
                scores,
                doubt,
            });
        }
        Ok(())
    }

    fn first_camera(&self, up: Axis) -> Camera {
        let mut camera = Camera::three_quarter(up);
        camera.elevation = self.plan.elevation;
        camera
    }

    fn seen_from(&self, up: Axis) -> Vec<Camera> {
        let cameras = self.looks.iter().map(|look| look.view.camera);
        cameras.filter(|camera| camera.up == up).collect()
    }

    fn new_corners(&mut self, up: Axis) -> Result<Vec<Camera>, Error> {
        let (mut corners, seen) = (
            self.views.corners(self.first_camera(up))?,
            self.seen_from(up),
        );
        corners.retain(|corner| !seen.contains(corner));
        Ok(corners)
    }
}

fn is_recognised(scores: &Scores) -> bool {
    scores.fit.is_some_and(|fit| {
        fit.over_usual >= RECOGNISED_FIT
            && fit.behind_best <= RECOGNISED_LAG
            && fit.everyday_entropy <= RECOGNISED_ENTROPY
    })
}
