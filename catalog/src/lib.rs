//! Collections of meshes: walking, sharding, the SQLite view store, search and export.
//!
//! ```
//! use std::{path::PathBuf, sync::Arc};
//!
//! use shapeclip::{Cancel, Classifier, LabelSet, Options, ReadOptions};
//! use shapeclip_catalog::{Catalog, Shard, Tagger, search_prompt, walk};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (file, examples) = (folder.path().join("shapes.db"), concat!(env!("CARGO_MANIFEST_DIR"), "/../examples"));
//! # let paths = ["mug.obj", "sofa.obj"].map(|name| PathBuf::from(examples).join(name));
//! let catalog = Arc::new(Catalog::open_or_create(file)?);
//! let classifier = Classifier::builder().view_store(catalog.clone()).build()?;
//! let labels = classifier.prepare(&LabelSet::builtin("general")?)?;
//! let (options, read) = (Options::default(), ReadOptions::default());
//! let found = walk(&paths, Shard::default(), &read);
//! Tagger::new(&classifier, &labels, &options, &read, Some(&catalog)).run(found.entries, |_row| Ok(()))?;
//!
//! let query = classifier.embed_text(&search_prompt("a couch")?, &Cancel::new())?;
//! let hits = catalog.search(classifier.info(), &query, 1)?;
//! assert!(hits[0].source.path.ends_with("sofa.obj"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod claims;
mod corrections;
mod database;
mod details;
mod duplicates;
mod error;
mod examples;
mod export;
mod file_kinds;
mod files;
mod forget;
mod keeper;
mod lessons;
mod links;
mod listing;
mod measures;
mod member;
mod merge;
mod migrations;
mod origin;
mod output;
mod own_labels;
mod portraits;
mod prune;
mod questions;
mod results;
mod reteach;
mod rows;
mod search;
mod shape_id;
mod shard;
mod signature;
mod source;
mod stamp;
mod tag;
mod views;
mod walk;

pub use database::Catalog;
pub use details::{Details, ShapeFile};
pub use duplicates::Duplicate;
pub use error::Error;
pub use examples::ExampleFiles;
pub use export::{CsvWriter, write_list};
pub use links::{Linked, link_into};
pub use listing::{Filter, Listed, UNSURE_BELOW, Verdict};
pub use measures::Measures;
pub use member::entries_named;
pub use merge::Disagreement;
pub use migrations::FORMAT_VERSION;
pub use output::{Output, OutputGuard};
pub use own_labels::{MAX_OWN_LABEL_CHARS, OwnLabel};
pub use prune::Unused;
pub use questions::{Question, QuestionId};
pub use results::Answer;
pub use reteach::Change;
pub use rows::{Refusal, Row, Summary};
pub use search::{Hit, search_prompt};
pub use shape_id::ShapeId;
pub use shard::Shard;
pub use source::Source;
pub use tag::Tagger;
pub use walk::{Entry, Found, walk};

// Plumbing for the sibling crates.
#[doc(hidden)]
pub use {
    export::spreadsheet_text,
    file_kinds::{is_clutter, is_mesh_name, is_shape_file},
    source::{display_path, path_from_bytes},
};
