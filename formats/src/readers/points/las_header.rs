//! The header that LAS and LAZ share.

use crate::error::{Error, Result};
use crate::scalar::Scalar;

const POINT_FORMAT_OFFSET: usize = 104;
/// For each point format: the bytes of a record, and where its colour starts.
const RECORDS: [(usize, Option<usize>); 11] = [
    (20, None),
    (28, None),
    (26, Some(20)),
    (34, Some(28)),
    (57, None),
    (63, Some(28)),
    (30, None),
    (36, Some(30)),
    (38, Some(30)),
    (59, None),
    (67, Some(30)),
];

pub(super) struct Header {
    pub header_bytes: usize,
    pub data_offset: usize,
    pub record_bytes: usize,
    pub points: usize,
    pub color_offset: Option<usize>,
    scale: [f64; 3],
    origin: [f64; 3],
}

pub(in crate::readers) fn is_compressed(bytes: &[u8]) -> bool {
    bytes.get(POINT_FORMAT_OFFSET) >= Some(&0x80)
}

pub(super) fn parse(bytes: &[u8]) -> Result<Header> {
    let number = |kind: Scalar, offset: usize| {
        let value = bytes.get(offset..).and_then(|rest| kind.read(rest, false));
        value.ok_or_else(|| Error::truncated("it ends inside the header"))
    };
    let whole = |kind, offset| number(kind, offset).map(|value| value as usize);
    let triple = |offset: usize| -> Result<[f64; 3]> {
        let [x, y, z] = [0, 8, 16].map(|step| number(Scalar::F64, offset + step));
        Ok([x?, y?, z?])
    };
    let point_format = whole(Scalar::U8, POINT_FORMAT_OFFSET)? & 0x3F;
    let Some(&(least_bytes, color_offset)) = RECORDS.get(point_format) else {
        let what = format!("LAS with point format {point_format}");
        return Err(Error::unsupported(what, "Save it as LAS 1.4 or earlier"));
    };
    let record_bytes = whole(Scalar::U16, 105)?;
    if record_bytes < least_bytes {
        return Err(Error::malformed(
            "its records are too short for their point format",
        ));
    }
    // Version 1.4 has a count of 64 bits, and may leave the older one at zero.
    let points = match whole(Scalar::U32, 107)? {
        0 if whole(Scalar::U8, 25)? >= 4 => whole(Scalar::U64, 247)?,
        points => points,
    };
    Ok(Header {
        header_bytes: whole(Scalar::U16, 94)?,
        data_offset: whole(Scalar::U32, 96)?,
        record_bytes,
        points,
        color_offset,
        scale: triple(131)?,
        origin: triple(155)?,
    })
}

impl Header {
    pub fn cut(&self) -> Error {
        Error::truncated(format!("the header promises {} points", self.points))
    }

    /// x, y and z, then red, green and blue.
    #[inline]
    pub fn value(&self, record: &[u8], column: usize) -> Option<f64> {
        if let Some(channel) = column.checked_sub(3) {
            return Scalar::U16.read(&record[self.color_offset? + 2 * channel..], false);
        }
        let steps = Scalar::I32.read(&record[4 * column..], false)?;
        Some(steps * self.scale[column] + self.origin[column])
    }
}
