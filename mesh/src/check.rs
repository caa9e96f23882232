//! What the checks of triangles and of clouds share.

/// Beyond this, the square of an area overflows.
pub(crate) const LARGEST_COORDINATE: f64 = 1e70;
pub(crate) const WHITE: [u8; 4] = [255; 4];

/// Exporters fill a colour channel that was never painted with white or with black.
pub(crate) fn is_painted(colors: &[[u8; 4]]) -> bool {
    let has_others_than = |blank| colors.iter().any(|&color| color != blank);
    has_others_than(WHITE) && has_others_than([0, 0, 0, 255])
}
