//! The corners of an `f` line.

use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::text::{self, Line};

/// The vertex of a corner such as `7` or `-2/5/1`, counted from 1. `above` of the file's `count`
/// vertices stand before this line.
#[inline]
pub(super) fn vertex(corner: &[u8], line: &Line, above: usize, count: usize) -> Result<usize> {
    let end = corner.iter().position(|&byte| byte == b'/');
    let index = text::integer(&corner[..end.unwrap_or(corner.len())])
        .ok_or_else(|| line.lacks("vertex numbers"))?;
    let bad_index = || Error::from(Cause::BadIndex("vertex", index, count, 1));
    resolve(index, above, count).ok_or_else(|| bad_index().at_line(line.number))
}

/// The texture coordinates of a corner, if it has any that exist.
pub(super) fn uv(corner: &[u8], above: usize, count: usize) -> Option<usize> {
    let index = text::integer(corner.split(|&byte| byte == b'/').nth(1)?)?;
    resolve(index, above, count)
}

/// A face of fewer than three corners is a fault only where the file was cut in it.
pub(super) fn skip_short(line: &Line, cx: &mut Context) -> Result<()> {
    cx.warn("faces with fewer than three corners were skipped");
    match line.unfinished {
        true => Err(line.lacks("three corners")),
        false => Ok(()),
    }
}

/// A negative index counts back from the current line.
#[inline]
fn resolve(index: i64, above: usize, count: usize) -> Option<usize> {
    let index = index + if index < 0 { above as i64 + 1 } else { 0 };
    usize::try_from(index)
        .ok()
        .filter(|index| (1..=count).contains(index))
}
