//! STL, as text and binary. Normals are ignored, since many exporters get them wrong.

use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scalar::u32_at;
use crate::scene::{Content, Node, Role, Scene, Surface, Vertex};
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
    let coordinates = facets.iter().take(32).flat_map(corners).flatten();
    let sizes = coordinates.filter(|&c| c != 0.0).map(f64::abs);
    let all = sizes.clone().count();
    let usual = sizes.filter(|size| (1e-20..1e15).contains(size)).count();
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

pub(super) fn read_binary(bytes: &[u8], cx: &mut Context) -> Result<Scene> {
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
    let mut surface = Surface::default();
    for facet in facets {
        let color = facet_color(facet, magics_default);
        let vertex = |position| Vertex {
            color,
            ..Vertex::at(position)
        };
        let face = corners(facet).map(|position| cx.welder.add(&mut surface, vertex(position)));
        cx.add_face(&mut surface, &face)?;
    }
    Ok(Scene::of(Content::Triangles(surface)))
}

/// Takes a solid's name, which runs to the end of the line unless the whole file is one line.
/// Also returns whether it stopped at a facet.
fn take_name<'a>(words: &mut Words<'a>) -> (&'a [u8], bool) {
    let all = words.0;
    while let Some(word) = words.next() {
        if text::is(word, "facet") && words.clone().next().is_some_and(|w| text::is(w, "normal")) {
            return (&all[..all.len() - words.0.len() - word.len()], true);
        }
    }
    (all, false)
}

pub(super) fn read_text(bytes: &[u8], cx: &mut Context) -> Result<Scene> {
    let (text, mut scene) = (&*text::decode(bytes), Scene::default());
    let mut surface = Surface::default();
    let (mut corners, mut lines) = (Vec::new(), Lines::new(text));
    let (mut in_solid, mut in_facet) = (false, false);
    for line in &mut lines {
        let mut words = line.words();
        while let Some(word) = words.next() {
            let is = |keyword| text::is(word, keyword);
            if is("vertex") {
                corners.push(
                    cx.welder
                        .add(&mut surface, Vertex::at(line.point(&mut words)?)),
                );
                (in_solid, in_facet) = (true, true);
            } else if is("endloop") || is("endfacet") || is("end") || is("endsolid") || is("facet")
            {
                if matches!(corners.len(), 1 | 2) {
                    return Err(line.lacks("a third vertex"));
                }
                let (solid, first) = (scene.nodes.len().checked_sub(1), surface.triangles.len());
                cx.add_face(&mut surface, &corners)
                    .map_err(|error| error.at_line(line.number))?;
                scene.assign(solid, Role::Object, first..surface.triangles.len());
                corners.clear();
                // `end facet` and `end solid` may be two words.
                let ended = word.get(3..).filter(|rest| !rest.is_empty());
                let ended = ended.or_else(|| words.next()).unwrap_or_default();
                in_facet = is("facet") || text::is(ended, "loop");
                if text::is(ended, "solid") {
                    (in_solid, in_facet) = (false, take_name(&mut words).1);
                }
            } else if is("solid") {
                let (name, is_at_facet) = take_name(&mut words);
                (in_solid, in_facet) = (true, is_at_facet);
                cx.spend_memory(2 * size_of::<Node>() + name.len())?;
                let name = text::string(text::trim(name)).into();
                scene.nodes.push(Node { name, parent: None });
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
    scene.content = Content::Triangles(surface);
    Ok(scene)
}
