//! Where a prim lies.

use glam::{DAffine3, DQuat, DVec3};

use super::stage::{Prim, Stage};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::readers::transform::affine;
use crate::text;

#[derive(Default)]
pub(super) struct Local {
    pub parent_from_prim: DAffine3,
    /// The world takes the parent's place.
    pub ignores_parent: bool,
}

pub(super) fn local(prim: &Prim, cx: &mut Context) -> Result<Local> {
    let mut local = Local::default();
    for entry in prim.words("xformOpOrder", cx)? {
        if &*entry == "!resetXformStack!" {
            local = Local::default();
            local.ignores_parent = true;
            continue;
        }
        let name = entry.trim_start_matches("!invert!");
        let numbers = prim.numbers(name, cx)?;
        if numbers.is_empty() {
            continue;
        }
        let kind = name.split(':').nth(1).unwrap_or_default();
        let step = operation(kind, &numbers).ok_or_else(|| {
            let name = text::quoted(name.as_bytes());
            Error::malformed(format!(
                "{name} is no transform of {} numbers",
                numbers.len()
            ))
        })?;
        let is_inverted = name.len() < entry.len();
        local.parent_from_prim *= if is_inverted { step.inverse() } else { step };
    }
    Ok(local)
}

/// `world_from_prim` of the prim at a path.
pub(super) fn in_world(stage: &mut Stage, path: &str, cx: &mut Context) -> Result<DAffine3> {
    let mut world_from_prim = DAffine3::IDENTITY;
    for prim in stage.lineage(path, cx)? {
        let local = local(&prim, cx)?;
        if local.ignores_parent {
            world_from_prim = DAffine3::IDENTITY;
        }
        world_from_prim *= local.parent_from_prim;
    }
    Ok(world_from_prim)
}

/// The real part comes first.
pub(super) fn rotation([w, x, y, z]: [f64; 4]) -> DQuat {
    let unit = glam::DVec4::new(x, y, z, w).try_normalize();
    unit.map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

fn operation(kind: &str, numbers: &[f64]) -> Option<DAffine3> {
    let axes = kind.trim_start_matches(char::is_lowercase);
    let axis_of = |letter| "XYZ".find(letter);
    // `translateX` and its like have one number, for the axis that they name.
    let vector = |others: f64| match *numbers {
        [x, y, z] => Some(DVec3::new(x, y, z)),
        [one] => {
            let mut vector = DVec3::splat(others);
            vector[axis_of(axes.chars().next()?)?] = one;
            Some(vector)
        }
        _ => None,
    };
    Some(match &kind[..kind.len() - axes.len()] {
        "transform" => affine(numbers.try_into().ok()?),
        "translate" => DAffine3::from_translation(vector(0.0)?),
        "scale" => DAffine3::from_scale(vector(1.0)?),
        "orient" => DAffine3::from_quat(rotation(numbers.try_into().ok()?)),
        "rotate" => {
            let (degrees, mut turned) = (vector(0.0)?, DAffine3::IDENTITY);
            // The first letter's turn is made first.
            for letter in axes.chars().take(3) {
                let axis = axis_of(letter)?;
                let radians = degrees[axis].to_radians();
                turned = DAffine3::from_axis_angle(DVec3::AXES[axis], radians) * turned;
            }
            turned
        }
        _ => return None,
    })
}
