//! From a model's name or folder to its files, which are downloaded if they are missing.

use std::path::{Path, PathBuf};

use crate::hub::Repository;
use crate::layout::{self, Layout};
use crate::progress::Report;
use crate::{Error, Model, Progress, Result, Store, config};

pub(crate) enum Source<'a> {
    Folder(PathBuf),
    Hub(Repository<'a>),
}

impl Model {
    /// Opens a folder, or downloads a model from the hub unless it is cached. See [`Store::open`].
    pub fn open(name_or_dir: &str, progress: &dyn Fn(Progress)) -> Result<Self> {
        Store::from_env().open(name_or_dir, progress)
    }
}

impl Store {
    /// Opens a folder, or a model on the hub given as `owner/name` or `owner/name@revision`. A
    /// model that is in the cache and intact needs no network.
    pub fn open(&self, name_or_dir: &str, progress: &dyn Fn(Progress)) -> Result<Model> {
        self.open_or_update(name_or_dir, false, progress)
    }

    pub(crate) fn open_or_update(
        &self,
        name_or_dir: &str,
        update: bool,
        progress: Report,
    ) -> Result<Model> {
        match self.source(name_or_dir)? {
            Source::Folder(dir) => {
                let names = layout::names_in(&dir);
                if names.iter().any(|name| name == layout::CONFIG) {
                    config::family_in(name_or_dir, &dir)?;
                }
                let layout = Layout::choose(name_or_dir, &names)?;
                Model::read(&self.cache_dir, name_or_dir, None, dir, layout)
            }
            Source::Hub(repository) => {
                let (commit, layout) = repository.fetch(update, progress)?;
                let dir = repository.snapshot_dir(&commit);
                Model::read(&self.cache_dir, &repository.name, Some(commit), dir, layout)
            }
        }
    }

    pub(crate) fn source(&self, name_or_dir: &str) -> Result<Source<'_>> {
        let path = Path::new(name_or_dir);
        if path.is_dir() {
            return Ok(Source::Folder(
                std::path::absolute(path).map_err(Error::reading(path))?,
            ));
        }
        if path.is_file() {
            let reason = "that is one file, and a model is the folder that holds it".to_owned();
            return Err(Error::NotFound {
                name: name_or_dir.to_owned(),
                reason,
            });
        }
        Repository::parse(self, name_or_dir).map(Source::Hub)
    }
}
