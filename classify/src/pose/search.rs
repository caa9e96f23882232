//! Shows the model one view of each likely pose, and keeps the pose that leaves the least doubt.

use super::{candidates::likely_poses, hints::Trust};
use crate::{
    Camera, Error, Up,
    engine::ViewCache,
    method::{
        params::{PoseParams, ViewCount},
        render::{Orientation, corners},
        score::{ScoredView, Scorer},
    },
};

/// Which way up the shape stands, and the views that were scored to find that out.
pub(crate) fn search(
    shape: &mut ViewCache<'_>,
    scorer: &Scorer<'_>,
    params: &PoseParams,
) -> Result<(Orientation, Vec<ScoredView>), Error> {
    let (mesh, options, mut views) = (shape.mesh, shape.options, Vec::new());
    let orient = |camera, trust| Orientation::new(camera, head_start(trust, params), scorer.params);
    if let Up::Fixed(axis) = options.up {
        return Ok((orient(Camera::three_quarter(axis), Trust::Possible), views));
    }
    // This makes a cloud's surface under the deadline; `likely_poses` then finds it cached.
    mesh.try_solid(&|| options.cancel.check().is_err())
        .map_err(|error| options.cancel.explain(error))?;
    let poses = likely_poses(mesh, options.rotation, params);
    let (mut best, mut least_doubt) = (orient(poses[0].camera, poses[0].trust), f32::INFINITY);
    for (tried, pose) in poses.into_iter().enumerate() {
        let topples = pose.trust == Trust::Toppling;
        if topples && least_doubt < params.toppling_doubt {
            break;
        }
        let orientation = orient(pose.camera, pose.trust);
        let camera = corners(shape, orientation, scorer.params)?[0];
        let Some(view) = shape.view(scorer.model, camera)? else {
            continue;
        };
        let view = scorer.score(view, orientation.head_start);
        if view.doubt < least_doubt {
            (best, least_doubt) = (orientation, view.doubt);
        }
        let is_found = (is_recognised(&view, params) && !topples)
            || least_doubt < params.settled_doubt + params.settled_doubt_step * tried as f32;
        views.push(view);
        if is_found || scorer.view_count == ViewCount::Exactly(views.len()) {
            break;
        }
    }
    Ok((best, views))
}

/// How much less doubtful another pose must look to win against this one.
fn head_start(trust: Trust, params: &PoseParams) -> f32 {
    let [customary, placed, stated] = params.head_starts;
    match trust {
        Trust::Toppling | Trust::Possible => 0.0,
        Trust::Customary => customary,
        Trust::Placed => placed,
        Trust::Stated => stated,
    }
}

/// Whether the view's best label fits well, and the model also knows it among the reference labels.
fn is_recognised(view: &ScoredView, params: &PoseParams) -> bool {
    view.fit.is_some_and(|fit| {
        fit.above_mean >= params.recognised_fit
            && fit.behind_best <= params.recognised_lag
            && fit.reference_entropy <= params.recognised_entropy
    })
}
