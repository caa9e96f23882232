//! Which files of a folder are taken for shapes.

use std::{ffi::OsStr, path::Path};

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

/// Whether a walk takes a file: by its name, or by its first rows where the name is that of any table.
pub fn is_shape_file(path: &Path) -> bool {
    is_mesh_name(path) || shapeclip_mesh::is_table_of_points(path)
}
