//! What a row of the table says about a format.

use super::probe::Probe;
use crate::archive::Archive;
use crate::context::Context;
use crate::error::Result;
use crate::format::Format;
use crate::scene::Scene;

type Sniff = fn(&Probe) -> bool;
type Read = fn(&[u8], &mut Context) -> Result<Scene>;

pub(crate) struct Reader {
    pub format: Format,
    pub read: Read,
    /// A walk or a zip's listing picks up a file with one of these endings, whatever it holds.
    pub extensions: &'static [&'static str],
    /// Other kinds of file have these endings too, so such a file is picked up only if `is_sure`.
    pub shared_extensions: &'static [&'static str],
    /// A zip's member with one of these endings is not listed beside the same thing in another format.
    pub twin_extensions: &'static [&'static str],
    /// Which way is up by convention. A reader sets `Scene::stated_up` where the file says more.
    pub up: Option<[f32; 3]>,
    /// Files can be trusted to keep to that axis. In OBJ, OFF and PLY they often do not.
    pub is_up_binding: bool,
    /// Shapes lie on a printer's bed, whichever way prints best.
    pub is_for_printing: bool,
    /// The content has the format's magic number or keyword. This is asked of every row first, in order.
    pub is_marked: Sniff,
    /// The content looks like the format. This is asked, in order, if no row's `is_marked` held.
    pub resembles: Sniff,
    /// Whether content that was taken for this format is picked up even if its name does not say so.
    pub is_sure: Sniff,
    /// Whether a zip of these members is one file of this format. `read` then gets no bytes, and
    /// finds the members in `Context::folder`.
    pub is_package: fn(&Archive) -> bool,
}

/// The defaults, for a row to override.
pub(super) const fn reader(format: Format, read: Read) -> Reader {
    Reader {
        format,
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
