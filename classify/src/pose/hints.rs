//! What a file itself tells of which way is up.

use glam::Vec3;

use crate::{Axis, Mesh, Rotation, method::params::Params};

/// The evidence for a pose, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    /// The shape would fall over in this pose, and not in another.
    Toppling,
    /// There is no evidence for it or against it.
    Possible,
    /// It is usual for the file's format, as Z is for STL, though many files ignore that.
    Customary,
    /// The shape's bounds start at zero along it, as when its author put it on the floor.
    Placed,
    /// The file states it, or holds a floor.
    Stated,
}

/// What a file tells of which way is up, beyond what is drawn. Two files with one
/// [`Mesh::fingerprint`] and equal hints get the same answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UpHints {
    /// The axis that the file or its format calls up.
    convention: Axis,
    /// Whether shapes keep to that. In OBJ, OFF and PLY they often do not, and prints lie as printed.
    is_binding: bool,
    /// The axis along which the bounds start at zero: people put a model on the floor.
    on_zero: Option<Axis>,
    /// The direction from a floor that the file holds towards the object.
    floor: Option<[f32; 3]>,
}

impl UpHints {
    /// The hints of a mesh's file.
    pub fn of(mesh: &Mesh) -> Self {
        let convention = Axis::of_format(mesh);
        let bounds = mesh.object_bounds();
        let squares = [0, 1, 2].map(|i| (bounds.max[i] - bounds.min[i]).powi(2));
        let tolerance = Params::DEFAULT.pose.floor_tolerance * squares.iter().sum::<f64>().sqrt();
        let mut on_zero = vec![Axis::X, Axis::Y, Axis::Z];
        on_zero.retain(|axis| {
            let i = axis.dimension();
            // A sheet that is centred on zero does not stand there.
            bounds.min[i].abs() <= tolerance && bounds.max[i] > 3.0 * bounds.min[i].abs()
        });
        // With the origin in a corner, all three start there, which tells nothing.
        let on_zero = match on_zero[..] {
            [only] => Some(only),
            [_, _] if on_zero.contains(&convention) => Some(convention),
            _ => None,
        };
        // A print lies on the printer's bed whichever way prints best.
        let is_print = mesh.format().is_for_printing();
        Self {
            convention,
            is_binding: mesh.format().is_up_binding(),
            on_zero: on_zero.filter(|&axis| !(is_print && axis == convention)),
            floor: mesh.floor_normal(),
        }
    }

    /// The axis to take as up where no model can be asked.
    pub fn likeliest(&self) -> Axis {
        Axis::nearest(self.directions(Rotation::default())[0].0.into())
    }

    /// The most trusted first, for the shape as `rotation` turns it.
    pub(super) fn directions(&self, rotation: Rotation) -> Vec<(Vec3, Trust)> {
        let along = |axis: Axis| Vec3::from(axis.direction());
        let floor = self.floor.map(|normal| Vec3::from(rotation.apply(normal)));
        // A turn about the shape's centre lifts it off the zero plane.
        let on_zero = self.on_zero.filter(|_| rotation == Rotation::default());
        let (on_zero_trust, convention_trust) = match self.is_binding {
            true => (Trust::Customary, Trust::Stated),
            false => (Trust::Placed, Trust::Customary),
        };
        let mut told = Vec::from_iter(floor.map(|normal| (normal, Trust::Stated)));
        told.push((along(self.convention), convention_trust));
        told.extend(on_zero.map(|axis| (along(axis), on_zero_trust)));
        told.sort_by_key(|&(_, trust)| std::cmp::Reverse(trust));
        told
    }

    /// All of them as text, to be part of a stored answer's key.
    pub fn key(&self) -> String {
        let mut words = vec![self.convention.name().to_owned()];
        words.extend(self.is_binding.then(|| "binding".to_owned()));
        words.extend(self.on_zero.map(|axis| format!("zero:{}", axis.name())));
        words.extend(self.floor.map(|normal| {
            let [x, y, z] = normal.map(|value| (value * 1000.0).round() as i32);
            format!("floor:{x},{y},{z}")
        }));
        words.join(" ")
    }
}
