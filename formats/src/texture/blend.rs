//! Bakes a material's emission and cut-out mask into its one texture.

use std::borrow::Cow;

use image::imageops::{self, FilterType::Triangle};
use image::{Pixel, Rgba, RgbaImage};

use super::shrinker::Size;
use crate::color::{times, with_glow};

/// Textures that share one mapping. The colours are sRGB, and each multiplies its texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Blend {
    pub color: [u8; 3],
    pub color_texture: Option<usize>,
    pub emission: [u8; 3],
    pub emission_texture: Option<usize>,
    pub mask: Option<usize>,
}

impl Blend {
    pub fn textures(&self) -> [Option<usize>; 3] {
        [self.color_texture, self.emission_texture, self.mask]
    }

    /// `None` if the result would look like the colour and its texture alone.
    pub fn bake(&self, images: &[RgbaImage], size: Size) -> Option<RgbaImage> {
        let [color, emission, mask] = self.textures().map(|index| Some(&images[index?]));
        // Exporters name the colour's picture again to say that its own alpha counts.
        let mask = mask.filter(|&mask| Some(mask) != color);
        let mask_has_alpha = mask.is_some_and(|mask| mask.pixels().any(|pixel| pixel[3] < 255));
        let [color, emission, mask] =
            [color, emission, mask].map(|image| Some(sized(image?, size)));
        let mut differs = false;
        let image = RgbaImage::from_fn(size.0, size.1, |x, y| {
            let at = |image: &Option<Cow<RgbaImage>>| {
                image.as_ref().map_or(Rgba([255; 4]), |image| image[(x, y)])
            };
            let (texel, light, mask) = (at(&color), at(&emission), at(&mask));
            let plain = std::array::from_fn(|i| times(texel[i], self.color[i]));
            let glow = std::array::from_fn(|i| times(light[i], self.emission[i]));
            let [r, g, b] = with_glow(plain, glow);
            let opacity = if mask_has_alpha {
                mask[3]
            } else {
                mask.to_luma()[0]
            };
            differs |= [r, g, b] != plain || (opacity < texel[3] && opacity < 128);
            Rgba([r, g, b, texel[3].min(opacity)])
        });
        differs.then_some(image)
    }
}

fn sized(image: &RgbaImage, size: Size) -> Cow<'_, RgbaImage> {
    match image.dimensions() == size {
        true => Cow::Borrowed(image),
        false => Cow::Owned(imageops::resize(image, size.0, size.1, Triangle)),
    }
}
