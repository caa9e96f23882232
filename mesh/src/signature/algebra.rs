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

/// The deviatoric (traceless) part of a symmetric matrix, and its Frobenius norm.
fn deviator(matrix: DMat3) -> (DMat3, f64) {
    let part = matrix - DMat3::IDENTITY * (trace(matrix) / 3.0);
    (part, trace(part * part).sqrt())
}

pub(super) fn direction_of(matrix: DMat3) -> DMat3 {
    let (part, size) = deviator(matrix);
    part / (size + 5.0 * FAINT)
}

/// Of a symmetric matrix, rising.
pub(super) fn eigenvalues(matrix: DMat3) -> [f64; 3] {
    let (part, size) = deviator(matrix);
    let spread = size.max(1e-30) / 6f64.sqrt();
    let angle = ((part / spread).determinant() / 2.0)
        .clamp(-1.0, 1.0)
        .acos();
    [1.0, 2.0, 0.0].map(|turns| {
        trace(matrix) / 3.0 + 2.0 * spread * ((angle + turns * std::f64::consts::TAU) / 3.0).cos()
    })
}

/// About how far three vectors are from lying in one plane, signed by their order.
pub(super) fn handedness(a: DVec3, b: DVec3, c: DVec3) -> f64 {
    let spanned = a.cross(b).length() + b.cross(c).length() + c.cross(a).length();
    let longest = a.length().max(b.length()).max(c.length());
    a.dot(b.cross(c)) / (spanned + FAINT * longest + f64::MIN_POSITIVE)
}
