//! Lists, pulls, verifies and removes models, so that an offline machine can be prepared.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::{entries, file_name};
use crate::digest::Digests;
use crate::hub::Repository;
use crate::model::source_of;
use crate::open::Source;
use crate::snapshot::{RemoteFile, Snapshot};
use crate::{Error, Model, Precision, Progress, Result, Store, config, graph, layout};

/// A model that takes space in the caches.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct CachedModel {
    /// The name on the hub, or the folder that its graphs were made from.
    pub name: String,
    /// The commit on the hub; none for a folder.
    pub revision: Option<String>,
    /// The size of its downloaded files.
    pub download_bytes: u64,
    /// The size of the graphs and text embeddings that were made from it.
    pub derived_bytes: u64,
    /// The graphs that are built, such as `image-int8`.
    pub graphs: Vec<String>,
}

/// What reading one file in full showed.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct FileCheck {
    /// The file.
    pub path: PathBuf,
    /// Its state.
    pub state: FileState,
}

/// The state of a model's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileState {
    /// It has the checksum on record.
    Intact,
    /// It is there, but no checksum is on record, as in a user's own folder.
    Unchecked,
    /// It is not there.
    Missing,
    /// It has another checksum. The next use of the model replaces it.
    Damaged,
}

impl FileState {
    /// `intact`, `unchecked`, `missing` or `damaged`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Intact => "intact",
            Self::Unchecked => "unchecked",
            Self::Missing => "missing",
            Self::Damaged => "damaged",
        }
    }

    /// Whether the file needs no repair.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Intact | Self::Unchecked)
    }
}

impl Store {
    /// The CLIP and SigLIP models in the hub's cache, and the folders that have graphs.
    pub fn list(&self) -> Vec<CachedModel> {
        let mut models = Vec::new();
        for repository_dir in entries(&self.hub_cache_dir) {
            let folder = file_name(&repository_dir);
            let Some(name) = folder
                .strip_prefix("models--")
                .map(|name| name.replace("--", "/"))
            else {
                continue;
            };
            for dir in entries(&repository_dir.join("snapshots")) {
                if config::family_in(&name, &dir).is_ok() {
                    models.push(self.describe(name.clone(), Some(file_name(&dir)), &dir));
                }
            }
        }

        let mut folders: Vec<_> = self
            .derived_dirs()
            .into_iter()
            .map(|(_, source)| PathBuf::from(source))
            .collect();
        folders.retain(|folder| folder.is_absolute());
        folders.sort();
        folders.dedup();
        models.extend(
            folders
                .iter()
                .map(|dir| self.describe(dir.display().to_string(), None, dir)),
        );
        models
    }

    /// Whether a model from the hub has all its files in the cache. They are not checked.
    pub fn has(&self, name: &str) -> bool {
        let found = Repository::parse(self, name).and_then(|repository| cached(&repository));
        found.is_ok_and(|(_, dir)| layout::Layout::choose(name, &layout::names_in(&dir)).is_ok())
    }

    fn describe(&self, name: String, revision: Option<String>, dir: &Path) -> CachedModel {
        let derived = self.derived_from(&source_of(
            revision.as_deref().map(|commit| (name.as_str(), commit)),
            dir,
        ));
        let manifests = derived.iter().flat_map(|dir| graph::manifests_in(dir));
        let mut graphs: Vec<_> = manifests
            .map(|manifest| graph::name_of(&manifest))
            .collect();
        graphs.dedup();
        CachedModel {
            name,
            download_bytes: if revision.is_some() { size_of(dir) } else { 0 },
            revision,
            derived_bytes: derived.iter().map(|dir| size_of(dir)).sum(),
            graphs,
        }
    }

    /// Downloads the newest files of a model's revision and builds all of its graphs. ONNX Runtime
    /// is fetched by [`find_runtime`](crate::find_runtime).
    pub fn pull(&self, name_or_dir: &str, progress: &dyn Fn(Progress)) -> Result<Model> {
        let model = self.open_or_update(name_or_dir, true, progress)?;
        for precision in Precision::ALL {
            model.image_graph(precision, progress)?;
        }
        model.text_graph(progress)?;
        Ok(model)
    }

    /// Reads every file of a model and of its graphs in full, and compares it with its checksum.
    /// Nothing is downloaded.
    pub fn verify(&self, name_or_dir: &str) -> Result<Vec<FileCheck>> {
        let (source, dir, files): (_, _, Vec<_>) = match self.source(name_or_dir)? {
            Source::Folder(dir) => {
                let model = self.open(name_or_dir, &|_| {})?;
                (
                    model.source(),
                    dir,
                    model
                        .layout()
                        .files()
                        .iter()
                        .map(|name| (name.to_string(), None))
                        .collect(),
                )
            }
            Source::Hub(repository) => {
                let (snapshot, dir) = cached(&repository)?;
                let layout = snapshot.layout(&repository.name)?;
                let needed = snapshot.needed(&layout).into_iter();
                (
                    source_of(Some((&repository.name, &snapshot.commit)), &dir),
                    dir,
                    needed
                        .map(|file| (file.name.clone(), file.checksum.clone()))
                        .collect(),
                )
            }
        };
        let own = files
            .iter()
            .map(|(name, checksum)| self.check(dir.join(name), checksum.as_deref()));
        let mut checks: Vec<_> = own.collect();
        for manifest in self
            .derived_from(&source)
            .iter()
            .flat_map(|dir| graph::manifests_in(dir))
        {
            match graph::read_manifest(&manifest) {
                Some(files) => checks.extend(
                    files
                        .into_iter()
                        .map(|(path, sum)| self.check(path, Some(&sum))),
                ),
                None => checks.push(FileCheck {
                    path: manifest,
                    state: FileState::Damaged,
                }),
            }
        }
        Ok(checks)
    }

    fn check(&self, path: PathBuf, checksum: Option<&str>) -> FileCheck {
        let state = match checksum {
            _ if !path.is_file() => FileState::Missing,
            None => FileState::Unchecked,
            Some(checksum) if Digests::fresh().matches(checksum, &path) => FileState::Intact,
            Some(_) => {
                // A failing disk changes no time stamp, so the remembered checksum has to go.
                Digests::remembering(&self.cache_dir).forget(&path);
                FileState::Damaged
            }
        };
        FileCheck { path, state }
    }

    /// Deletes a model's graphs and text embeddings, and those downloads of its revision that this
    /// crate uses. A user's folder is never touched. Returns the number of bytes freed.
    pub fn remove(&self, name_or_dir: &str) -> Result<u64> {
        let folder = source_of(None, Path::new(name_or_dir));
        // A folder that has been deleted may still have graphs.
        if Path::new(&folder).is_dir()
            || Path::new(&folder).is_absolute() && !self.derived_from(&folder).is_empty()
        {
            return self.remove_derived(&folder);
        }
        let repository = Repository::parse(self, name_or_dir)?;
        let (snapshot, dir) = cached(&repository)?;
        // The hub's cache is shared, and models of other kinds belong to other programs.
        if let Err(error @ Error::Unsupported { .. }) = config::family_in(&repository.name, &dir) {
            return Err(error);
        }
        let size_before = size_of(&repository.dir().join("blobs"));
        let mut freed_bytes =
            self.remove_derived(&source_of(Some((&repository.name, &snapshot.commit)), &dir))?;
        let files: Vec<&RemoteFile> = match snapshot.layout(&repository.name) {
            Ok(layout) => snapshot.needed(&layout),
            // An interrupted download.
            Err(_) => snapshot
                .files
                .iter()
                .filter(|file| layout::is_setting(&file.name))
                .collect(),
        };
        for file in &files {
            let path = dir.join(&file.name);
            freed_bytes += if path.is_symlink() { 0 } else { size_of(&path) };
            remove_file(&path)?;
        }
        // Another revision may link to the same blob.
        let in_use: Vec<_> = files_under(&repository.dir().join("snapshots"))
            .iter()
            .map(|path| real_path(path))
            .collect();
        for file in files.iter().filter(|file| file.checksum.is_some()) {
            let blob = repository.dir().join("blobs").join(&file.blob);
            if !in_use.contains(&real_path(&blob)) {
                remove_file(&blob)?;
                remove_file(&blob.with_extension("incomplete"))?;
            }
        }
        freed_bytes += size_before.saturating_sub(size_of(&repository.dir().join("blobs")));
        if files_under(&dir).is_empty() {
            remove_refs(&repository, &snapshot.commit)?;
            let emptied = if in_use.is_empty() {
                repository.dir()
            } else {
                dir
            };
            fs::remove_dir_all(&emptied).map_err(Error::writing(&emptied))?;
        }
        Ok(freed_bytes)
    }

    fn remove_derived(&self, source: &str) -> Result<u64> {
        let mut freed_bytes = 0;
        for dir in self.derived_from(source) {
            freed_bytes += size_of(&dir);
            fs::remove_dir_all(&dir).map_err(Error::writing(&dir))?;
        }
        Ok(freed_bytes)
    }

    /// Each folder of derived files with the source of each model that it has served.
    fn derived_dirs(&self) -> Vec<(PathBuf, String)> {
        let dirs = entries(&self.cache_dir.join("models")).into_iter();
        dirs.flat_map(|dir| {
            let notes = entries(&dir.join(graph::SOURCES)).into_iter();
            notes.filter_map(move |note| Some((dir.clone(), fs::read_to_string(note).ok()?)))
        })
        .collect()
    }

    fn derived_from(&self, source: &str) -> Vec<PathBuf> {
        let dirs = self.derived_dirs().into_iter();
        dirs.filter(|(_, served)| *served == source)
            .map(|(dir, _)| dir)
            .collect()
    }
}

fn cached(repository: &Repository) -> Result<(Snapshot, PathBuf)> {
    let found = repository.cached_snapshot().map(|snapshot| {
        let dir = repository.snapshot_dir(&snapshot.commit);
        (snapshot, dir)
    });
    found
        .filter(|(_, dir)| dir.is_dir())
        .ok_or_else(|| Error::NotCached {
            name: repository.name.clone(),
        })
}

/// Hugging Face's tools take a repository for corrupt if a branch or tag names a missing snapshot.
fn remove_refs(repository: &Repository, commit: &str) -> Result<()> {
    files_under(&repository.dir().join("refs"))
        .iter()
        .filter(|path| fs::read_to_string(path).is_ok_and(|named| named.trim() == commit))
        .try_for_each(|path| remove_file(path))
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() && !path.is_symlink() {
        entries(path)
            .iter()
            .flat_map(|entry| files_under(entry))
            .collect()
    } else {
        path.is_file()
            .then(|| path.to_owned())
            .into_iter()
            .collect()
    }
}

fn size_of(path: &Path) -> u64 {
    files_under(path)
        .iter()
        .filter_map(|file| fs::metadata(file).ok())
        .map(|file| file.len())
        .sum()
}

fn remove_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::writing(path)(error))
        }
        _ => Ok(()),
    }
}
