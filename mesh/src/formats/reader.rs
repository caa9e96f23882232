//! What a row of the table says about a format.

use super::Format;
use super::detect::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Draft;

type Sniff = fn(&Sample) -> bool;
type Read = fn(&[u8], &mut Context) -> Result<Draft>;

pub(crate) struct Reader {
    pub format: Format,
    pub name: &'static str,
    pub read: Read,
    /// A file with one of these endings counts whatever it holds.
    pub extensions: &'static [&'static str],
    /// A file with one of these, which other files have too, counts only if `is_sure` says so.
    pub shared_extensions: &'static [&'static str],
    /// A zip's member with one of these endings counts only if no other mesh there has its name.
    pub twin_extensions: &'static [&'static str],
    /// Which way is up by convention. A reader overrides it where the file states one.
    pub up: Option<[f32; 3]>,
    /// Shapes keep to that axis. In OBJ, OFF and PLY they often do not.
    pub is_up_binding: bool,
    /// Shapes lie on a printer's bed, whichever way prints best.
    pub is_for_printing: bool,
    /// The content has the format's own mark. This is asked of every row first, in order.
    pub is_marked: Sniff,
    /// The content looks like the format. Asked, in order, once no known mark was found.
    pub resembles: Sniff,
    /// Whether content that was taken for this format counts even if its name does not say so.
    pub is_sure: Sniff,
    /// Whether a zip of these members is one file of this format. `read` then gets no bytes, and
    /// finds the members in `Context::folder`.
    pub is_package: fn(&Contents) -> bool,
}

/// What a zip is told by.
pub(crate) struct Contents<'a> {
    pub names: &'a [String],
    /// The offset of the first member's bytes, if they are not compressed.
    pub first_stored_at: Option<u64>,
}

/// The defaults, for a row to override.
pub(super) const fn reader(format: Format, name: &'static str, read: Read) -> Reader {
    Reader {
        format,
        name,
        read,
        extensions: &[],
        shared_extensions: &[],
        twin_extensions: &[],
        up: None,
        is_up_binding: false,
        is_for_printing: false,
        is_marked: |_| false,
        resembles: |_| false,
        is_sure: |_| true,
        is_package: |_| false,
    }
}
