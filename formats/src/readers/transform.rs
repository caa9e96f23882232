//! Transforms that several formats share.

use glam::{DAffine3, DMat4, DVec3};

/// Sixteen numbers, of which the last four hold the translation.
pub(super) fn affine(columns: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(columns))
}

/// A point of a skin, moved by each joint according to its weight. One without weights stays.
pub(super) fn skinned(point: DVec3, joints: impl Iterator<Item = (DAffine3, f64)>) -> DVec3 {
    let (sum, total) = joints.fold((DVec3::ZERO, 0.0), |(sum, total), (joint, weight)| {
        (sum + joint.transform_point3(point) * weight, total + weight)
    });
    if total > 0.0 { sum / total } else { point }
}
