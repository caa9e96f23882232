//! Telling a catalog and its format from other files, and upgrading it.

use std::{fs::File, io::Read, path::Path};

use rusqlite::Connection;

use super::{
    connection::Catalog,
    migrations::{self, FORMAT_VERSION},
};
use crate::Error;

/// "SCLP", by which a catalog is told from other SQLite files.
const APPLICATION_ID: i32 = 0x5343_4c50;
/// Where SQLite's header keeps it.
const APPLICATION_ID_OFFSET: usize = 68;

impl Catalog {
    /// The format that the file has now, which is at most [`FORMAT_VERSION`].
    pub fn format_version(&self) -> Result<i32, Error> {
        self.with_reader(|connection| self.version_in(connection))
    }

    /// 0 for an empty file; an error for anything that this release must not touch.
    pub(super) fn version_in(&self, connection: &Connection) -> Result<i32, Error> {
        match self.explained(header(connection))? {
            (0, 0, 0) => Ok(0),
            (APPLICATION_ID, version @ 1..=FORMAT_VERSION, _) => Ok(version),
            (APPLICATION_ID, version, _) if version > FORMAT_VERSION => Err(Error::NewerFormat {
                path: self.path.clone(),
                version,
                supported: FORMAT_VERSION,
            }),
            _ => Err(Error::NotACatalog(self.path.clone())),
        }
    }

    pub(super) fn upgrade_in(&self, transaction: &Connection) -> Result<(), Error> {
        // RunQuestion under the lock: another process may have upgraded the file, even past this release.
        let version = self.version_in(transaction)?;
        if version < FORMAT_VERSION {
            self.explained(transaction.pragma_update(None, "application_id", APPLICATION_ID))?;
            self.explained(migrations::apply_after(version, transaction))?;
        }
        Ok(())
    }
}

/// Whether a plain file is a catalog of any format. Closing a file drops this process's locks on
/// it, so this is for catalogs that are not open here.
pub(crate) fn is_catalog(path: &Path) -> bool {
    let mut header = [0; APPLICATION_ID_OFFSET + 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    read.is_ok()
        && header.starts_with(b"SQLite format 3\0")
        && header.ends_with(&APPLICATION_ID.to_be_bytes())
}

/// The application id, the format version and the number of tables and indices.
fn header(connection: &Connection) -> rusqlite::Result<(i32, i32, i32)> {
    connection
        .prepare_cached(
            "SELECT application_id, user_version, (SELECT count(*) FROM main.sqlite_schema)
             FROM pragma_application_id, pragma_user_version",
        )?
        .query_row([], |row| row.try_into())
}
