//! A repository of the Hugging Face hub, kept in the cache layout that its own tools use.

mod client;
mod download;
mod headers;
mod listing;
mod retry;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::cache::{create_parent, file_name};
use crate::digest::{Digests, is_checksum, is_hex};
use crate::layout::{self, Layout};
use crate::lock::Lock;
use crate::progress::Report;
use crate::snapshot::{RemoteFile, Snapshot};
use crate::{Error, Result, Store, Tuning, config, write_atomically};
use client::Client;

pub(crate) struct Repository<'a> {
    store: &'a Store,
    pub(crate) name: String,
    revision: String,
}

impl<'a> Repository<'a> {
    /// Reads `owner/name` or `owner/name@revision`.
    pub(crate) fn parse(store: &'a Store, text: &str) -> Result<Self> {
        let default_revision = Tuning::named(text).map_or("main", |tuning| &tuning.revision);
        let (name, revision) = text.split_once('@').unwrap_or((text, default_revision));
        let is_word = |word: &str| {
            let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            !word.is_empty()
                && !word.starts_with('.')
                && !word.contains("--")
                && word.chars().all(allowed)
        };
        let is_name = name
            .split_once('/')
            .is_some_and(|(owner, repo)| is_word(owner) && is_word(repo));
        if !is_name || !is_word(revision) {
            let reason = "there is no such folder, and it does not have the form owner/name";
            return Err(Error::NotFound {
                name: text.to_owned(),
                reason: reason.to_owned(),
            });
        }
        Ok(Self {
            store,
            name: name.to_owned(),
            revision: revision.to_owned(),
        })
    }

    fn folder_name(&self) -> String {
        format!("models--{}", self.name.replace('/', "--"))
    }

    pub(crate) fn dir(&self) -> PathBuf {
        self.store.hub_cache_dir.join(self.folder_name())
    }

    pub(crate) fn snapshot_dir(&self, commit: &str) -> PathBuf {
        self.dir().join("snapshots").join(commit)
    }

    fn pinned_snapshot(&self) -> Option<Snapshot> {
        let tuning = Tuning::named(&self.name)?;
        (tuning.revision == self.revision).then(|| tuning.snapshot())
    }

    /// What is known about the revision without asking the hub.
    pub(crate) fn cached_snapshot(&self) -> Option<Snapshot> {
        if let Some(snapshot) = self.pinned_snapshot() {
            return Some(snapshot);
        }
        let commit = if is_hex(&self.revision, 40) {
            self.revision.clone()
        } else {
            let reference =
                fs::read_to_string(self.dir().join("refs").join(&self.revision)).ok()?;
            Some(reference.trim().to_owned()).filter(|commit| is_hex(commit, 40))?
        };
        let dir = self.snapshot_dir(&commit);
        let files = layout::names_in(&dir).into_iter().map(|name| {
            let path = dir.join(&name);
            let blob = fs::read_link(&path)
                .map(|target| file_name(&target))
                .unwrap_or_default();
            let checksum = is_checksum(&blob).then(|| blob.clone());
            let size_bytes = fs::metadata(&path).map_or(0, |metadata| metadata.len());
            RemoteFile {
                name,
                size_bytes,
                checksum,
                blob,
            }
        });
        Some(Snapshot {
            files: files.collect(),
            commit,
        })
    }

    /// Makes sure that the model's files are in the cache and intact, and returns their commit.
    /// The hub is asked only if something is amiss, or to `update` a branch.
    pub(crate) fn fetch(&self, update: bool, progress: Report) -> Result<(String, Layout)> {
        if (!update || self.store.offline)
            && let Some(snapshot) = self.cached_snapshot()
            && let Ok(layout) = snapshot.layout(&self.name)
            && snapshot
                .needed(&layout)
                .iter()
                .all(|file| self.is_intact(&snapshot.commit, file))
        {
            return Ok((snapshot.commit, layout));
        }
        if self.store.offline {
            return Err(Error::Offline {
                what: format!("the model `{}`", self.name),
            });
        }
        let client = Client::new(self.store, progress);
        let snapshot = match self.pinned_snapshot() {
            Some(snapshot) => snapshot,
            None => client.snapshot(&self.name, &self.revision)?,
        };
        // A model of another kind is refused for what it is, before its weights are downloaded.
        if let Some(file) = snapshot.file(layout::CONFIG) {
            self.fetch_file(&client, &snapshot.commit, file, progress)?;
            config::family_in(&self.name, &self.snapshot_dir(&snapshot.commit))?;
        }
        let layout = snapshot.layout(&self.name)?;
        for file in snapshot.needed(&layout) {
            self.fetch_file(&client, &snapshot.commit, file, progress)?;
        }
        if self.revision != snapshot.commit {
            let reference = self.dir().join("refs").join(&self.revision);
            write_atomically(&reference, snapshot.commit.as_bytes())?;
        }
        Ok((snapshot.commit, layout))
    }

    fn digests(&self) -> Digests {
        Digests::remembering(&self.store.cache_dir)
    }

    fn is_intact(&self, commit: &str, file: &RemoteFile) -> bool {
        let path = self.snapshot_dir(commit).join(&file.name);
        file.checksum
            .as_ref()
            .is_none_or(|checksum| self.digests().matches(checksum, &path))
    }

    fn fetch_file(
        &self,
        client: &Client,
        commit: &str,
        file: &RemoteFile,
        progress: Report,
    ) -> Result<()> {
        if self.is_intact(commit, file) {
            return Ok(());
        }
        let locks = self
            .store
            .hub_cache_dir
            .join(".locks")
            .join(self.folder_name());
        let lock = Lock::take(
            &locks.join(format!("{}.lock", file.blob)),
            &file.name,
            progress,
        )?;
        if self.is_intact(commit, file) {
            return Ok(());
        }
        let blob = self.dir().join("blobs").join(&file.blob);
        let checksum = file.checksum.as_ref().unwrap_or(&file.blob);
        if !self.digests().matches(checksum, &blob) {
            let url = client.url(&format!("{}/resolve/{commit}/{}", self.name, file.name));
            download::download(client, &url, file, checksum, &blob, &lock, progress)?;
        }
        let path = self.snapshot_dir(commit).join(&file.name);
        link(&blob, &path, file).map_err(Error::writing(&path))
    }
}

fn link(blob: &Path, path: &Path, file: &RemoteFile) -> io::Result<()> {
    create_parent(path)?;
    // The link is relative, so that the cache can be copied to another machine.
    let up = "../".repeat(2 + file.name.matches('/').count());
    let target = PathBuf::from(format!("{up}blobs/{}", file.blob));
    let is_linked = || fs::read_link(path).is_ok_and(|existing| existing == target);
    if is_linked() {
        return Ok(());
    }
    let _ = fs::remove_file(path);
    // Where there are no locks, another process may have been quicker.
    #[cfg(unix)]
    if std::os::unix::fs::symlink(&target, path).is_ok() || is_linked() {
        return Ok(());
    }
    fs::rename(blob, path)
}
