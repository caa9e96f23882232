//! The `.splat` files of web viewers: 32 bytes a splat, and no header.

use super::Gaussian;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scene::{Content, Points, Scene};

const RECORD_BYTES: usize = 32;

#[inline]
fn gaussian(record: &[u8; RECORD_BYTES]) -> Gaussian {
    let words: &[[u8; 4]] = record.as_chunks().0;
    let floats = |first: usize| [0, 1, 2].map(|i| f32::from_le_bytes(words[first + i]).into());
    let [w, x, y, z] = words[7].map(|byte| (f64::from(byte) - 128.0) / 128.0);
    Gaussian {
        position: floats(0),
        scale: floats(3),
        rotation: [x, y, z, w],
        color: words[6].map(|byte| f64::from(byte) / 255.0),
    }
}

/// With no mark to go by, nearly all of the first records must make sense.
pub(in crate::readers) fn recognises(bytes: &[u8]) -> bool {
    let records = bytes.as_chunks().0.iter().take(64);
    let is_usual = |number: f64| number == 0.0 || (1e-20..1e9).contains(&number.abs());
    let is_plausible = |splat: &Gaussian| {
        let length = splat.rotation.iter().map(|part| part * part).sum::<f64>();
        // Converters of plain clouds write 255, 0, 0, 0 for no turn, which has the length 2.
        let is_turn = (0.9..1.1).contains(&length) || splat.rotation[..3] == [-1.0; 3];
        is_turn
            && splat.position.into_iter().all(is_usual)
            && splat.scale.iter().all(|side| (0.0..1e6).contains(side))
            && splat.scale.iter().any(|&side| side > 1e-12)
    };
    let plausible = records.clone().map(gaussian).filter(is_plausible).count();
    records.len() >= 2 && plausible * 10 >= records.len() * 9
}

pub(in crate::readers) fn read(bytes: &[u8], cx: &mut Context) -> Result<Scene> {
    let (records, []) = bytes.as_chunks() else {
        return Err(Error::truncated("it ends inside a splat"));
    };
    cx.limits.check(Limit::Points, records.len())?;
    let mut points = Points::default();
    for record in records {
        gaussian(record).add_to(&mut points);
    }
    Ok(Scene::of(Content::Points(points)))
}
