//! Averages pixels, which may come in any order, into a smaller picture.

use image::RgbaImage;

/// Width and height in pixels.
pub(crate) type Size = (u32, u32);

/// Its cells and rounding are those of `imageops::thumbnail`, which shrinks all other textures.
pub(super) struct Shrinker {
    size: Size,
    kept: Size,
    /// For each column of the large picture, that of the small one.
    columns: Vec<u16>,
    sums: Vec<[u32; 4]>,
}

impl Shrinker {
    pub fn new(size: Size, kept: Size) -> Self {
        let column = |x| (u64::from(x) * u64::from(kept.0) / u64::from(size.0)) as u16;
        Self {
            size,
            kept,
            columns: (0..size.0).map(column).collect(),
            sums: vec![[0; 4]; (kept.0 * kept.1) as usize],
        }
    }

    fn add(
        &mut self,
        y: u32,
        (first, step): (usize, usize),
        pixels: impl Iterator<Item = [u8; 4]>,
    ) {
        let row = u64::from(y) * u64::from(self.kept.1) / u64::from(self.size.1);
        let sums = &mut self.sums[row as usize * self.kept.0 as usize..];
        for (&column, pixel) in self.columns.iter().skip(first).step_by(step).zip(pixels) {
            let sum = &mut sums[usize::from(column)];
            *sum = std::array::from_fn(|i| sum[i].saturating_add(pixel[i].into()));
        }
    }

    /// Adds grey, grey and alpha, RGB or RGBA to row `y`. `places` is the column of the first pixel,
    /// and the step to the next.
    pub fn add_row(&mut self, y: u32, places: (usize, usize), row: &[u8], channels: usize) {
        let grey_alpha = |&[grey, alpha]: &[u8; 2]| [grey, grey, grey, alpha];
        let opaque = |&[r, g, b]: &[u8; 3]| [r, g, b, 255];
        match channels {
            1 => self.add(y, places, row.iter().map(|&grey| grey_alpha(&[grey, 255]))),
            2 => self.add(y, places, row.as_chunks().0.iter().map(grey_alpha)),
            3 => self.add(y, places, row.as_chunks().0.iter().map(opaque)),
            _ => self.add(y, places, row.as_chunks().0.iter().copied()),
        }
    }

    pub fn finish(self) -> RgbaImage {
        let span = |cell: u32, large: u32, small: u32| {
            let start = |cell: u32| (u64::from(cell) * u64::from(large)).div_ceil(small.into());
            start(cell + 1) - start(cell)
        };
        RgbaImage::from_fn(self.kept.0, self.kept.1, |x, y| {
            let pixels = span(x, self.size.0, self.kept.0) * span(y, self.size.1, self.kept.1);
            let mean = |sum| ((u64::from(sum) + pixels / 2) / pixels) as u8;
            self.sums[(y * self.kept.0 + x) as usize].map(mean).into()
        })
    }
}
