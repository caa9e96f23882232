//! Where a `<node>` lies in its parent.

use glam::{DAffine3, DVec3};

use super::document::Element;
use crate::context::Context;
use crate::error::Result;
use crate::readers::transform::affine;

pub(super) fn of(node: Element, cx: &mut Context) -> Result<DAffine3> {
    let mut parent_from_node = DAffine3::IDENTITY;
    for step in node.children() {
        parent_from_node *= match step.name() {
            "matrix" => matrix(step, cx)?,
            "translate" => DAffine3::from_translation(exactly(step, cx)?.into()),
            "scale" => DAffine3::from_scale(exactly(step, cx)?.into()),
            "rotate" => {
                let [x, y, z, degrees] = exactly(step, cx)?;
                let turn = |axis| DAffine3::from_axis_angle(axis, degrees.to_radians());
                let axis = DVec3::new(x, y, z).try_normalize();
                axis.map_or(DAffine3::IDENTITY, turn)
            }
            "lookat" => {
                let numbers: [f64; 9] = exactly(step, cx)?;
                let [eye, target, up] = [0, 3, 6].map(|at| DVec3::from_slice(&numbers[at..]));
                let back = (eye - target).normalize_or(DVec3::Z);
                let right = up.cross(back).normalize_or(DVec3::X);
                DAffine3::from_cols(right, back.cross(right), back, eye)
            }
            "skew" => {
                cx.warn("a <skew> is not applied; export the transforms as matrices");
                continue;
            }
            _ => continue,
        };
    }
    Ok(parent_from_node)
}

pub(super) fn matrix(element: Element, cx: &mut Context) -> Result<DAffine3> {
    Ok(from_rows(&exactly(element, cx)?))
}

pub(super) fn from_rows(rows: &[f64; 16]) -> DAffine3 {
    affine(&std::array::from_fn(|at| rows[at % 4 * 4 + at / 4]))
}

fn exactly<const N: usize>(element: Element, cx: &mut Context) -> Result<[f64; N]> {
    let numbers = element.numbers(cx)?.try_into();
    numbers.map_err(|_| element.fault(&format!("does not hold {N} numbers")))
}
