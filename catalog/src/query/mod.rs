//! Asking a catalog what it holds. Nothing here writes, or waits for a writer.

mod details;
mod duplicates;
mod list;
mod search;

pub use details::{Answer, Details, ShapeFile};
pub use duplicates::Duplicate;
pub use list::{Filter, Listed};
pub use search::{Hit, search_prompt};
