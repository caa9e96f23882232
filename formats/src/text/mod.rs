//! Text as people save it, handled once for all text formats.
//!
//! Readers work on bytes, so that Latin-1 in a comment costs nothing; only names are decoded.

mod bytes;
mod encoding;
mod lines;
mod numbers;
pub(crate) mod xml;

pub(crate) use self::bytes::{contains, is, quoted, starts_with, trim};
pub(crate) use self::encoding::{decode, string};
pub(crate) use self::lines::{Line, Lines, Words, line_at};
pub(crate) use self::numbers::{integer, number};
