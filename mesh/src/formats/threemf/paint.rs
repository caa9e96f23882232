//! The colours and textures of one 3MF model part.

use std::collections::HashMap;

use super::xml::{self, Tag};
use crate::color::WHITE;
use crate::context::Context;

/// How a corner looks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Paint {
    Color([u8; 4]),
    Texel { texture: usize, uv: [f32; 2] },
}

/// Property groups by their id. An entry that cannot be used is `None`.
#[derive(Default)]
pub(super) struct Palette {
    groups: HashMap<usize, Vec<Option<Paint>>>,
    texture_paths: HashMap<usize, String>,
    open_group: usize,
    open_texture: Option<usize>,
    open_layers: Vec<usize>,
}

fn numbers(list: Option<String>) -> Vec<usize> {
    list.unwrap_or_default()
        .split_whitespace()
        .map_while(|word| word.parse().ok())
        .collect()
}

/// `#RRGGBB` or `#RRGGBBAA`.
fn color(value: Option<String>) -> Option<Paint> {
    let rgb = u32::from_str_radix(value?.trim().strip_prefix('#')?.get(..6)?, 16).ok()?;
    let [_, r, g, b] = rgb.to_be_bytes();
    Some(Paint::Color([r, g, b, WHITE[3]]))
}

impl Palette {
    #[inline]
    pub fn get(&self, group: usize, index: usize) -> Option<Paint> {
        *self.groups.get(&group)?.get(index)?
    }

    /// Takes in a tag, if it is about colour.
    pub fn visit(&mut self, tag: &Tag, cx: &mut Context) {
        let entry = match tag.name() {
            "texture2d" => {
                return self
                    .texture_paths
                    .extend(tag.id("id").zip(tag.text("path")));
            }
            "basematerials" | "colorgroup" | "texture2dgroup" | "multiproperties" => {
                self.open_group = tag.id("id").unwrap_or(usize::MAX);
                self.open_layers = numbers(tag.text("pids"));
                let path = tag.id("texid").and_then(|id| self.texture_paths.get(&id));
                self.open_texture =
                    path.and_then(|path| cx.texture(path, |cx| super::part(path, cx)));
                return;
            }
            "base" => color(tag.text("displaycolor")),
            "color" => color(tag.text("color")),
            "tex2coord" => self.texel(tag),
            "multi" => {
                // Layers are not blended: a texture says most, and else the top colour.
                let layers = self
                    .open_layers
                    .iter()
                    .zip(numbers(tag.text("pindices")).into_iter().chain([0; 8]));
                let paints = layers.filter_map(|(&group, index)| self.get(group, index));
                paints.max_by_key(|paint| matches!(paint, Paint::Texel { .. }))
            }
            _ => return,
        };
        self.groups.entry(self.open_group).or_default().push(entry);
    }

    fn texel(&self, tag: &Tag) -> Option<Paint> {
        let [u, v] = tag.raw(["u", "v"]).ok()?.map(xml::number);
        Some(Paint::Texel {
            texture: self.open_texture?,
            uv: [u? as f32, (1.0 - v?) as f32],
        })
    }
}
