//! The ways to open a catalog.

use std::{path::Path, time::Duration};

use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use super::{Catalog, failure};
use crate::{Error, FORMAT_VERSION, source::path_bytes};

/// How long one writer waits for another; a merge of big catalogs holds the lock for minutes.
const LOCK_WAIT: Duration = Duration::from_secs(600);

impl Catalog {
    /// Opens a catalog to write to. It is made if there is none, and upgraded if it is older.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let catalog = Self::connect(path.as_ref(), OpenFlags::SQLITE_OPEN_CREATE)?;
        if catalog.format_version()? == 0 {
            catalog.read(|connection| connection.pragma_update(None, "page_size", 16384))?;
        }
        if !catalog.is_read_only()? {
            catalog.upgrade()?;
        }
        Ok(catalog)
    }

    /// Opens a catalog that exists. An older one stays as it is for as long as it is only searched
    /// or merged from, so it may lie on a read-only disk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !path.exists() {
            return Err(Error::Missing(path.to_owned()));
        }
        let catalog = Self::connect(path, OpenFlags::empty())?;
        match catalog.format_version()? {
            0 => Err(Error::NotACatalog(path.to_owned())),
            _ => Ok(catalog),
        }
    }

    /// Opens a catalog for reading all that it holds, and leaves it as it is. An older one is read
    /// through an upgraded copy in the system's temporary folder.
    pub fn open_to_read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let catalog = Self::open(path)?;
        match catalog.format_version()? {
            FORMAT_VERSION => Ok(catalog),
            _ => catalog.upgraded_copy(&std::env::temp_dir()),
        }
    }

    /// Like [`Catalog::open`], but where the file cannot be written to, changes go to a copy in the
    /// system's temporary folder, and end with it.
    pub fn open_or_copy(path: impl AsRef<Path>) -> Result<Self, Error> {
        let catalog = Self::open(path)?;
        match catalog.is_read_only()? {
            true => catalog.upgraded_copy(&std::env::temp_dir()),
            false => Ok(catalog),
        }
    }

    /// The copy is deleted when it is dropped.
    pub(crate) fn upgraded_copy(&self, folder: &Path) -> Result<Self, Error> {
        let copy = tempfile::Builder::new()
            .prefix(".shapeclip-copy-")
            .tempfile_in(folder)
            .map_err(|error| failure(folder, error))?
            .into_temp_path();
        let name = [path_bytes(&copy)];
        self.read(|connection| connection.execute("VACUUM INTO CAST(? AS TEXT)", name))?;
        let mut catalog = Self::open_or_create(&copy)?;
        catalog.copy = Some(copy);
        Ok(catalog)
    }

    fn connect(path: &Path, extra: OpenFlags) -> Result<Self, Error> {
        // An absolute path is never read as `:memory:` or as a `file:` URI.
        let absolute = std::path::absolute(path).map_err(|error| failure(path, error))?;
        let connection =
            Connection::open_with_flags(absolute, OpenFlags::SQLITE_OPEN_READ_WRITE | extra)
                .and_then(|connection| connection.busy_timeout(LOCK_WAIT).map(|()| connection))
                .map_err(|error| failure(path, error))?;
        Ok(Self {
            path: path.to_owned(),
            connection: Mutex::new(connection),
            copy: None,
            last_question: Mutex::default(),
            held_views: Mutex::default(),
        })
    }
}
