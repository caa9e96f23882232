//! Geomview's Object File Format.

use crate::color;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scene::{Content, Scene, Surface, Vertex};
use crate::text::{self, Line, Lines, Words};

/// What the letters before `OFF` promise for each vertex.
#[derive(Default)]
struct Layout {
    colors: bool,
    normals: bool,
    homogeneous: bool,
    any_dimension: bool,
}

/// Splits `[ST][C][N][4][n]OFF` from what follows, which in ModelNet is glued to it.
fn keyword(line: &[u8]) -> Option<(Layout, &[u8])> {
    let start = line
        .windows(3)
        .take(7)
        .position(|window| text::is(window, "off"))?;
    let (letters, rest) = (&line[..start], &line[start + 3..]);
    let has = |letter| {
        letters
            .iter()
            .any(|byte| byte.to_ascii_uppercase() == letter)
    };
    let layout = Layout {
        colors: has(b'C'),
        normals: has(b'N'),
        homogeneous: has(b'4'),
        any_dimension: letters.ends_with(b"n") && line[start] == b'O',
    };
    let known = letters
        .iter()
        .all(|byte| b"STCN4".contains(&byte.to_ascii_uppercase()));
    (known && !rest.first().is_some_and(u8::is_ascii_alphabetic)).then_some((layout, rest))
}

pub(super) fn recognises(text: &[u8]) -> bool {
    let mut lines = Lines::new(text);
    let Some(first) = lines.next() else {
        return false;
    };
    // The keyword is optional. Without it, the counts must match the lines exactly.
    let counts: Option<Vec<i64>> = first.words().take(4).map(text::integer).collect();
    keyword(&first.text).is_some()
        || matches!(counts.as_deref(), Some(&[vertices @ (3..), faces @ (1..), _])
            if vertices.checked_add(faces) == Some(lines.count() as i64))
}

fn header(lines: &mut Lines) -> Result<(Layout, [usize; 2])> {
    let cut = || Error::truncated("it ends before the counts of vertices and faces");
    let mut line = lines.next().ok_or_else(cut)?;
    let (layout, rest) = keyword(&line.text).unwrap_or((Layout::default(), &line.text));
    if layout.any_dimension || text::starts_with(text::trim(rest), "binary") {
        return Err(Error::unsupported(
            "binary or n-dimensional OFF",
            "Export it as plain OFF or PLY",
        ));
    }
    let mut skip = line.text.len() - rest.len();
    if Words(rest).next().is_none() {
        (line, skip) = (lines.next().ok_or_else(cut)?, 0);
    }
    let mut words = Words(&line.text[skip..]);
    let mut count = || {
        words
            .integer()
            .and_then(|count| usize::try_from(count).ok())
    };
    match (count(), count()) {
        (Some(vertices), Some(faces)) => Ok((layout, [vertices, faces])),
        _ => Err(line.lacks("the counts of vertices and faces")),
    }
}

pub(super) fn read(bytes: &[u8], cx: &mut Context) -> Result<Scene> {
    let text = &*text::decode(bytes);
    let mut lines = Lines::new(text);
    let (layout, [vertices, faces]) = header(&mut lines)?;
    let cut = |lines: &Lines| {
        let promise = format!("the header promises {vertices} vertices and {faces} faces");
        Error::truncated(promise).at_line(lines.number())
    };
    if vertices.saturating_add(faces) > text.len() / 2 {
        return Err(cut(&lines));
    }
    cx.limits.check(Limit::Vertices, vertices)?;
    cx.limits.check(Limit::Triangles, faces)?;

    let (mut surface, mut colors) = (Surface::default(), Vec::new());
    for _ in 0..vertices {
        let line = lines.next().ok_or_else(|| cut(&lines))?;
        let mut words = line.words();
        let mut position = line.point(&mut words)?;
        if layout.homogeneous {
            let weight = words
                .number()
                .ok_or_else(|| line.lacks("four coordinates"))?;
            position = position.map(|coordinate| coordinate / weight);
        }
        if layout.colors {
            if layout.normals {
                words.nth(2);
            }
            colors.push(rgb(words).unwrap_or([f64::NAN; 3]));
        }
        surface.positions.push(position);
    }
    let full = color::full_scale(colors.as_flattened().iter().copied());
    surface.colors = colors
        .into_iter()
        .map(|rgb| color::opaque(rgb, full))
        .collect();

    let mut corners = Vec::new();
    for _ in 0..faces {
        let line = lines.next().ok_or_else(|| cut(&lines))?;
        let rest = face(&line, vertices, &mut corners)?;
        if let Some(rgb) = rgb(rest) {
            let color = Some(color::opaque(rgb, color::full_scale(rgb)));
            for corner in &mut corners {
                let plain = surface.vertex(*corner);
                *corner = cx.welder.add(&mut surface, Vertex { color, ..plain });
            }
        }
        cx.add_face(&mut surface, &corners)
            .map_err(|error| error.at_line(line.number))?;
    }
    // A count that is too low would silently lose part of the shape.
    match lines.next() {
        Some(line) if face(&line, vertices, &mut corners).is_ok() && corners.len() > 2 => {
            let detail = format!("there are more faces than the {faces} that the header promises");
            Err(Error::malformed(detail).at_line(line.number))
        }
        _ => Ok(Scene::of(Content::Triangles(surface))),
    }
}

/// Reads a face's corners, and returns the words after them.
fn face<'a>(line: &'a Line, vertices: usize, corners: &mut Vec<u32>) -> Result<Words<'a>> {
    let mut words = line.words();
    let mut next = || {
        words
            .integer()
            .ok_or_else(|| line.lacks("a count and that many corners"))
    };
    corners.clear();
    for _ in 0..next()?.unsigned_abs() {
        let index = next()?;
        if !(0..vertices as i64).contains(&index) {
            return Err(Error::bad_index("vertex", index, vertices).at_line(line.number));
        }
        corners.push(index as u32);
    }
    Ok(words)
}

fn rgb(mut words: Words) -> Option<[f64; 3]> {
    Some([words.number()?, words.number()?, words.number()?])
}
