//! Step 1: which views are drawn. Each costs a run of the model, so the likeliest come first.
//!
//! The search has two parts. Unless the up axis is given, it tries one view of each likely *pose*, a
//! way for the shape to stand, and keeps the pose whose view leaves the least doubt. Then it adds more
//! *corners*, the four three-quarter views around that pose, until the answer is settled.

use super::{
    pose::{Pose, Trust, likely_poses},
    scores::{Scorer, Scores, max, softmax},
    select::{pool, same_pose, select},
};
use crate::{
    Camera, Error, Up,
    judge::Judge,
    preset::{Count, Plan},
    views::{CORNERS, Embedded, Views},
};

// The search for the pose ends at a view that meets all three of these; see `Fit` for their meaning.
/// The least by which the best label must beat the everyday things' mean, in logits.
const RECOGNISED_FIT: f32 = 10.0;
/// The most by which it may trail the best everyday thing.
const RECOGNISED_LAG: f32 = 3.0;
/// The most entropy that may be left among the everyday things.
const RECOGNISED_ENTROPY: f32 = 1.5;

/// The search also ends once some view's [doubt](Seen::doubt) is below this.
const SETTLED_DOUBT: f32 = -2.4;
/// That bar rises by this with each pose tried, since those that are left are ever less likely.
const IMPATIENCE: f32 = 0.3;
/// A pose in which the shape would fall over is tried only while no view's doubt is below this.
const TOPPLING_DOUBT: f32 = -1.5;

/// A view that has been scored.
pub(super) struct Seen {
    pub view: Embedded,
    pub scores: Scores,
    /// What views and poses are ranked by, the lowest first: its entropy over the labels, less a bonus
    /// for a good fit and a head start for a pose that the file speaks for. It is often negative.
    pub doubt: f32,
}

/// One model's views of one shape, as they are gathered.
pub(super) struct Search<'a, 'texts, 'mesh> {
    plan: &'a Plan,
    judge: &'a Judge,
    scorer: &'a Scorer<'texts>,
    views: &'a mut Views<'mesh>,
    count: Count,
    scored: Vec<Seen>,
}

impl<'a, 'texts, 'mesh> Search<'a, 'texts, 'mesh> {
    pub fn new(
        plan: &'a Plan,
        judge: &'a Judge,
        scorer: &'a Scorer<'texts>,
        views: &'a mut Views<'mesh>,
    ) -> Self {
        let count = views.options.views.map_or(plan.count, Count::Exactly);
        Self {
            plan,
            judge,
            scorer,
            views,
            count,
            scored: Vec::new(),
        }
    }

    /// At least one view, and the pose. It is searched for unless an earlier look has `found` it.
    pub fn run(mut self, found: Option<Pose>) -> Result<(Vec<Seen>, Pose), Error> {
        let pose = match (found, self.views.options.up) {
            (Some(pose), _) => pose,
            (None, Up::Fixed(axis)) => Pose {
                camera: Camera::three_quarter(axis),
                trust: Trust::Possible,
            },
            (None, Up::Auto) => self.find_up()?,
        };
        match self.count {
            Count::Exactly(count) => self.fill(pose, count)?,
            Count::UntilSettled(enough) => self.settle(pose, enough)?,
        }
        match self.scored.is_empty() {
            true => Err(shapeclip_render::Error::Blank.into()),
            false => Ok((self.scored, pose)),
        }
    }

    /// Gives each likely pose one view, until one of them is good enough.
    fn find_up(&mut self) -> Result<Pose, Error> {
        let (mesh, options) = (self.views.mesh, &self.views.options);
        // This makes a cloud's surface under the deadline; `likely_poses` then finds it cached.
        mesh.try_solid(&|| options.cancel.check().is_err())
            .map_err(|error| options.cancel.explain(error))?;
        let poses = likely_poses(mesh, options.rotation);
        let (mut best, mut least_doubt) = (poses[0], f32::INFINITY);
        for (tried, pose) in poses.into_iter().enumerate() {
            let topples = pose.trust == Trust::Toppling;
            if topples && least_doubt < TOPPLING_DOUBT {
                break;
            }
            let corners = self.views.corners(self.first_camera(pose))?;
            let Some(view) = self.see(corners[0], pose)? else {
                continue;
            };
            if view.doubt < least_doubt {
                (best, least_doubt) = (pose, view.doubt);
            }
            if (is_recognised(&view.scores) && !topples)
                || least_doubt < SETTLED_DOUBT + IMPATIENCE * tried as f32
                || self.count == Count::Exactly(self.scored.len())
            {
                break;
            }
        }
        Ok(best)
    }

    /// Adds corners until the best label's probability, over the views that would be selected, reaches
    /// `enough[0]` with one view of this pose, `enough[1]` with two, and so on.
    fn settle(&mut self, pose: Pose, enough: &[f32]) -> Result<(), Error> {
        for camera in self.new_corners(pose)? {
            if let Some(index) = self.seen_from(pose).len().checked_sub(1) {
                let pooled = pool(&self.scored, &select(&self.scored, self.plan.keep));
                let best = max(softmax(self.scorer.label_logits(pooled.view()).view()).view());
                if enough.get(index).is_none_or(|&enough| best >= enough) {
                    break;
                }
            }
            self.see(camera, pose)?;
        }
        Ok(())
    }

    /// For a fixed number of views. It takes the corners if there are enough of them, and else an even
    /// ring that starts at the view which found the pose.
    fn fill(&mut self, pose: Pose, count: usize) -> Result<(), Error> {
        let (seen, missing) = (self.seen_from(pose), count - self.scored.len());
        let cameras = if seen.len() + missing <= CORNERS {
            self.new_corners(pose)?
        } else {
            let first = seen.first().copied().unwrap_or(self.first_camera(pose));
            first.ring(seen.len() + missing).skip(seen.len()).collect()
        };
        cameras
            .into_iter()
            .take(missing)
            .try_for_each(|camera| self.see(camera, pose).map(drop))
    }

    /// Draws, scores and keeps one view. `None` where the picture is blank.
    fn see(&mut self, camera: Camera, pose: Pose) -> Result<Option<&Seen>, Error> {
        let Some(view) = self.views.embed(self.judge, camera)? else {
            return Ok(None);
        };
        let scores = self.scorer.score(view.embedding.view());
        let fit = scores.fit.map_or(0.0, |fit| fit.over_usual);
        let doubt = scores.entropy - self.plan.fit_bonus * fit - head_start(pose.trust);
        self.scored.push(Seen {
            view,
            scores,
            doubt,
        });
        Ok(self.scored.last())
    }

    fn first_camera(&self, pose: Pose) -> Camera {
        let mut camera = pose.camera;
        camera.elevation = self.plan.elevation;
        camera
    }

    fn seen_from(&self, pose: Pose) -> Vec<Camera> {
        let cameras = self.scored.iter().map(|seen| seen.view.camera);
        cameras
            .filter(|camera| same_pose(camera, &pose.camera))
            .collect()
    }

    /// Those not yet seen, the most telling first.
    fn new_corners(&mut self, pose: Pose) -> Result<Vec<Camera>, Error> {
        let (mut corners, seen) = (
            self.views.corners(self.first_camera(pose))?,
            self.seen_from(pose),
        );
        corners.retain(|corner| !seen.contains(corner));
        Ok(corners)
    }
}

/// How much less doubtful another pose must look to win against this one.
fn head_start(trust: Trust) -> f32 {
    match trust {
        Trust::Toppling | Trust::Possible => 0.0,
        Trust::Custom => 0.25,
        Trust::Placed => 1.5,
        Trust::Stated => 3.0,
    }
}

fn is_recognised(scores: &Scores) -> bool {
    scores.fit.is_some_and(|fit| {
        fit.over_usual >= RECOGNISED_FIT
            && fit.behind_best <= RECOGNISED_LAG
            && fit.everyday_entropy <= RECOGNISED_ENTROPY
    })
}
