//! Keeping outputs off the files that a user cannot make again.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use file_id::{FileId, get_file_id};

use super::file::{behind_links, folder_of};
use crate::{Error, store::is_catalog, walk::kinds::is_mesh_name};

/// Companions that are known by their names, also where their mesh was never read.
const COMPANION_EXTENSIONS: [&str; 2] = ["mtl", "bin"];

/// The outputs of a command, to be checked against each file that it reads. Files are compared, and
/// not their names, so links and other spellings make no difference.
#[derive(Debug, Default)]
pub struct OutputGuard {
    outputs: Vec<(PathBuf, Place)>,
}

#[derive(Debug, PartialEq)]
enum Place {
    File(FileId),
    /// A name in a folder, which no file has yet.
    Vacant(FileId, OsString),
}

impl Place {
    /// `None` for a pipe or a device, which holds no data to lose, and for a path that cannot be written.
    fn of(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => get_file_id(path).ok().map(Self::File),
            Ok(_) => None,
            Err(_) => {
                let path = behind_links(path).ok()??;
                let folder = get_file_id(folder_of(&path)).ok()?;
                Some(Self::Vacant(folder, path.file_name()?.to_owned()))
            }
        }
    }
}

impl OutputGuard {
    /// Refuses an output that is any catalog, is named like a mesh or a material, or is given twice.
    /// Call it before a catalog is opened.
    pub fn new(outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut guard = Self::default();
        for output in outputs {
            let output = output.as_ref();
            let Some(place) = Place::of(output) else {
                continue;
            };
            let exists = matches!(place, Place::File(_));
            let real = output.canonicalize().unwrap_or_else(|_| output.to_owned());
            let what = if is_mesh_name(output) || is_mesh_name(&real) {
                "is named like a mesh"
            } else if exists && is_companion_name(&real) {
                "is named like a mesh's material or buffer"
            } else if exists && is_catalog(output) {
                "is a catalog"
            } else if guard.outputs.iter().any(|(_, other)| *other == place) {
                "is given for two outputs"
            } else {
                guard.outputs.push((output.to_owned(), place));
                continue;
            };
            return Err(refusal(output, what));
        }
        Ok(guard)
    }

    /// Whether any output would replace a file. If none would, no input needs checking.
    pub fn replaces_files(&self) -> bool {
        let mut places = self.outputs.iter().map(|(_, place)| place);
        places.any(|place| matches!(place, Place::File(_)))
    }

    /// Fails if an output is one of `inputs`. `what` they are goes into the message: "the label file".
    pub fn spare(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        what: &str,
    ) -> Result<(), Error> {
        if !self.replaces_files() {
            return Ok(());
        }
        inputs.into_iter().try_for_each(|input| {
            let place = Place::of(input.as_ref()).filter(|place| matches!(place, Place::File(_)));
            self.spare_place(place, what)
        })
    }

    /// Fails if an output is the catalog or its journal, even if they are yet to be made.
    pub fn spare_catalog(&self, path: &Path) -> Result<(), Error> {
        let real = behind_links(path).ok().flatten();
        self.spare_place(Place::of(path), "the catalog")?;
        ["-journal", "-wal", "-shm"].iter().try_for_each(|ending| {
            let mut journal = real.as_deref().unwrap_or(path).as_os_str().to_owned();
            journal.push(ending);
            self.spare_place(Place::of(Path::new(&journal)), "the catalog's journal")
        })
    }

    fn spare_place(&self, input: Option<Place>, what: &str) -> Result<(), Error> {
        let mut outputs = self.outputs.iter();
        match outputs.find(|(_, place)| Some(place) == input.as_ref()) {
            Some((output, _)) => Err(refusal(output, &format!("is {what}"))),
            None => Ok(()),
        }
    }
}

fn is_companion_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    COMPANION_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn refusal(output: &Path, reason: &str) -> Error {
    Error::NotWrittenOver {
        output: output.to_owned(),
        reason: reason.to_owned(),
    }
}
