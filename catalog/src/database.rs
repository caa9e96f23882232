//! Opening and versioning the one SQLite file.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, Transaction, TransactionBehavior};

use tempfile::TempPath;

use crate::{
    Error, FORMAT_VERSION, Question, QuestionId, migrations, source::path_bytes, views::HeldViews,
};

/// "SCLP", by which a catalog is told from other SQLite files.
const APPLICATION_ID: i32 = 0x5343_4c50;
/// Where SQLite's header keeps it.
const APPLICATION_ID_OFFSET: usize = 68;
/// How long one writer waits for another; a merge of big catalogs holds the lock for minutes.
const LOCK_WAIT: Duration = Duration::from_secs(600);

/// View embeddings, results and thumbnails in one SQLite file.
///
/// Every write is a transaction under SQLite's rollback journal, which unlike its write-ahead log
/// needs no shared memory and leaves one file to copy.
pub struct Catalog {
    pub(crate) path: PathBuf,
    connection: Mutex<Connection>,
    /// Set for a private copy, which goes after its connection.
    copy: Option<TempPath>,
    /// A question never changes, and parsing a thousand labels takes a while.
    pub(crate) last_question: Mutex<Option<(QuestionId, Question)>>,
    /// The connection is never waited for under this lock.
    pub(crate) held_views: Mutex<HeldViews>,
}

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

    /// Whether the system lets this process only read the file.
    pub fn is_read_only(&self) -> Result<bool, Error> {
        self.read(|connection| connection.is_readonly(MAIN_DB))
    }

    /// Changes with every write, by this process or another, so that what was read can be kept till then.
    pub fn revision(&self) -> Result<(i64, u64), Error> {
        self.read(|connection| {
            let others = connection.pragma_query_value(None, "data_version", |row| row.get(0))?;
            Ok((others, connection.total_changes()))
        })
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

    /// The format that the file has now, which is at most [`FORMAT_VERSION`].
    pub fn format_version(&self) -> Result<i32, Error> {
        self.version_in(&self.connection.lock())
    }

    /// 0 for an empty file; an error for anything that this release must not touch.
    fn version_in(&self, connection: &Connection) -> Result<i32, Error> {
        match header(connection).map_err(|error| self.explain(error))? {
            (0, 0, 0) => Ok(0),
            (APPLICATION_ID, version @ 1..=FORMAT_VERSION, _) => Ok(version),
            (APPLICATION_ID, version, _) if version > FORMAT_VERSION => Err(Error::NewerFormat {
                path: self.path.clone(),
                version,
            }),
            _ => Err(Error::NotACatalog(self.path.clone())),
        }
    }

    /// For reading what older formats lack. Every write upgrades by itself.
    pub(crate) fn upgrade(&self) -> Result<(), Error> {
        match self.format_version()? {
            FORMAT_VERSION => Ok(()),
            _ => self.write(|_| Ok(())),
        }
    }

    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        query(&mut self.connection.lock()).map_err(|error| self.explain(error))
    }

    pub(crate) fn write<T>(
        &self,
        change: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let explain = |error| self.explain(error);
        let mut connection = self.connection.lock();
        // Taking the lock first is what lets two writers wait for each other.
        let transaction = connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map_err(explain)?;
        // Asked under the lock: another process may have upgraded the file, even past this release.
        let version = self.version_in(&transaction)?;
        if version < FORMAT_VERSION {
            transaction
                .pragma_update(None, "application_id", APPLICATION_ID)
                .and_then(|()| migrations::apply_after(version, &transaction))
                .map_err(explain)?;
        }
        let result = change(&transaction).map_err(explain)?;
        transaction.commit().map_err(explain)?;
        Ok(result)
    }

    fn explain(&self, error: rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::NotACatalog(self.path.clone()),
            Some(ErrorCode::ReadOnly) => self.failure(
                "it is read-only, so it can only be searched or merged from; work on a copy",
            ),
            _ => self.failure(error),
        }
    }

    pub(crate) fn failure(
        &self,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Error {
        failure(&self.path, cause)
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

fn failure(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::Database {
        path: path.to_owned(),
        cause: cause.into(),
    }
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
