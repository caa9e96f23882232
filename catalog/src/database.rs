//! Opening, versioning and merging the one SQLite file.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::Error;

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: i32 = 1;
/// "SCLP", by which a catalog is told from other SQLite files.
const APPLICATION_ID: i32 = 0x5343_4c50;
/// How long one writer waits for another; a merge of big catalogs holds the lock for minutes.
const LOCK_WAIT: Duration = Duration::from_secs(600);
const TABLES: [&str; 5] = ["views", "shapes", "thumbnails", "results", "files"];

/// View embeddings, results and thumbnails in one SQLite file.
///
/// Every write is a transaction under SQLite's rollback journal, which unlike its write-ahead log
/// needs no shared memory and leaves one file to copy.
pub struct Catalog {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Catalog {
    /// Opens a catalog, and makes it if there is none.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let catalog = Self::connect(path.as_ref(), OpenFlags::SQLITE_OPEN_CREATE)?;
        if !catalog.has_schema()? {
            catalog.read(|connection| connection.pragma_update(None, "page_size", 16384))?;
            catalog.write(|transaction| {
                // Another process may have been quicker.
                if header(transaction)? == (0, 0, 0) {
                    transaction.execute_batch(include_str!("schema.sql"))?;
                    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
                }
                Ok(())
            })?;
        }
        Ok(catalog)
    }

    /// Opens a catalog that exists.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !path.exists() {
            return Err(Error::Missing(path.to_owned()));
        }
        let catalog = Self::connect(path, OpenFlags::empty())?;
        match catalog.has_schema()? {
            true => Ok(catalog),
            false => Err(Error::NotACatalog(path.to_owned())),
        }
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
        })
    }

    /// False for an empty file; an error for anything that this release must not touch.
    fn has_schema(&self) -> Result<bool, Error> {
        match self.read(|connection| header(connection))? {
            (0, 0, 0) => Ok(false),
            (APPLICATION_ID, FORMAT_VERSION, _) => Ok(true),
            (APPLICATION_ID, version, _) if version > FORMAT_VERSION => Err(Error::NewerFormat {
                path: self.path.clone(),
                version,
            }),
            _ => Err(Error::NotACatalog(self.path.clone())),
        }
    }

    /// Adds everything of `other`, all or nothing. Where both know a file, `other` wins.
    pub fn merge(&self, other: &Self) -> Result<(), Error> {
        if self.path.canonicalize().ok() == other.path.canonicalize().ok() {
            return Ok(());
        }
        let source =
            std::path::absolute(&other.path).map_err(|error| failure(&other.path, error))?;
        let source = crate::source::path_bytes(&source);
        self.read(|connection| connection.execute("ATTACH CAST(? AS TEXT) AS other", [source]))?;
        let merged = self.write(|transaction| {
            TABLES.iter().try_for_each(|table| {
                transaction.execute_batch(&format!(
                    "INSERT OR REPLACE INTO main.{table} SELECT * FROM other.{table}"
                ))
            })
        });
        merged.and(self.read(|connection| connection.execute_batch("DETACH other")))
    }

    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let mut connection = self
            .connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        query(&mut connection).map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::NotACatalog(self.path.clone()),
            _ => self.failure(error),
        })
    }

    pub(crate) fn write(
        &self,
        change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<()>,
    ) -> Result<(), Error> {
        self.read(|connection| {
            // Taking the lock first is what lets two writers wait for each other.
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            change(&transaction)?;
            transaction.commit()
        })
    }

    pub(crate) fn failure(
        &self,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Error {
        failure(&self.path, cause)
    }
}

fn failure(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::Database {
        path: path.to_owned(),
        cause: cause.into(),
    }
}

/// The application id, the format version and the number of tables and indices.
fn header(connection: &Connection) -> rusqlite::Result<(i32, i32, i32)> {
    connection.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )
}
