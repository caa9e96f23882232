//! STL, as text and binary. Normals are ignored, since many exporters get them wrong.

use super::Format;
use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Draft, Vertex, Welder};
use crate::limits::Limit;
use crate::scalar::u32_at;
use crate::text::{self, Lines, Words};

const COUNT_OFFSET: usize = 80;
const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
type Facet = [u8; FACET_BYTES];

pub(super) fn has_binary_length(bytes: &[u8], length: u64) -> bool {
    let promised = |count| HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count);
    u32_at(bytes, COUNT_OFFSET).map(promised) == Some(length)
}

/// Whether binary data of the wrong length still looks like facets.
pub(super) fn has_plausible_facets(bytes: &[u8]) -> bool {
    plausible(bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks().0)
}

fn plausible(facets: &[Facet]) -> bool {
    let coordinates = facets
        .iter()
        .take(32)
        .flat_map(corners)
        .flatten()
        .filter(|&c| c != 0.0);
    let (all, usual) = coordinates.fold((0, 0), |(all, usual), coordinate| {
        (
            all + 1,
            usual + usize::from((1e-20..1e15).contains(&coordinate.abs())),
        )
    });
    all > 0 && usual * 20 >= all * 19
}

#[inline]
fn corners(facet: &Facet) -> [[f64; 3]; 3] {
    let floats = facet.as_chunks().0;
    [3, 6, 9].map(|first| [0, 1, 2].map(|axis| f32::from_le_bytes(floats[first + axis]).into()))
}

/// Materialise Magics announces its colours in the header. VisCAM and SolidView use the same bits
/// the other way round.
fn facet_color(facet: &Facet, magics_default: Option<[u8; 4]>) -> Option<[u8; 4]> {
    let bits = u16::from_le_bytes([facet[48], facet[49]]);
    let from = |shifts: [u16; 3]| color::opaque(shifts.map(|s| f64::from(bits >> s & 31)), 31.0);
    match (magics_default, bits >> 15) {
        (Some(_), 0) if bits != 0 => Some(from([0, 5, 10])),
        (None, 1) => Some(from([10, 5, 0])),
        _ => magics_default,
    }
}

pub(super) fn read_binary(bytes: &[u8], cx: &mut Context) -> Result<Draft> {
    let (header, body) = bytes.split_at(HEADER_BYTES.min(bytes.len()));
    let promised = u32_at(header, COUNT_OFFSET).unwrap_or(u32::MAX) as usize;
    let (all, remainder) = body.as_chunks();
    let Some((mut facets, extra)) = all.split_at_checked(promised) else {
        let detail = format!(
            "the header promises {promised} triangles, but {} follow",
            all.len()
        );
        return Err(Error::truncated(detail));
    };
    if plausible(extra) && (remainder.is_empty() || promised == 0) {
        if !remainder.is_empty() {
            return Err(Error::truncated("it ends inside a triangle"));
        }
        cx.warn(format!(
            "the header promises {promised} triangles; all {} were read",
            all.len()
        ));
        facets = all;
    }
    cx.limits.check(Limit::Triangles, facets.len())?;

    let magics_default = header.windows(9).find_map(|window| match *window {
        [b'C', b'O', b'L', b'O', b'R', b'=', r, g, b] => Some([r, g, b, 255]),
        _ => None,
    });
    let (mut draft, mut welder) = (Draft::new(Format::Stl), Welder::default());
    let surface = &mut draft.surface;
    for facet in facets {
        let color = facet_color(facet, magics_default);
        let face = corners(facet).map(|position| {
            welder.add(
                surface,
                Vertex {
                    position,
                    color,
                    uv: None,
                },
            )
        });
        cx.add_face(surface, &face)?;
    }
    Ok(draft)
}

/// Skips a solid's name, which runs to the end of the line unless the whole file is one line.
/// Returns whether it stopped at a facet.
fn skip_name(words: &mut Words) -> bool {
    while let Some(word) = words.next() {
        if text::is(word, "facet") && words.clone().next().is_some_and(|w| text::is(w, "normal")) {
            return true;
        }
    }
    false
}

pub(super) fn read_text(text: &[u8], cx: &mut Context) -> Result<Draft> {
    let (mut draft, mut welder) = (Draft::new(Format::Stl), Welder::default());
    let surface = &mut draft.surface;
    let (mut corners, mut lines) = (Vec::new(), Lines::new(text));
    let (mut in_solid, mut in_facet) = (false, false);
    for line in &mut lines {
        let mut words = line.words();
        while let Some(word) = words.next() {
            let is = |keyword| text::is(word, keyword);
            if is("vertex") {
                corners.push(welder.add(surface, Vertex::at(line.point(&mut words)?)));
                (in_solid, in_facet) = (true, true);
            } else if is("endloop") || is("endfacet") || is("end") || is("endsolid") || is("facet")
            {
                if matches!(corners.len(), 1 | 2) {
                    return Err(line.lacks("a third vertex"));
                }
                cx.add_face(surface, &corners)
                    .map_err(|error| error.at_line(line.number))?;
                corners.clear();
                // `end facet` and `end solid` may be two words.
                let ended = if is("end") {
                    words.next()
                } else {
                    word.get(3..)
                }
                .unwrap_or_default();
                in_facet = is("facet") || text::is(ended, "loop");
                if text::is(ended, "solid") {
                    in_solid = false;
                    in_facet = skip_name(&mut words);
                }
            } else if is("solid") {
                in_solid = true;
                in_facet = skip_name(&mut words);
            } else if in_solid && line.unfinished && !in_facet {
                return Err(line.lacks("a facet or `endsolid`"));
            }
        }
    }
    if in_facet {
        return Err(Error::truncated("it ends inside a facet").at_line(lines.number()));
    }
    if in_solid {
        cx.warn("there is no `endsolid`, so the file may be truncated");
    }
    Ok(draft)
}
