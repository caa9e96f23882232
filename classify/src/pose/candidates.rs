//! The poses that are worth a view, in order, from the file and the geometry alone.
//!
//! Most things are symmetric from left to right, and hardly any from top to bottom. So the more
//! asymmetric a shape is along an axis, the likelier that axis is its up or its down.

use glam::{Mat3, Vec3};

use super::{
    frame::tilted_frame,
    hints::{Trust, UpHints},
    mirror::asymmetry,
    surface::Surface,
};
use crate::{Axis, Camera, Mesh, Rotation, method::params::PoseParams};

/// One way for the shape to stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    /// Its first three-quarter view.
    pub camera: Camera,
    pub trust: Trust,
}

/// There is at least one pose, and the likeliest comes first.
pub(super) fn likely_poses(mesh: &Mesh, rotation: Rotation, params: &PoseParams) -> Vec<Pose> {
    let surface = Surface::of(mesh.solid(), rotation, params);
    let frame = tilted_frame(&surface, params).unwrap_or(Mat3::IDENTITY);
    let asymmetry = asymmetry(&surface.points, frame, params.coarse_grid);
    let least = params.mirror_below * Vec3::from(asymmetry).max_element() - params.sampling_noise;
    let in_frame = |axis: Axis| frame * Vec3::from(axis.direction());
    let hints = UpHints::of(mesh).directions(rotation);

    // Each pose is kept with its axis, its rank among the file's hints, and whether it is stable.
    let mut candidates = Vec::new();
    for axis in Axis::ALL {
        let (mut up, mut trust) = (in_frame(axis), Trust::Possible);
        let is_nearest = |hint: Vec3| Axis::nearest((frame.transpose() * hint).into()) == axis;
        let place = hints.iter().position(|&(hint, _)| is_nearest(hint));
        if let Some(place) = place {
            (up, trust) = reconcile(hints[place], up, params);
        }
        if trust > Trust::Customary || asymmetry[axis.dimension()] >= least {
            let front = frame.col((axis.dimension() + 1) % 3);
            let stands = surface.footing(up, front, params.base_height) >= params.min_footing;
            let camera = camera(up, front, params);
            candidates.push((axis, place, stands, Pose { camera, trust }));
        }
    }
    if candidates.iter().any(|&(_, _, stands, _)| stands) {
        for (_, _, stands, pose) in &mut candidates {
            if !*stands && pose.trust <= Trust::Customary {
                pose.trust = Trust::Toppling;
            }
        }
    }
    candidates.sort_by(|a, b| asymmetry[b.0.dimension()].total_cmp(&asymmetry[a.0.dimension()]));
    candidates.sort_by_key(|&(_, place, _, pose)| {
        (place.unwrap_or(usize::MAX), pose.trust == Trust::Toppling)
    });
    candidates.into_iter().map(|(.., pose)| pose).collect()
}

/// The up direction and the trust for a pose that the file hints at. `built` is the nearest axis of
/// the shape's own frame, which wins where the two are far apart.
pub(super) fn reconcile(
    (hint, trust): (Vec3, Trust),
    built: Vec3,
    params: &PoseParams,
) -> (Vec3, Trust) {
    if hint.angle_between(built).to_degrees() <= params.intended_tilt {
        return (hint, trust);
    }
    // A shape that lies askew was not stood up with care, whatever its file says.
    let trust = match trust {
        Trust::Stated => Trust::Placed,
        _ => Trust::Customary,
    };
    (built, trust)
}

/// Near one of the file's axes this is the camera of `--up` with that axis, so both share stored views.
fn camera(up: Vec3, front: Vec3, params: &PoseParams) -> Camera {
    let level = Camera::three_quarter(Axis::nearest(up.into()));
    match up.angle_between(level.up_vector().into()).to_degrees() <= params.slight_tilt {
        true => level,
        false => level.tilted(up.into(), front.into()),
    }
}
