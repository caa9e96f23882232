//! A catalog, and the connections to its file.
//!
//! A connection lasts only while work is under way. So an idle server holds nothing of the file: no
//! log lies beside it, it can be copied or replaced, and the next request opens whatever is there.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Write,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use file_id::{FileId, get_file_id};
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};

use crate::{Error, source::path_bytes, walk::stamp::Stamp};

/// How long one writer waits for another; a merge of big catalogs holds the lock for minutes.
pub(super) const LOCK_WAIT: Duration = Duration::from_secs(600);

/// One shape's embeddings, by pipeline and view.
pub(super) type Views = BTreeMap<(String, String), Vec<f32>>;

/// Idle connections, each with the file that the catalog's path named when it was made.
type Pool = Mutex<Vec<(FileId, Connection)>>;

/// View embeddings, answers, thumbnails and the user's labels in one SQLite file.
///
/// It uses SQLite's write-ahead log, so that no read waits for a writer.
pub struct Catalog {
    /// As it was given, for messages.
    pub(super) path: PathBuf,
    /// SQLite never takes an absolute path for `:memory:` or for a `file:` URI.
    pub(super) absolute: PathBuf,
    pool: Mutex<Weak<Pool>>,
    /// This process's writers queue here, since SQLite's own lock is polled and so is not fair.
    pub(super) writing: Mutex<()>,
    /// A private copy in the current format, with the stamp of the file that it was made from.
    pub(super) copy: Mutex<Option<(Vec<u8>, Connection)>>,
    /// Whether changes go to that copy, since the file cannot be written to.
    pub(super) writes_to_copy: bool,
    /// The views that wait for their shape's answer. No connection is waited for under this lock.
    pub(super) held_views: Mutex<HashMap<[u8; 32], Views>>,
}

/// While this lives, its catalog reuses connections. That saves about a millisecond a call.
pub struct KeptOpen(Arc<Pool>);

impl Catalog {
    pub(super) fn at(path: &Path) -> Result<Self, Error> {
        Ok(Self {
            path: path.to_owned(),
            absolute: std::path::absolute(path).map_err(|cause| Error::database(path, cause))?,
            pool: Mutex::default(),
            writing: Mutex::default(),
            copy: Mutex::default(),
            writes_to_copy: false,
            held_views: Mutex::default(),
        })
    }

    /// For a stretch of many calls, such as a run.
    pub fn keep_open(&self) -> KeptOpen {
        let mut shared = self.pool.lock();
        let pool = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&pool);
        KeptOpen(pool)
    }

    /// Whether the system lets this process only read the file.
    pub fn is_read_only(&self) -> Result<bool, Error> {
        self.with_connection(|connection| self.explained(connection.is_readonly(MAIN_DB)))
    }

    pub(super) fn file_id(&self) -> Result<FileId, Error> {
        get_file_id(&self.absolute).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Missing(self.path.clone()),
            _ => self.failure(error),
        })
    }

    /// Lends `work` a connection of its own to the file that the path names now.
    pub(super) fn with_connection<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (KeptOpen(pool), file) = (self.keep_open(), self.file_id()?);
        let idle = {
            let mut idle = pool.lock();
            idle.retain(|(opened, _)| *opened == file);
            idle.pop()
        };
        let connection = match idle {
            Some((_, connection)) => connection,
            None => self.connect(OpenFlags::empty())?,
        };
        let result = work(&connection);
        pool.lock().push((file, connection));
        result
    }

    /// Like [`Self::with_connection`], and it also works on a disk that is read-only or full.
    ///
    /// A reader of a write-ahead log needs an index file beside the catalog. Where it cannot make one,
    /// or could not remove it again, it reads the catalog as a file that nobody changes. That is right
    /// as long as no log holds newer pages, and no writer comes meanwhile.
    pub(super) fn with_reader<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
        self.with_connection(|connection| {
            let can_read = || {
                let probe = connection.execute_batch("PRAGMA schema_version");
                let code = probe.err().and_then(|error| error.sqlite_error_code());
                !matches!(
                    code,
                    Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure)
                )
            };
            let is_writable = connection.is_readonly(MAIN_DB) == Ok(false);
            if ((is_writable || self.log_bytes().is_some()) && can_read())
                || self.log_bytes() > Some(0)
            {
                return work(connection);
            }
            let before = self.stamp();
            let result = work(&self.connect_as_immutable()?);
            match self.stamp() == before {
                true => result,
                false => Err(self.failure("it changed while it was read; try again")),
            }
        })
    }

    /// It changes whenever the file does.
    pub(super) fn stamp(&self) -> Vec<u8> {
        Stamp::of_file(&self.absolute).finish(&[])
    }

    /// The size of the log beside the file, if there is one. Older formats have a rollback journal.
    fn log_bytes(&self) -> Option<u64> {
        let real = self.absolute.canonicalize().ok()?;
        ["-wal", "-journal"].iter().find_map(|ending| {
            let mut name = real.clone().into_os_string();
            name.push(ending);
            Some(std::fs::metadata(name).ok()?.len())
        })
    }

    pub(super) fn connect(&self, more: OpenFlags) -> Result<Connection, Error> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | more;
        let connection = self.explained(Connection::open_with_flags(&self.absolute, flags))?;
        self.explained(connection.busy_timeout(LOCK_WAIT))?;
        connection.set_prepared_statement_cache_capacity(32);
        Ok(connection)
    }

    fn connect_as_immutable(&self) -> Result<Connection, Error> {
        let mut uri = "file:".to_owned();
        for byte in path_bytes(&self.absolute) {
            let _ = write!(uri, "%{byte:02x}");
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        self.explained(Connection::open_with_flags(uri + "?immutable=1", flags))
    }

    /// Turns SQLite's error into one that names this catalog.
    pub(super) fn explained<T>(&self, result: rusqlite::Result<T>) -> Result<T, Error> {
        result.map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Error::NotACatalog(self.path.clone()),
            Some(ErrorCode::ReadOnly) => self.failure(
                "it is read-only, so it can only be searched or merged from; work on a copy",
            ),
            // SQLite calls it an I/O error when there is no room for the log's index.
            _ if error.sqlite_extended_error_code()
                == Some(rusqlite::ffi::SQLITE_IOERR_SHMSIZE) =>
            {
                self.failure("the disk is full")
            }
            _ => self.failure(error),
        })
    }

    pub(super) fn failure(
        &self,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Error {
        Error::database(&self.path, cause)
    }
}
