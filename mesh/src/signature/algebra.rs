//! Rotation invariants of symmetric matrices and of vectors.

use glam::{DMat3, DVec3};

/// Added to divisors, so that noise is not amplified where a symmetric shape has no preferred direction.
pub(super) const FAINT: f64 = 0.02;

pub(super) fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

pub(super) fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// The deviatoric (traceless) part of a symmetric matrix, scaled towards unit size.
pub(super) fn direction_of(matrix: DMat3) -> DMat3 {
    let part = matrix - DMat3::IDENTITY * (trace(matrix) / 3.0);
    let size = trace(part * part).sqrt();
    part / (size + 5.0 * FAINT)
}

/// About how far three vectors are from lying in one plane, signed by their order.
pub(super) fn handedness(a: DVec3, b: DVec3, c: DVec3) -> f64 {
    let spanned = a.cross(b).length() + b.cross(c).length() + c.cross(a).length();
    let longest = a.length().max(b.length()).max(c.length());
    a.dot(b.cross(c)) / (spanned + FAINT * longest + f64::MIN_POSITIVE)
}
