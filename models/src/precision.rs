use std::fmt;

/// How the image tower computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Precision {
    /// The checkpoint as it is.
    Float32,
    /// Integer products, with patches that have become alike merged into one token.
    Int8,
    /// Like `Int8`, with more patches merged: faster, and further from float32.
    Int8Fast,
}

impl Precision {
    pub(crate) const ALL: [Self; 3] = [Self::Float32, Self::Int8, Self::Int8Fast];

    /// `float32`, `int8` or `int8-fast`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Float32 => "float32",
            Self::Int8 => "int8",
            Self::Int8Fast => "int8-fast",
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
