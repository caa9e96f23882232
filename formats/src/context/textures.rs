//! Loads textures within the limits. One that cannot be had is a warning, never a refusal.

use image::{ImageFormat, RgbaImage};

use super::Context;
use crate::error::{Error, Result};
use crate::texture::memory::{self, BUDGET_BYTES};
use crate::texture::{Blend, EncodedImage, Size};

const LARGEST_SIDE: u32 = 1024;
/// Each of very many textures covers little of a view, so those after the first 64 are kept smaller.
const FULL_SIZE_TEXTURES: usize = 64;
const LARGEST_SIDE_OF_THE_REST: u32 = 256;
/// Reading a larger texture file needs a claim on the shared memory, as decoding does.
const LARGE_FILE_BYTES: u64 = 64 << 20;
const SAVE_SMALLER: &str = "Save it smaller, or as PNG";

fn unreadable(error: impl std::fmt::Display) -> String {
    format!("it is no readable PNG, JPEG, WebP, BMP or TGA ({error})")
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
        self.textures.is_fetching = true;
        let bytes = self
            .check_stop()
            .and_then(|()| fetch(self))
            .map_err(|error| error.reason());
        self.textures.is_fetching = false;
        let image = bytes.and_then(|bytes| self.decode_texture(bytes.as_ref()));
        self.textures.claim = None;
        let index = match image {
            Ok(image) => Some(self.textures.add(image)),
            Err(why) => {
                self.warn(format!("the texture {name:?} is not drawn: {why}"));
                None
            }
        };
        self.textures.by_name.insert(name.to_owned(), index);
        index
    }

    /// The index of a texture that shows all of the blend, its colour included. `None` if it would
    /// look like the colour and its texture alone.
    pub fn blended_texture(&mut self, blend: Blend) -> Option<usize> {
        if blend.emission == [0; 3] && blend.mask.is_none() {
            return None;
        }
        if let Some(&known) = self.textures.blended.get(&blend) {
            return known;
        }
        let images = &self.textures.images;
        let sizes = blend
            .textures()
            .into_iter()
            .flatten()
            .map(|i| images[i].dimensions());
        let largest = sizes.fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        let size = self
            .check_stop()
            .and_then(|()| self.spend_on_texture(largest));
        let warn = |error: &Error| {
            self.warn(format!(
                "a glow or a cut-out is not drawn: {}",
                error.reason()
            ))
        };
        let size = size.inspect_err(warn).ok();
        let image = size.and_then(|size| blend.bake(&self.textures.images, size));
        let index = image.map(|image| self.textures.add(image));
        self.textures.blended.insert(blend, index);
        index
    }

    /// To be called before any file is read, since a texture's file may be as large as its pixels.
    pub fn make_room_for_file(&mut self, bytes: u64) -> Result<()> {
        if !self.textures.is_fetching || bytes <= LARGE_FILE_BYTES {
            return Ok(());
        }
        if bytes > BUDGET_BYTES {
            let what = format!("a picture file of {} MiB", bytes >> 20);
            return Err(Error::unsupported(what, SAVE_SMALLER));
        }
        // `allow_large` may block. Blocking while holding a claim could deadlock, so it comes first.
        self.limits.check_texture(u64::MAX)?;
        self.claim_memory(BUDGET_BYTES)
    }

    fn claim_memory(&mut self, bytes: u64) -> Result<()> {
        if self.textures.claim.is_none() {
            self.textures.claim = Some(memory::claim(bytes, || self.check_stop())?);
        }
        Ok(())
    }

    /// The size at which the next texture is kept, which counts against the limits.
    fn spend_on_texture(&mut self, (width, height): Size) -> Result<Size> {
        let side = match self.textures.images.len() {
            ..FULL_SIZE_TEXTURES => LARGEST_SIDE,
            _ => LARGEST_SIDE_OF_THE_REST,
        };
        let kept = (width.min(side), height.min(side));
        self.spend_memory(u64::from(kept.0 * kept.1) * 4)?;
        Ok(kept)
    }

    fn decode_texture(&mut self, bytes: &[u8]) -> Result<RgbaImage, String> {
        let picture = EncodedImage::open(bytes).map_err(unreadable)?;
        let ((width, height), pixels) = (picture.size, picture.pixels());
        let limit = self.limits.max_texture_pixels;
        if pixels > limit || self.textures.decoded_pixels + pixels > limit.saturating_mul(4) {
            return Err(format!(
                "its {width}x{height} pixels pass the limit `max_texture_pixels`"
            ));
        }
        // Even the best of these formats cannot pack a real picture this tightly.
        let is_too_short = pixels > bytes.len() as u64 * 10_000;
        if pixels == 0 || (picture.format != ImageFormat::WebP && is_too_short) {
            return Err(format!("it is too short for its {width}x{height} pixels"));
        }
        let needed = picture.bytes_to_decode();
        if needed > BUDGET_BYTES {
            return Err(format!(
                "its {width}x{height} pixels would take {} MiB to decode, and {} MiB are allowed. \
                 {SAVE_SMALLER}",
                needed >> 20,
                BUDGET_BYTES >> 20
            ));
        }
        self.limits.check_texture(pixels).map_err(|e| e.reason())?;
        self.textures.decoded_pixels += pixels;
        let kept = self
            .spend_on_texture(picture.size)
            .map_err(|e| e.reason())?;
        self.claim_memory(needed).map_err(|e| e.reason())?;
        picture.decode(kept).map_err(unreadable)
    }
}
