//! Entries for meshes that are named outright, such as one of a zip that holds several.

use std::path::Path;

use shapeclip::ReadOptions;

use super::{
    finder::{Entry, Found, walk},
    shard::Shard,
};
use crate::{Source, source::display_path};

impl From<Source> for Entry {
    fn from(source: Source) -> Self {
        Self {
            source,
            refusal: None,
        }
    }
}

impl Found {
    /// Where a member is named, each file keeps one entry: that member's.
    #[must_use]
    pub fn narrowed_to(mut self, member: Option<&str>) -> Self {
        if let Some(member) = member {
            self.entries.dedup_by(|a, b| a.source.path == b.source.path);
            for entry in &mut self.entries {
                entry.source.member = Some(member.to_owned());
            }
            self.is_narrowed = true;
        }
        self
    }
}

/// The meshes of a file or folder, or the one that a list prints as `pack.zip!/name.stl`.
pub fn walk_named(path: &Path, member: Option<&str>, read: &ReadOptions) -> Found {
    let text = display_path(path);
    let mut splits = text
        .match_indices("!/")
        .map(|(at, _)| (&text[..at], &text[at + 2..]));
    let (path, member) = match splits.find(|(zip, _)| !path.exists() && !Path::new(zip).is_dir()) {
        Some((zip, member)) => (zip.into(), Some(member)),
        None => (path.to_owned(), member),
    };
    walk(&[path], Shard::default(), read).narrowed_to(member)
}
