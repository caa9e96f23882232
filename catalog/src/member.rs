//! Entries for meshes that are named outright, such as one of a zip that holds several.

use std::path::Path;

use shapeclip::ReadOptions;

use crate::{Entry, Found, Shard, Source, display_path, walk};

impl From<Source> for Entry {
    fn from(source: Source) -> Self {
        Self {
            source,
            refusal: None,
        }
    }
}

impl Found {
    /// The entries. Where a member is named, each file keeps one: that member's.
    pub fn narrowed_to(self, member: Option<&str>) -> Vec<Entry> {
        let mut entries = self.entries;
        if let Some(member) = member {
            entries.dedup_by(|a, b| a.source.path == b.source.path);
            for entry in &mut entries {
                entry.source.member = Some(member.to_owned());
            }
        }
        entries
    }
}

/// The meshes of a file or folder, or the one that a list prints as `pack.zip!/name.stl`.
pub fn entries_named(path: &Path, member: Option<&str>, read: &ReadOptions) -> Vec<Entry> {
    let text = display_path(path);
    let mut splits = text
        .match_indices("!/")
        .map(|(at, _)| (&text[..at], &text[at + 2..]));
    let (path, member) = match splits.find(|(zip, _)| !path.exists() && Path::new(zip).is_file()) {
        Some((zip, member)) => (zip.into(), Some(member)),
        None => (path.to_owned(), member),
    };
    walk(&[path], Shard::default(), read).narrowed_to(member)
}
