//! The supports and the raft of a print that leans.
//!
//! Legs, columns and bristles also stand upright under something. But they end at one height or stand
//! in a row, while supports end all over a slanting underside.

mod bed;
mod contacts;
mod strut;

use glam::{DMat3, DVec3};

use self::bed::{Bed, LEAST_PILLARS, slants};
use self::strut::Strut;
use super::pieces::Pieces;
use crate::measure::area_vector;
use crate::object::patch::Patch;
use crate::object::selection::Other;
use crate::object::survey::Survey;

/// Slicers have Z up, and a converter may have turned that into Y.
const BED_FROM_FILE: [DMat3; 2] = [
    DMat3::IDENTITY,
    DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
];

pub(super) fn find<'a>(scene: &Patch<'a>, survey: &Survey) -> Option<Other<'a>> {
    let on_bed = |bed_from_file| Bed::under(scene, survey, bed_from_file)?.object(scene);
    let object = BED_FROM_FILE.into_iter().find_map(on_bed)?;
    let what = "of a print's supports and raft, which would hide the object";
    Some(Other::new(scene.without(&object), what))
}

impl Bed {
    fn object<'a>(&self, scene: &Patch<'a>) -> Option<Patch<'a>> {
        let rises = |index| {
            self.corners(scene, index)
                .iter()
                .any(|c| c.z > self.raft_top)
        };
        let above = scene.filter(rises);
        let of_loose_pieces = self.object_among(Pieces::of(&above).each()?);
        // Where the supports are one solid with the object, their tubes are cut off it.
        let still_on = self.tubes(of_loose_pieces.as_ref().unwrap_or(&above))?;
        if still_on.len() < 2 {
            return of_loose_pieces;
        }
        let mut pieces = match of_loose_pieces {
            Some(_) => self.tubes(&above)?,
            None => still_on,
        };
        if pieces.len() < LEAST_PILLARS {
            return None;
        }
        let rest = above.without_all(&pieces);
        pieces.extend(Pieces::of(&rest).each()?);
        self.object_among(pieces)
    }

    /// The upright sides of pillars that stand on the bed.
    fn tubes<'a>(&self, patch: &Patch<'a>) -> Option<Vec<Patch<'a>>> {
        let upright = patch.filter(|index| {
            let across = area_vector(self.corners(patch, index));
            across.z.abs() < 0.1 * across.length()
        });
        let mut tubes = Pieces::of(&upright).each()?;
        tubes.retain(|tube| {
            let (strut, sum) = (Strut::of(tube, self), tube.triangles().map(area_vector));
            let is_closed = sum.sum::<DVec3>().length() < 0.1 * tube.area();
            strut.is_pillar(self) && !strut.is_hole && is_closed
        });
        Some(tubes)
    }

    fn object_among<'a>(&self, pieces: Vec<Patch<'a>>) -> Option<Patch<'a>> {
        if pieces.len() < 2 {
            return None;
        }
        let struts: Vec<_> = pieces.iter().map(|piece| Strut::of(piece, self)).collect();
        let is_support = strut::supports_among(&struts, self)?;
        let (mut supports, mut carried) = (Vec::new(), Vec::new());
        for (piece, is_support) in pieces.iter().zip(is_support) {
            match is_support {
                true => supports.push(piece),
                false => carried.push(piece),
            }
        }
        let object = pieces[0].with(carried.iter().flat_map(|piece| piece.indices()));
        let (survey, up) = (Survey::of(&object)?, self.bed_from_file.row(2));
        let leans = survey.share(|sample| slants(sample.normal.dot(up))) > 0.3
            && survey.share(|sample| sample.normal.dot(up).abs() > 0.9995) < 0.03;
        let is_print = leans
            && survey.extent.diagonal() > 0.3 * self.size
            && supports.iter().map(|piece| piece.area()).sum::<f64>() > 0.03 * survey.area
            && contacts::are_scattered(&supports, &carried, self);
        is_print.then_some(object)
    }
}
