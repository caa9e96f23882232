//! The versioned TOML label file.

mod read;
mod write;

pub(crate) use self::read::{Contents, parse};
pub(crate) use self::write::write;
#[cfg(feature = "describe")]
pub(crate) use self::write::{distinction_table, label_table, one_a_line};

const VERSION: u64 = 1;
