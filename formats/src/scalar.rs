//! The number types of binary formats.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// From a letter and a number of bytes, as NumPy and PCD name a type.
    pub fn from_code(letter: &str, bytes: &str) -> Option<Self> {
        use Scalar::*;
        let kinds: &[Self] = match letter {
            "i" => &[I8, I16, I32, I64],
            "u" => &[U8, U16, U32, U64],
            "f" => &[F16, F32, F64],
            _ => &[],
        };
        let mut kinds = kinds.iter().copied();
        kinds.find(|kind| kind.bytes().to_string() == bytes)
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// The value that stands for 1 in a normalised channel.
    pub fn full_scale(self) -> f64 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            _ => 1.0,
        }
    }

    /// The value at the start of `bytes`, if they are long enough.
    #[inline]
    pub fn read(self, bytes: &[u8], big_endian: bool) -> Option<f64> {
        macro_rules! read {
            ($type:ty) => {{
                let raw = *bytes.first_chunk()?;
                if big_endian {
                    <$type>::from_be_bytes(raw)
                } else {
                    <$type>::from_le_bytes(raw)
                }
            }};
        }
        Some(match self {
            Self::I8 => read!(i8).into(),
            Self::U8 => read!(u8).into(),
            Self::I16 => read!(i16).into(),
            Self::U16 => read!(u16).into(),
            Self::I32 => read!(i32).into(),
            Self::U32 => read!(u32).into(),
            Self::I64 => read!(i64) as f64,
            Self::U64 => read!(u64) as f64,
            Self::F16 => half::f16::from_bits(read!(u16)).to_f64(),
            Self::F32 => read!(f32).into(),
            Self::F64 => read!(f64),
        })
    }
}

/// The little-endian `u32` at an offset.
pub(crate) fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
