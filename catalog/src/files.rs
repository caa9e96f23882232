//! Which file holds which shape, and noticing when that is no longer so.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use rusqlite::{OptionalExtension, params};
use sha2::{Digest, Sha256};
use shapeclip::{Axis, Mesh};

use crate::{
    Catalog, Entry, Error, Source,
    source::{path_bytes, path_from_bytes},
};

/// What reading a file gave, as far as its result depends on it.
pub(crate) struct Content {
    pub shape: [u8; 32],
    pub first_up: String,
    pub warnings: Vec<String>,
}

impl Content {
    pub fn of(mesh: &Mesh) -> Self {
        Self {
            shape: mesh.fingerprint(),
            first_up: Axis::of_format(mesh).to_string(),
            warnings: mesh.warnings().to_vec(),
        }
    }
}

/// The state of a file and its companions on disk.
#[derive(Clone)]
pub(crate) struct Stamp(Sha256);

impl Stamp {
    /// Taken before the file is read, so that a change during the read shows next time.
    /// `reading` stands for the read settings, which decide what is found too.
    pub fn of_file(path: &Path, reading: &str) -> Self {
        Self(Sha256::new_with_prefix(reading)).with(path)
    }

    fn with(mut self, path: &Path) -> Self {
        match fs::metadata(path) {
            Err(_) => self.0.update("absent"),
            Ok(metadata) => {
                let modified = metadata
                    .modified()
                    .ok()
                    .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
                self.0.update(metadata.len().to_le_bytes());
                self.0
                    .update(modified.unwrap_or_default().as_nanos().to_le_bytes());
                // Copying tools restore the time of modification, but cannot set this one.
                #[cfg(unix)]
                {
                    use std::os::unix::fs::MetadataExt;
                    self.0.update(metadata.ctime().to_le_bytes());
                    self.0.update(metadata.ctime_nsec().to_le_bytes());
                }
            }
        }
        self
    }

    fn finish(&self, companions: impl Iterator<Item = PathBuf>) -> [u8; 32] {
        companions
            .fold(self.clone(), |stamp, path| stamp.with(&path))
            .0
            .finalize()
            .into()
    }
}

/// The same for any spelling of a path; a link to a file keeps its own name.
fn stored_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (
        absolute
            .parent()
            .and_then(|folder| folder.canonicalize().ok()),
        absolute.file_name(),
    ) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => absolute,
    }
}

fn key(source: &Source) -> (Vec<u8>, String) {
    (
        path_bytes(&stored_path(&source.path)).to_vec(),
        source.member.clone().unwrap_or_default(),
    )
}

pub(crate) fn source_from_key(path: &[u8], member: String) -> Source {
    Source::new(
        path_from_bytes(path),
        Some(member).filter(|member| !member.is_empty()),
    )
}

impl Catalog {
    /// What the file held when it was last read, if nothing on disk has changed since.
    pub(crate) fn unchanged(
        &self,
        source: &Source,
        stamp: &Stamp,
    ) -> Result<Option<Content>, Error> {
        type Stored = ([u8; 32], String, String, Vec<u8>, [u8; 32]);
        let stored: Option<Stored> = self.read(|connection| {
            connection
                .prepare_cached(
                    "SELECT shape, first_up, warnings, companions, stamp FROM files WHERE path = ? AND member = ?",
                )?
                .query_row(key(source), |row| row.try_into())
                .optional()
        })?;
        Ok(
            stored.and_then(|(shape, first_up, warnings, companions, old_stamp)| {
                let companions = companions
                    .split(|&byte| byte == 0)
                    .filter(|path| !path.is_empty());
                let warnings = serde_json::from_str(&warnings).ok()?;
                (stamp.finish(companions.map(path_from_bytes)) == old_stamp).then_some(Content {
                    shape,
                    first_up,
                    warnings,
                })
            }),
        )
    }

    pub(crate) fn remember(
        &self,
        source: &Source,
        stamp: &Stamp,
        content: &Content,
        companions: &[PathBuf],
    ) -> Result<(), Error> {
        let companions: Vec<PathBuf> = companions.iter().map(|path| stored_path(path)).collect();
        let listed: Vec<u8> = companions
            .iter()
            .flat_map(|path| [path_bytes(path), &[0]].concat())
            .collect();
        let stamp = stamp.finish(companions.into_iter());
        let warnings = serde_json::Value::from(content.warnings.clone()).to_string();
        let (path, member) = key(source);
        self.write(|transaction| {
            transaction
                .prepare_cached("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)")?
                .execute(params![
                    path,
                    member,
                    content.shape,
                    content.first_up,
                    warnings,
                    listed,
                    stamp
                ])
                .map(drop)
        })
    }

    pub(crate) fn forget<'a>(
        &self,
        sources: impl IntoIterator<Item = &'a Source>,
    ) -> Result<(), Error> {
        self.write(|transaction| {
            let mut delete =
                transaction.prepare_cached("DELETE FROM files WHERE path = ? AND member = ?")?;
            sources
                .into_iter()
                .try_for_each(|source| delete.execute(key(source)).map(drop))
        })
    }

    /// Drops the files under `roots` that are gone from the disk, and the members that are gone from
    /// the zips among `entries`; gives their number. Their shapes' views stay, for a moved file.
    pub fn forget_deleted(&self, roots: &[PathBuf], entries: &[Entry]) -> Result<usize, Error> {
        // A root that is missing itself may be a disk that is not mounted.
        let roots: Vec<PathBuf> = roots
            .iter()
            .filter_map(|root| root.canonicalize().ok())
            .collect();
        let mut walked: Vec<_> = entries.iter().map(|entry| key(&entry.source)).collect();
        walked.sort();
        let stored: Vec<(Vec<u8>, String)> = self.read(|connection| {
            connection
                .prepare("SELECT path, member FROM files")?
                .query_map([], |row| row.try_into())?
                .collect()
        })?;
        let is_gone = |stored: &(Vec<u8>, String)| {
            if walked
                .binary_search_by(|(path, _)| path.cmp(&stored.0))
                .is_ok()
            {
                return walked.binary_search(stored).is_err();
            }
            let path = path_from_bytes(&stored.0);
            roots.iter().any(|root| path.starts_with(root))
                && fs::metadata(path).is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        };
        let gone: Vec<Source> = stored
            .into_iter()
            .filter(is_gone)
            .map(|(path, member)| source_from_key(&path, member))
            .collect();
        if !gone.is_empty() {
            self.forget(&gone)?;
        }
        Ok(gone.len())
    }
}
