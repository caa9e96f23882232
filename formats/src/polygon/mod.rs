//! Cuts a face into triangles that cover it exactly, also when it is concave.

mod sweep;

use glam::{DVec2, DVec3};

use crate::error::{Error, Result};

/// A face whose depth is more than this share of its size has no plane to be concave in. Like a
/// convex one, it is fanned from its first corner, as other programs do.
const MOST_WARP: f64 = 1.0 / 3.0;
/// Ear clipping copes with any outline but can take cubic time, so large faces are swept instead.
const MOST_CORNERS_TO_CLIP: usize = 64;
/// Large faces that cross themselves are still clipped, until their corners cubed add up to this.
const MOST_TANGLED_WORK: u64 = 2000 * 2000 * 2000;

#[derive(Default)]
pub(crate) struct Triangulator {
    earcut: earcut::Earcut<f64>,
    outline: Vec<DVec2>,
    cut: Vec<u32>,
    tangled_work: u64,
}

impl Triangulator {
    /// Adds the triangles of one face, whose corners must be in range. Lines and points add none.
    #[inline]
    pub fn add(
        &mut self,
        positions: &[[f64; 3]],
        corners: &[u32],
        out: &mut Vec<[u32; 3]>,
    ) -> Result<()> {
        match *corners {
            [] | [_] | [_, _] => {}
            [a, b, c] => out.push([a, b, c]),
            _ => self.add_polygon(positions, corners, out)?,
        }
        Ok(())
    }

    fn add_polygon(
        &mut self,
        positions: &[[f64; 3]],
        corners: &[u32],
        out: &mut Vec<[u32; 3]>,
    ) -> Result<()> {
        let origin = DVec3::from(positions[corners[0] as usize]);
        let at = |corner: u32| DVec3::from(positions[corner as usize]) - origin;
        let fan_normals = corners[1..]
            .windows(2)
            .map(|edge| at(edge[0]).cross(at(edge[1])));
        let is_concave = |normal: &DVec3| fan_normals.clone().any(|fan| fan.dot(*normal) < 0.0);
        let is_flat = |normal: &DVec3| {
            let farthest = |distance: &dyn Fn(DVec3) -> f64| {
                corners.iter().map(|&c| distance(at(c))).fold(0.0, f64::max)
            };
            farthest(&|p| p.dot(*normal)) + farthest(&|p| -p.dot(*normal))
                <= farthest(&DVec3::length) * MOST_WARP
        };
        // A face without a normal has no area or is not finite: both are dropped later.
        let normal = fan_normals.clone().sum::<DVec3>().try_normalize();
        let Some(normal) = normal.filter(is_concave).filter(is_flat) else {
            out.extend(
                corners[1..]
                    .windows(2)
                    .map(|edge| [corners[0], edge[0], edge[1]]),
            );
            return Ok(());
        };
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        self.outline.clear();
        self.outline.extend(
            corners
                .iter()
                .map(|&c| DVec2::new(at(c).dot(across), at(c).dot(up))),
        );
        self.cut_outline()?;
        out.extend(
            self.cut
                .as_chunks::<3>()
                .0
                .iter()
                .map(|t| t.map(|i| corners[i as usize])),
        );
        Ok(())
    }

    fn cut_outline(&mut self) -> Result<()> {
        let corners = self.outline.len();
        if corners > MOST_CORNERS_TO_CLIP {
            if let Some(triangles) = sweep::triangulate(&self.outline) {
                self.cut = triangles.into_flattened();
                return Ok(());
            }
            self.tangled_work = self
                .tangled_work
                .saturating_add((corners as u64).saturating_pow(3));
            if self.tangled_work > MOST_TANGLED_WORK {
                return Err(Error::malformed(format!(
                    "a face with {corners} corners crosses itself"
                )));
            }
        }
        self.earcut
            .earcut(self.outline.iter().map(DVec2::to_array), &[], &mut self.cut);
        Ok(())
    }
}
