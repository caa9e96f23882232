//! Collections of meshes: walking, sharding, the SQLite view store, search and export.

mod database;
mod error;
mod export;
mod files;
mod results;
mod search;
mod shard;
mod source;
mod tag;
mod views;
mod walk;

pub use database::{Catalog, FORMAT_VERSION};
pub use error::Error;
pub use export::{CsvWriter, spreadsheet_text};
pub use search::{Hit, search_prompt};
pub use shard::Shard;
pub use source::{Source, display_path, path_from_bytes};
pub use tag::{Refusal, Row, Summary, Tagger};
pub use walk::{Entry, Found, is_clutter, is_mesh_name, walk};
