//! From a picture's file to a small copy of it, with no more than one full-size copy in memory.

use std::io::Cursor;

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader, RgbaImage, imageops};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale, ScanlineReadStatus};

use super::memory::BUDGET_BYTES;
use super::shrinker::{Shrinker, Size};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A larger PNG or JPEG is shrunk row by row. The decoders of the other formats give no rows.
const MOST_PIXELS_DECODED_WHOLE: u64 = 8192 * 8192;
/// The shrinker's sums and the small copy.
const SHRINKING_BYTES: u64 = 20 << 20;
const CUT: &str = "its data stops early";

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Whole,
    ByRows,
    /// A JPEG can be decoded at an eighth of its size.
    Reduced,
}

/// A picture of which only the header has been read.
pub(crate) struct EncodedImage<'a> {
    bytes: &'a [u8],
    pub format: ImageFormat,
    pub size: Size,
    color: ColorType,
}

impl<'a> EncodedImage<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        // TGA alone has no signature.
        let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
        let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        Ok(Self {
            bytes,
            format,
            size: decoder.dimensions(),
            color: decoder.color_type(),
        })
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.size.0) * u64::from(self.size.1)
    }

    fn method(&self) -> Method {
        match self.format {
            _ if self.pixels() <= MOST_PIXELS_DECODED_WHOLE => Method::Whole,
            ImageFormat::Png => Method::ByRows,
            ImageFormat::Jpeg if self.jpeg_coefficient_bytes() == Some(0.0) => Method::ByRows,
            ImageFormat::Jpeg if self.bytes_for(Method::Whole) > BUDGET_BYTES => Method::Reduced,
            _ => Method::Whole,
        }
    }

    /// The most memory that [`Self::decode`] takes, with the file itself.
    pub fn bytes_to_decode(&self) -> u64 {
        self.bytes_for(self.method())
    }

    fn bytes_for(&self, method: Method) -> u64 {
        let stored = f64::from(self.color.bytes_per_pixel());
        let decoded = match method {
            Method::Whole => stored,
            Method::ByRows => 0.0,
            Method::Reduced => stored / 64.0,
        };
        let beside = match self.format {
            ImageFormat::Jpeg => self.jpeg_coefficient_bytes().unwrap_or(8.5),
            // Its colour planes, and an alpha plane that is decoded as a picture of its own.
            ImageFormat::WebP if self.color.has_alpha() => 6.5,
            ImageFormat::WebP => 4.0,
            ImageFormat::Png if method == Method::ByRows => 0.0,
            // A copy in 8 bits a channel.
            _ if self.has_wide_channels() => 4.0,
            // The indices into a palette.
            ImageFormat::Tga => 2.0,
            _ => 0.0,
        };
        // Decoders keep a few rows, which counts in a picture that is very wide and low.
        let rows = u64::from(self.size.0) * 64;
        let pixels = (self.pixels() as f64 * (decoded + beside)) as u64;
        pixels.saturating_add(rows + self.bytes.len() as u64 + SHRINKING_BYTES)
    }

    /// For each pixel. A progressive JPEG has no finished row before its last scan.
    fn jpeg_coefficient_bytes(&self) -> Option<f64> {
        const BYTES_A_SAMPLE: f64 = 2.125;
        let decoder = self.jpeg_decoder(None).ok()?;
        let info = decoder.info()?;
        let subsampled = f64::from(info.components.saturating_sub(1));
        let samples = 1.0 + subsampled / info.sample_ratio.sample().max(1) as f64;
        let is_kept = decoder.buffers_all_coefficients()?;
        Some(if is_kept {
            samples * BYTES_A_SAMPLE
        } else {
            0.0
        })
    }

    fn has_wide_channels(&self) -> bool {
        self.color.bytes_per_pixel() > self.color.channel_count()
    }

    /// Averages the picture down to `kept`, which is no larger than it.
    pub fn decode(&self, kept: Size) -> Result<RgbaImage> {
        match (self.method(), self.format) {
            (Method::Whole, _) => self.whole(kept),
            (Method::ByRows, ImageFormat::Png) => self.png_by_rows(kept),
            (Method::ByRows, _) => self.jpeg_by_rows(kept),
            (Method::Reduced, _) => self.jpeg_reduced(kept),
        }
    }

    fn whole(&self, kept: Size) -> Result<RgbaImage> {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(self.pixels().saturating_mul(16).saturating_add(16 << 20));
        let mut reader = ImageReader::with_format(Cursor::new(self.bytes), self.format);
        reader.limits(limits);
        let image = reader.decode()?;
        Ok(if kept == self.size {
            image.into_rgba8()
        } else if self.has_wide_channels() {
            imageops::thumbnail(&image.into_rgba8(), kept.0, kept.1)
        } else {
            image.thumbnail_exact(kept.0, kept.1).into_rgba8()
        })
    }

    fn png_by_rows(&self, kept: Size) -> Result<RgbaImage> {
        /// The first column and row of each pass, and its steps across and down.
        const INTERLACED: &[[u32; 4]] = &[
            [0, 0, 8, 8],
            [4, 0, 8, 8],
            [0, 4, 4, 8],
            [2, 0, 4, 4],
            [0, 2, 2, 4],
            [1, 0, 2, 2],
            [0, 1, 1, 2],
        ];
        let mut decoder = png::Decoder::new(Cursor::new(self.bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info()?;
        let passes = match reader.info().interlaced {
            true => INTERLACED,
            false => &[[0, 0, 1, 1]],
        };
        let channels = self.color.channel_count().into();
        let (mut shrinker, mut narrowed) = (Shrinker::new(self.size, kept), Vec::new());
        // Rounded as `image` does it; `png` would cut the low byte off.
        let narrow = |&wide: &[u8; 2]| ((u32::from(u16::from_be_bytes(wide)) + 128) / 257) as u8;
        for &[left, top, across, down] in passes.iter().filter(|pass| pass[0] < self.size.0) {
            for y in (top..self.size.1).step_by(down as usize) {
                let mut row = reader.next_row()?.ok_or(CUT)?.data();
                if self.has_wide_channels() {
                    narrowed.clear();
                    narrowed.extend(row.as_chunks().0.iter().map(narrow));
                    row = &narrowed;
                }
                shrinker.add_row(y, (left as usize, across as usize), row, channels);
            }
        }
        Ok(shrinker.finish())
    }

    fn jpeg_decoder(&self, scale: Option<JpegScale>) -> Result<JpegDecoder<ZCursor<&'a [u8]>>> {
        let colors = match self.color {
            ColorType::L8 => ColorSpace::Luma,
            _ => ColorSpace::RGB,
        };
        let options = DecoderOptions::default()
            .jpeg_set_out_colorspace(colors)
            .jpeg_set_scale(scale)
            .set_strict_mode(false)
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(self.bytes), options);
        decoder.decode_headers()?;
        Ok(decoder)
    }

    fn jpeg_reduced(&self, kept: Size) -> Result<RgbaImage> {
        let mut decoder = self.jpeg_decoder(Some(JpegScale::Eighth))?;
        let (width, height) = decoder.output_dimensions().ok_or(CUT)?;
        let (size, pixels) = ((width as u32, height as u32), decoder.decode()?);
        let mut shrinker = Shrinker::new(size, (kept.0.min(size.0), kept.1.min(size.1)));
        let row_bytes = pixels.len() / height;
        for (y, row) in (0..size.1).zip(pixels.chunks(row_bytes)) {
            shrinker.add_row(y, (0, 1), row, row_bytes / width);
        }
        Ok(shrinker.finish())
    }

    fn jpeg_by_rows(&self, kept: Size) -> Result<RgbaImage> {
        let mut decoder = self.jpeg_decoder(None)?;
        let mut rows = decoder.scanline_output();
        rows.start()?;
        let row_bytes = rows.output_row_bytes().ok_or(CUT)?;
        let (mut shrinker, mut row) = (Shrinker::new(self.size, kept), vec![0; row_bytes]);
        for y in 0..self.size.1 {
            let ScanlineReadStatus::RowsProcessed { rows: 1 } =
                rows.read_scanlines(&mut row, row_bytes)?
            else {
                return Err(CUT.into());
            };
            shrinker.add_row(y, (0, 1), &row, row_bytes / self.size.0 as usize);
        }
        Ok(shrinker.finish())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use image::{ImageFormat, imageops};

    use super::EncodedImage;

    #[test]
    fn a_reduced_jpeg_keeps_its_colours() {
        let picture =
            EncodedImage::open(include_bytes!("../../tests/pictures/progressive.jpg")).unwrap();
        let (reduced, whole) = (picture.jpeg_reduced((1, 1)), picture.whole((1, 1)));
        for (a, b) in reduced.unwrap().iter().zip(whole.unwrap().iter()) {
            assert!(a.abs_diff(*b) < 4, "{a} {b}");
        }
    }

    /// Stored catalogs know a texture by its pixels, so no way of decoding may change one.
    #[test]
    fn rows_and_whole_pictures_shrink_to_the_same_pixels() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pictures");
        let paths = folder.read_dir().unwrap().map(|file| file.unwrap().path());
        let paths: Vec<_> = paths
            .filter(|p| ImageFormat::from_path(p).is_ok())
            .collect();
        assert!(paths.len() >= 10);
        for path in paths {
            let bytes = std::fs::read(&path).unwrap();
            let image = image::load_from_memory(&bytes).unwrap().into_rgba8();
            let expected = imageops::thumbnail(&image, 16, 8);
            let picture = EncodedImage::open(&bytes).unwrap();
            let by_rows = |picture: &EncodedImage| match picture.format {
                ImageFormat::Png => picture.png_by_rows((16, 8)),
                _ => picture.jpeg_by_rows((16, 8)),
            };
            assert!(picture.whole((16, 8)).unwrap() == expected, "{path:?}");
            assert!(by_rows(&picture).unwrap() == expected, "{path:?}");
            let cut = EncodedImage::open(&bytes[..bytes.len() * 3 / 4]);
            assert!(cut.and_then(|cut| by_rows(&cut)).is_err(), "{path:?}");
        }
    }
}
