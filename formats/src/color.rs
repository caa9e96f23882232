//! Colour conversions.

pub(crate) const WHITE: [u8; 4] = [255; 4];

/// A channel from 0 to 1 as a byte. An exporter's NaN means "no colour", so it is white.
pub(crate) fn to_byte(channel: f64) -> u8 {
    if channel.is_nan() {
        255
    } else {
        (channel * 255.0).round() as u8
    }
}

/// An opaque colour whose channels run from 0 to `full`.
pub(crate) fn opaque(rgb: [f64; 3], full: f64) -> [u8; 4] {
    let [r, g, b] = rgb.map(|channel| to_byte(channel / full));
    [r, g, b, 255]
}

/// Text formats give colours from 0 to 1 or from 0 to 255, and only the values tell which.
pub(crate) fn full_scale(channels: impl IntoIterator<Item = f64>) -> f64 {
    if channels.into_iter().any(|channel| channel >= 2.0) {
        255.0
    } else {
        1.0
    }
}

/// An opaque linear colour from sRGB channels between 0 and 1.
pub(crate) fn linear_from_srgb(rgb: [f64; 3]) -> [f32; 4] {
    let [r, g, b] = rgb.map(|c| {
        (if c <= 0.04045 {
            c / 12.92
        } else {
            ((c + 0.055) / 1.055).powf(2.4)
        }) as f32
    });
    [r, g, b, 1.0]
}

/// An opaque sRGB colour from linear channels between 0 and 1.
pub(crate) fn srgb_from_linear(rgb: [f64; 3]) -> [u8; 4] {
    let encode = |c: f64| {
        if c <= 0.003_130_8 {
            c * 12.92
        } else {
            1.055 * c.powf(1.0 / 2.4) - 0.055
        }
    };
    opaque(rgb.map(encode), 1.0)
}

/// Mixes emission into an sRGB colour.
///
/// A sum would turn a red glow on white into white, and would double a picture that is used both as
/// colour and as light. So the glow instead dims the channels in which it is weak.
pub(crate) fn with_glow(color: [u8; 3], glow: [u8; 3]) -> [u8; 3] {
    let brightest = glow[0].max(glow[1]).max(glow[2]);
    std::array::from_fn(|i| times(color[i], 255 - (brightest - glow[i])).max(glow[i]))
}

/// [`with_glow`] for linear colours. A colour that the glow does not change is returned as it is.
pub(crate) fn linear_with_glow(color: [f32; 4], glow: [f32; 3]) -> [f32; 4] {
    let plain = srgb_bytes([color[0], color[1], color[2]]);
    match with_glow(plain, srgb_bytes(glow)) {
        glowing if glowing == plain => color,
        glowing => linear_from_srgb(glowing.map(|c| f64::from(c) / 255.0)),
    }
}

pub(crate) fn srgb_bytes(linear: [f32; 3]) -> [u8; 3] {
    let [r, g, b, _] = srgb_from_linear(linear.map(f64::from));
    [r, g, b]
}

/// The product of two channels.
pub(crate) fn times(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}
