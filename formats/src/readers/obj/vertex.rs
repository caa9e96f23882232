//! The position and colour of a `v` line.

use crate::color;
use crate::error::Result;
use crate::scene::Vertex;
use crate::text::{self, Line, Words};

/// The vertex of the `words` after the keyword. Once one vertex of the file has a colour, all have:
/// a channel that is missing or no number is full.
#[inline]
pub(super) fn read(line: &Line, mut words: Words, full_color: Option<f64>) -> Result<Vertex> {
    let mut vertex = Vertex::at(line.point(&mut words)?);
    if let Some(full) = full_color {
        let rgb = channels(words).unwrap_or([f64::NAN; 3]);
        vertex.color = Some(color::opaque(rgb, full));
    }
    Ok(vertex)
}

/// The colour among the `words` after the keyword, on the file's own scale.
#[inline]
pub(super) fn unscaled_color(mut words: Words) -> Option<[f64; 3]> {
    // Six words need five gaps, which are quicker to count.
    let gaps: u32 = words.0.iter().map(|&byte| u32::from(byte <= b' ')).sum();
    if gaps < 5 {
        return None;
    }
    words.nth(2)?;
    channels(words)
}

/// A lone number after the position is a weight, which only curves use.
#[inline]
fn channels(mut words: Words) -> Option<[f64; 3]> {
    let rgb = [words.next()?, words.next()?, words.next()?];
    Some(rgb.map(|word| text::number(word).unwrap_or(f64::NAN)))
}
