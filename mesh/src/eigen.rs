//! The eigendecomposition of a symmetric 3×3 matrix.

use glam::{DMat3, DVec3};
use glamx::DSymmetricEigen3;

/// The eigenvalues of a symmetric matrix in rising order, and their unit eigenvectors. The largest
/// component of each vector is positive.
pub fn symmetric_eigen(matrix: DMat3) -> ([f64; 3], [DVec3; 3]) {
    let matrix = glamx::DMat3::from_cols_array(&matrix.to_cols_array());
    let values = DSymmetricEigen3::eigenvalues(matrix);
    // The solver starts with the least eigenvalue, which must not be a repeated one as a rod's is.
    let eigen = match values.y - values.x < values.z - values.y {
        true => DSymmetricEigen3::new(-matrix).reverse(),
        false => DSymmetricEigen3::new(matrix),
    };
    let vectors = eigen.eigenvectors.to_cols_array_2d().map(DVec3::from);
    let positive = |vector: DVec3| vector * vector[vector.abs().max_position()].signum();
    (values.into(), vectors.map(positive))
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn it_decomposes_matrices_with_repeated_eigenvalues_too() {
        let askew = DMat3::from_quat(DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, -0.2)));
        let cases = [[0.1, 0.2, 0.7], [0.0, 0.0, 1.0], [0.0, 0.5, 0.5], [0.3; 3]];
        for turn in [askew, DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X)] {
            for expected in cases.map(DVec3::from) {
                let matrix = turn * DMat3::from_diagonal(expected) * turn.transpose();
                let (values, [a, b, c]) = symmetric_eigen(matrix);
                assert!(expected.abs_diff_eq(values.into(), 1e-7), "{values:?}");
                let found = DMat3::from_cols(a, b, c);
                let again = found * DMat3::from_diagonal(values.into()) * found.transpose();
                assert!(again.abs_diff_eq(matrix, 1e-7), "{expected} {found}");
            }
        }
    }
}
