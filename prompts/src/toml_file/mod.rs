//! The versioned TOML label file.

mod read;
mod write;

pub(crate) use self::read::{ParsedFile, parse};
pub(crate) use self::write::write;
#[cfg(feature = "describe")]
pub(crate) use self::write::{distinction_table, label_table, multiline_array};
