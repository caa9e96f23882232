//! The ways to open a catalog.

use std::path::Path;

use rusqlite::OpenFlags;

use super::{connection::Catalog, migrations::FORMAT_VERSION};
use crate::Error;

impl Catalog {
    /// Opens a catalog to write to. It is made if there is none, and upgraded if it is older.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let catalog = Self::at(path.as_ref())?;
        drop(catalog.connect(OpenFlags::SQLITE_OPEN_CREATE)?);
        if catalog.format_version()? < FORMAT_VERSION && !catalog.is_read_only()? {
            catalog.write(|_| Ok(()))?;
        }
        Ok(catalog)
    }

    /// Opens a catalog that exists. An older one is upgraded only by the first change, so one that is
    /// only read may lie on a read-only disk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let catalog = Self::at(path.as_ref())?;
        match catalog.format_version()? {
            0 => Err(Error::NotACatalog(catalog.path)),
            _ => Ok(catalog),
        }
    }

    /// Like [`Catalog::open`], but where the file cannot be written to, changes go to a copy in the
    /// system's temporary folder, and end with it.
    pub fn open_or_copy(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut catalog = Self::open(path)?;
        catalog.writes_to_copy = catalog.is_read_only()?;
        Ok(catalog)
    }
}
