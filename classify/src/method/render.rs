//! Step 1: which views are rendered. Each costs a run of the model, so the most useful come first.

use super::{
    params::{MethodParams, ViewCount},
    score::{ScoredView, Scorer},
};
use crate::{Camera, Error, engine::ViewCache};

/// Which way up a shape is seen.
#[derive(Clone, Copy)]
pub(crate) struct Orientation {
    /// Its first three-quarter view.
    camera: Camera,
    /// This is subtracted from the doubt of its views, as a prior against other orientations.
    pub head_start: f32,
}

impl Orientation {
    pub fn new(mut camera: Camera, head_start: f32, params: &MethodParams) -> Self {
        camera.elevation = params.elevation;
        Self { camera, head_start }
    }

    /// The cameras of those views that have this orientation.
    pub fn cameras_among(self, views: &[ScoredView]) -> Vec<Camera> {
        let cameras = views.iter().map(|scored| scored.view.camera);
        Vec::from_iter(cameras.filter(|camera| camera.up_vector() == self.camera.up_vector()))
    }
}

/// The cameras that may follow `views`, in order. They are the remaining corners, or an even ring if
/// more views are asked for than there are corners.
pub(super) fn cameras(
    shape: &mut ViewCache<'_>,
    scorer: &Scorer<'_>,
    orientation: Orientation,
    views: &[ScoredView],
) -> Result<Vec<Camera>, Error> {
    let used = orientation.cameras_among(views);
    let missing = match scorer.view_count {
        ViewCount::Exactly(count) => count - views.len(),
        ViewCount::UntilSettled(_) => scorer.params.corners - used.len(),
    };
    if used.len() + missing > scorer.params.corners {
        let first = used.first().unwrap_or(&orientation.camera);
        return Ok(first.ring(used.len() + missing).skip(used.len()).collect());
    }
    let corners = corners(shape, orientation, scorer.params)?.into_iter();
    let unused = corners.filter(|corner| !used.contains(corner));
    Ok(unused.take(missing).collect())
}

/// The three-quarter views, ordered by the share of edge pixels in a small preview. That usually puts
/// the front first, and its drawers or its face say more than the back.
pub(crate) fn corners(
    shape: &mut ViewCache<'_>,
    orientation: Orientation,
    params: &MethodParams,
) -> Result<Vec<Camera>, Error> {
    let (mesh, cameras) = (shape.mesh, orientation.camera.ring(params.corners));
    let cameras = Vec::from_iter(cameras);
    if mesh.triangles().len().max(mesh.points_in_file()) > params.max_preview_triangles {
        return Ok(cameras);
    }
    let shares = shape.edge_shares(&cameras, params.preview_px)?;
    let mut order = Vec::from_iter(shares.into_iter().zip(cameras));
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(order.into_iter().map(|(_, camera)| camera).collect())
}
