//! Finding the meshes under the paths that a user gives.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use shapeclip::ReadOptions;
use walkdir::WalkDir;

use crate::{Refusal, Shard, Source};

/// One future row: a mesh, or a place that could not be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is.
    pub source: Source,
    /// Why it cannot be read, if the walk has found that already.
    pub refusal: Option<Refusal>,
}

/// What a walk found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// In the order of the given paths, and by name within a folder.
    pub entries: Vec<Entry>,
    /// Files in folders whose names do not end like a mesh's.
    pub other_files: usize,
    /// Symbolic links that lead back to a folder above them, and were not followed.
    pub loops: Vec<PathBuf>,
}

/// Whether a file or folder is one that systems leave behind, such as `.DS_Store` or `__MACOSX`.
pub fn is_clutter(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

/// Whether a file in a folder is taken for a mesh. A file that is named outright always is.
pub fn is_mesh_name(path: &Path) -> bool {
    let ends_with = |path: &Path, wanted: &str| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    };
    match path.file_stem() {
        Some(stem) if ends_with(path, "gz") => is_mesh_name(Path::new(stem)),
        _ => shapeclip_mesh::EXTENSIONS
            .iter()
            .any(|extension| ends_with(path, extension)),
    }
}

/// Walks folders, following symbolic links, and lists each mesh of a zip that holds several.
pub fn walk(paths: &[PathBuf], shard: Shard, read: &ReadOptions) -> Found {
    let mut found = Found::default();
    for root in paths {
        if root.is_dir() {
            found.add_folder(root, shard, read);
        } else if shard.holds(root) {
            found.add_file(root, read);
        }
    }
    found
}

impl Found {
    fn add_folder(&mut self, root: &Path, shard: Shard, read: &ReadOptions) {
        let in_shard = |path: &Path| shard.holds(path.strip_prefix(root).unwrap_or(path));
        let walker = WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for item in
            walker.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.file_name()))
        {
            match item {
                Ok(entry) if entry.file_type().is_dir() || !in_shard(entry.path()) => {}
                Ok(entry) if entry.file_type().is_file() && is_mesh_name(entry.path()) => {
                    self.add_file(entry.path(), read);
                }
                Ok(_) => self.other_files += 1,
                Err(error) => {
                    let path = error.path().unwrap_or(root);
                    match error.io_error() {
                        _ if !in_shard(path) => {}
                        None => self.loops.push(path.to_owned()),
                        Some(cause) => self.entries.push(Entry {
                            source: Source::new(path, None),
                            refusal: Some(Refusal {
                                code: "unreadable",
                                message: format!("{}: cannot be read: {cause}", path.display()),
                            }),
                        }),
                    }
                }
            }
        }
    }

    fn add_file(&mut self, path: &Path, read: &ReadOptions) {
        // Whatever is wrong with the file is reported when it is read.
        let members = if path.is_file() {
            read.members(path).unwrap_or_default()
        } else {
            Vec::new()
        };
        let entry = |member| Entry {
            source: Source::new(path, member),
            refusal: None,
        };
        match members.len() {
            0 | 1 => self.entries.push(entry(None)),
            _ => self
                .entries
                .extend(members.into_iter().map(Some).map(entry)),
        }
    }
}
