//! LZF, with which PCD files are compressed.

/// The best compression ratio: the longest back-reference gives 264 bytes, and takes three.
pub(super) const BEST_RATIO: usize = 88;

/// `None` unless the data unpacks to exactly `length` bytes.
pub(super) fn unpack(mut packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    while let Some(&control) = packed.split_off_first() {
        let (mut repeat, low) = (usize::from(control >> 5), usize::from(control & 31));
        if repeat == 0 {
            out.extend_from_slice(packed.split_off(..low + 1)?);
        } else {
            if repeat == 7 {
                repeat += usize::from(*packed.split_off_first()?);
            }
            let back = (low << 8) + usize::from(*packed.split_off_first()?) + 1;
            let from = out.len().checked_sub(back)?;
            // Byte by byte, since a repeat may overlap what it writes.
            for index in from..from + repeat + 2 {
                out.push(out[index]);
            }
        }
        if out.len() > length {
            return None;
        }
    }
    (out.len() == length).then_some(out)
}
