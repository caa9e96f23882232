//! Which ways may be up, told from the file and the geometry before any view is drawn.
//!
//! Most things are mirrored from left to right, and hardly any from top to bottom. So the more
//! lopsided a shape is along an axis, the likelier that axis is its up or its down.
//!
//! There are up to six poses, two along each axis of the *frame* that the shape is built in: the file's
//! own axes, unless `frame.rs` finds it tilted. What the file tells (`hints.rs`) comes first, the others
//! follow by their lopsidedness (`mirror.rs`), and those that would topple (`surface.rs`) come last.
//! `search.rs` shows them to the model in that order.

mod frame;
mod hints;
mod mirror;
mod surface;

use glam::{Mat3, Vec3};

pub use self::hints::UpHints;
use self::{frame::tilted_frame, mirror::lopsidedness, surface::Surface};
use crate::{Axis, Camera, Mesh, Rotation};

/// An axis with less than this share of the greatest lopsidedness is taken to run from left to right,
/// and is not tried unless the file speaks strongly for it.
const MIRROR_BELOW: f32 = 0.2;
/// The lopsidedness that random sample points give even to a ball, with a margin. Such a shape keeps
/// all its axes.
const SAMPLING_NOISE: f32 = 0.02;
/// A shape would topple on a base that reaches less far under it than this share of its width.
const LEAST_FOOTING: f32 = 0.25;
/// Up to this many degrees from one of the file's axes, that axis is taken, so `--up auto` and a
/// given axis share their stored views.
const SLIGHT_TILT: f32 = 2.0;
/// From the axis that its file tells of, a shape may lean by this many degrees on purpose.
const INTENDED_TILT: f32 = 10.0;

/// One way for the shape to stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    /// Its first three-quarter view.
    pub camera: Camera,
    pub trust: Trust,
}

/// What speaks for a pose, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    /// The shape would fall over, as it would not in another pose.
    Toppling,
    /// Nothing speaks for it or against it.
    Possible,
    /// It is its format's custom, as Z is for STL, which many files ignore.
    Custom,
    /// The shape's bounds start at zero along it, as when its author put it on the floor.
    Placed,
    /// Its file says so, or holds a floor.
    Stated,
}

/// The likeliest first; at least one.
pub(super) fn likely_poses(mesh: &Mesh, rotation: Rotation) -> Vec<Pose> {
    let surface = Surface::of(mesh.solid(), rotation);
    let frame = tilted_frame(&surface).unwrap_or(Mat3::IDENTITY);
    let lopsided = lopsidedness(&surface.points, frame);
    let least = MIRROR_BELOW * Vec3::from(lopsided).max_element() - SAMPLING_NOISE;
    let in_frame = |axis: Axis| frame * Vec3::from(axis.direction());
    let told = UpHints::of(mesh).directions(rotation);

    // Each with its place among what the file tells, and whether the shape could stand that way.
    let mut candidates = Vec::new();
    for axis in Axis::ALL {
        let (mut up, mut trust) = (in_frame(axis), Trust::Possible);
        let is_nearest = |told: Vec3| Axis::nearest((frame.transpose() * told).into()) == axis;
        let place = told.iter().position(|&(told, _)| is_nearest(told));
        if let Some(place) = place {
            (up, trust) = heed(told[place], up);
        }
        if trust > Trust::Custom || lopsided[axis.dimension()] >= least {
            let front = frame.col((axis.dimension() + 1) % 3);
            let stands = surface.footing(up, front) >= LEAST_FOOTING;
            let camera = camera(up, front);
            candidates.push((axis, place, stands, Pose { camera, trust }));
        }
    }
    if candidates.iter().any(|&(_, _, stands, _)| stands) {
        for (_, _, stands, pose) in &mut candidates {
            if !*stands && pose.trust <= Trust::Custom {
                pose.trust = Trust::Toppling;
            }
        }
    }
    candidates.sort_by(|a, b| lopsided[b.0.dimension()].total_cmp(&lopsided[a.0.dimension()]));
    candidates.sort_by_key(|&(_, place, _, pose)| {
        (place.unwrap_or(usize::MAX), pose.trust == Trust::Toppling)
    });
    candidates.into_iter().map(|(.., pose)| pose).collect()
}

/// The up direction and the trust for a pose that the file tells of. `built` is the nearest axis of
/// the shape's own frame, which wins where the two are far apart.
fn heed((told, trust): (Vec3, Trust), built: Vec3) -> (Vec3, Trust) {
    if told.angle_between(built).to_degrees() <= INTENDED_TILT {
        return (told, trust);
    }
    // A shape that lies askew was not stood up with care, whatever its file says.
    let trust = match trust {
        Trust::Stated => Trust::Placed,
        _ => Trust::Custom,
    };
    (built, trust)
}

/// Along one of the file's axes, it is the camera that giving that axis would take.
fn camera(up: Vec3, front: Vec3) -> Camera {
    let level = Camera::three_quarter(Axis::nearest(up.into()));
    match up.angle_between(level.up_vector().into()).to_degrees() <= SLIGHT_TILT {
        true => level,
        false => level.tilted(up.into(), front.into()),
    }
}

#[cfg(test)]
mod tests;
