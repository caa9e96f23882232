//! Folders and archives: which meshes they hold, and whether a file is present, gone or out of reach.

mod finder;
pub(crate) mod kinds;
mod member;
pub(crate) mod presence;
mod selection;
mod shard;
pub(crate) mod stamp;

pub use finder::{Entry, Found, walk};
pub use member::walk_named;
pub use selection::Selection;
pub use shard::Shard;
