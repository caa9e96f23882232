//! The statements of an MTL file.

use std::collections::HashMap;

use glam::{DAffine2, DVec2};

use crate::color;
use crate::scene::Wrap;
use crate::text::{self, Lines, Words};

/// Colours are linear.
#[derive(Default)]
pub(super) struct Definition {
    pub diffuse: Option<[f32; 4]>,
    pub emission: Option<[f32; 4]>,
    pub diffuse_map: Option<Map>,
    pub emission_map: Option<Map>,
    pub opacity_map: Option<Map>,
    /// `d`, which is the opacity.
    pub dissolve: Option<f64>,
    /// `Tr`, which most exporters mean as 1 - `d`.
    pub transparency: Option<f64>,
}

pub(super) struct Map {
    /// The folder of the library, as the OBJ file spells it. Empty for an absolute name.
    pub folder: String,
    pub name: String,
    pub texture_from_uv: DAffine2,
    pub wrap: Wrap,
}

pub(super) fn parse(library: &[u8], folder: &str, definitions: &mut HashMap<String, Definition>) {
    let is_linear = is_from_blender(library);
    let mut current = &mut Definition::default();
    for line in Lines::new(library) {
        let mut words = line.words();
        match &words.next().unwrap_or_default().to_ascii_lowercase()[..] {
            b"newmtl" => {
                let name = text::string(words.rest());
                current = definitions.entry(name.into()).or_default();
            }
            b"kd" => current.diffuse = linear_color(words, is_linear),
            b"ke" => current.emission = linear_color(words, is_linear),
            b"d" => current.dissolve = words.number(),
            b"tr" => current.transparency = words.number(),
            b"map_kd" => current.diffuse_map = map(words, folder),
            b"map_ke" => current.emission_map = map(words, folder),
            b"map_d" => current.opacity_map = map(words, folder),
            _ => {}
        }
    }
}

/// Blender writes its linear colours as they are, and other programs write what the screen shows.
fn is_from_blender(library: &[u8]) -> bool {
    let mut lines = text::trim(library).split(|byte| b"\r\n".contains(byte));
    let first = lines.next().unwrap_or_default();
    first.starts_with(b"# Blender ") && text::contains(first, "MTL File")
}

fn linear_color(mut words: Words, is_linear: bool) -> Option<[f32; 4]> {
    let red = words.number()?;
    let rgb = [
        red,
        words.number().unwrap_or(red),
        words.number().unwrap_or(red),
    ];
    Some(match is_linear {
        true => [rgb[0] as f32, rgb[1] as f32, rgb[2] as f32, 1.0],
        false => color::linear_from_srgb(rgb.map(|channel| channel / color::full_scale(rgb))),
    })
}

/// Options such as `-s 2 2 1` and `-clamp on`, and then a file name, which may hold spaces.
fn map(mut words: Words, folder: &str) -> Option<Map> {
    let (mut scale, mut offset, mut wrap) = (DVec2::ONE, DVec2::ZERO, Wrap::Repeat);
    let (mut option, mut values): (&[u8], usize) = (b"", 0);
    let name = loop {
        let rest = words.rest();
        let Some(word) = words.next().filter(|_| !words.rest().is_empty()) else {
            break rest;
        };
        let number = text::number(word);
        let is_value = number.is_some() || matches!(word, b"on" | b"off" | [_]);
        if is_value && !option.is_empty() {
            match (option, number.filter(|n| n.is_finite() && values < 2)) {
                // Some exporters write a scale of 0 for none.
                (b"-s", Some(number)) if number != 0.0 => scale[values] = number,
                (b"-o", Some(number)) => offset[values] = number,
                (b"-clamp", _) if word == b"on" => wrap = Wrap::Clamp,
                _ => {}
            }
            values += 1;
        } else if word.starts_with(b"-") {
            (option, values) = (word, 0);
        } else {
            break rest;
        }
    };
    let name = text::string(name);
    let name = name.trim_matches('"');
    let is_absolute = name.starts_with(['/', '\\']) || name.contains(':');
    // Blender writes a lone dot for no texture.
    (!matches!(name, "" | ".")).then(|| Map {
        folder: if is_absolute { "" } else { folder }.into(),
        name: name.into(),
        texture_from_uv: DAffine2::from_scale_angle_translation(scale, 0.0, offset),
        wrap,
    })
}
