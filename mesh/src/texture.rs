//! Decodes base-colour textures. One that cannot be had is a warning, never a refusal.

use std::collections::HashMap;
use std::io::Cursor;

use image::{ImageFormat, ImageReader, RgbaImage, imageops};

use crate::context::Context;
use crate::error::Result;
use crate::limits::Limit;

const LARGEST_SIDE: u32 = 1024;
/// Each of very many textures covers little of a view, so those after the first 64 are kept smaller.
const FULL_SIZE_TEXTURES: usize = 64;
const LARGEST_SIDE_OF_THE_REST: u32 = 256;

#[derive(Default)]
pub(crate) struct Textures {
    images: Vec<RgbaImage>,
    by_name: HashMap<String, Option<usize>>,
    decoded_pixels: u64,
}

impl Textures {
    pub fn take(&mut self) -> Vec<RgbaImage> {
        std::mem::take(&mut self.images)
    }
}

impl Context<'_> {
    /// The index of the texture in a companion file.
    pub fn texture_file(&mut self, name: &str) -> Option<usize> {
        self.texture(name, |cx| cx.companion(name))
    }

    /// The index of a texture. `fetch` is called only the first time that its name comes up.
    pub fn texture<B: AsRef<[u8]>>(
        &mut self,
        name: &str,
        fetch: impl FnOnce(&mut Self) -> Result<B>,
    ) -> Option<usize> {
        if let Some(&known) = self.textures.by_name.get(name) {
            return known;
        }
        let bytes = self
            .check_stop()
            .and_then(|()| fetch(self))
            .map_err(|error| error.reason());
        let index = match bytes.and_then(|bytes| self.decode_texture(bytes.as_ref())) {
            Ok(image) => {
                self.textures.images.push(image);
                Some(self.textures.images.len() - 1)
            }
            Err(why) => {
                self.warn(format!("the texture {name:?} is not drawn: {why}"));
                None
            }
        };
        self.textures.by_name.insert(name.to_owned(), index);
        index
    }

    fn decode_texture(&mut self, bytes: &[u8]) -> Result<RgbaImage, String> {
        let unreadable = |error| format!("it is no readable PNG, JPEG, WebP, BMP or TGA ({error})");
        // TGA alone has no signature.
        let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(unreadable)?;
        let (pixels, limit) = (
            u64::from(width) * u64::from(height),
            self.limits.max_texture_pixels,
        );
        if pixels > limit || self.textures.decoded_pixels + pixels > limit.saturating_mul(4) {
            return Err(format!(
                "its {width}x{height} pixels pass the limit `max_texture_pixels`"
            ));
        }
        // Even the best of these formats cannot pack a real picture this tightly.
        if pixels == 0 || (format != ImageFormat::WebP && pixels > bytes.len() as u64 * 10_000) {
            return Err(format!("it is too short for its {width}x{height} pixels"));
        }
        self.limits.check_texture(pixels).map_err(|e| e.reason())?;
        self.textures.decoded_pixels += pixels;

        let many = self.textures.images.len() >= FULL_SIZE_TEXTURES;
        let side = if many {
            LARGEST_SIDE_OF_THE_REST
        } else {
            LARGEST_SIDE
        };
        let kept = (width.min(side), height.min(side));
        self.spend(Limit::Unpacked, u64::from(kept.0 * kept.1) * 4)
            .map_err(|e| e.reason())?;

        let mut limits = image::Limits::default();
        limits.max_alloc = Some(pixels.saturating_mul(16).saturating_add(16 << 20));
        let mut reader = reader();
        reader.limits(limits);
        let image = reader.decode().map_err(unreadable)?.into_rgba8();
        Ok(if kept == image.dimensions() {
            image
        } else {
            imageops::thumbnail(&image, kept.0, kept.1)
        })
    }
}
