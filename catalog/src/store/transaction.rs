//! Reading and writing a catalog, one transaction at a time.

use std::{
    thread,
    time::{Duration, Instant},
};

use rusqlite::{
    Connection, ErrorCode, Result as SqlResult, Transaction, TransactionBehavior, backup::Backup,
};

use super::{
    connection::{Catalog, LOCK_WAIT},
    migrations::FORMAT_VERSION,
};
use crate::Error;

/// Several view embeddings fit a page of this size.
const PAGE_BYTES: i32 = 16384;

impl Catalog {
    /// Runs `query` on one consistent state of the catalog. It never writes, so a catalog of an older
    /// format is read through an upgraded copy.
    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> SqlResult<T>,
    ) -> Result<T, Error> {
        self.read_any_format(|connection, version| {
            match version == FORMAT_VERSION && !self.writes_to_copy {
                true => self.explained(query(connection)),
                false => self.with_copy(connection, query),
            }
        })
    }

    /// For the tables and columns that every format has, which spares the copy.
    pub(crate) fn read_as_it_is<T>(
        &self,
        query: impl FnOnce(&Connection) -> SqlResult<T>,
    ) -> Result<T, Error> {
        self.read_any_format(|connection, _| self.explained(query(connection)))
    }

    pub(super) fn read_any_format<T>(
        &self,
        query: impl FnOnce(&Connection, i32) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.with_reader(|connection| {
            let snapshot = self.explained(connection.unchecked_transaction())?;
            query(&snapshot, self.version_in(&snapshot)?)
        })
    }

    /// Makes all of `change` or none of it, and upgrades an older format with it. It is on the disk
    /// when this returns.
    pub(crate) fn write<T>(
        &self,
        change: impl FnOnce(&Connection) -> SqlResult<T>,
    ) -> Result<T, Error> {
        if self.writes_to_copy {
            return self.read(change);
        }
        let _turn = self.writing.lock();
        self.with_connection(|connection| {
            self.start_log(connection)?;
            // Taking the lock first is what lets two writers wait for each other.
            let begun = Transaction::new_unchecked(connection, TransactionBehavior::Immediate);
            let transaction = self.explained(begun)?;
            self.upgrade_in(&transaction)?;
            let result = self.explained(change(&transaction))?;
            self.explained(transaction.commit())?;
            self.explained(empty_log(connection, Duration::ZERO))?;
            Ok(result)
        })
    }

    /// Gives the space of deleted rows back to the disk. Readers go on meanwhile.
    pub(super) fn shrink(&self) -> Result<(), Error> {
        let _turn = self.writing.lock();
        self.with_connection(|connection| {
            self.explained(connection.execute_batch("VACUUM"))?;
            self.explained(empty_log(connection, LOCK_WAIT))
        })
    }

    /// Switches the file to a write-ahead log for good, once it is known to be ours.
    fn start_log(&self, connection: &Connection) -> Result<(), Error> {
        if self.version_in(connection)? == 0 {
            self.explained(connection.pragma_update(None, "page_size", PAGE_BYTES))?;
        }
        // SQLite does not wait for another writer by itself here.
        let start = Instant::now();
        loop {
            match connection.pragma_update(None, "journal_mode", "WAL") {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && start.elapsed() < LOCK_WAIT =>
                {
                    thread::sleep(Duration::from_millis(10));
                }
                switched => return self.explained(switched),
            }
        }
    }

    /// The copy is a temporary database of SQLite's. Its file has no name, so no kill leaves it behind.
    fn with_copy<T>(
        &self,
        original: &Connection,
        work: impl FnOnce(&Connection) -> SqlResult<T>,
    ) -> Result<T, Error> {
        let stamp = self.stamp();
        let mut kept = self.copy.lock();
        let current = kept.take().filter(|(made_from, _)| *made_from == stamp);
        let copy = match current {
            Some((_, copy)) => copy,
            None => upgraded_copy(original).map_err(|error| match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => {
                    self.failure(format!(
                        "it is read through a copy in the temporary folder, which could not be \
                         written ({error}); make room there, or name another folder in TMPDIR"
                    ))
                }
                _ => self.failure(error),
            })?,
        };
        let (_, copy) = kept.insert((stamp, copy));
        let transaction = self.explained(copy.transaction())?;
        self.explained(work(&transaction).and_then(|result| transaction.commit().map(|()| result)))
    }
}

fn upgraded_copy(original: &Connection) -> SqlResult<Connection> {
    let mut copy = Connection::open("")?;
    Backup::new(original, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    let version = copy.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let transaction = copy.transaction()?;
    super::migrations::apply_after(version, &transaction)?;
    transaction.commit()?;
    Ok(copy)
}

/// Moves the log's pages into the catalog's own file, so that a copy of that file alone is whole,
/// and a log that a kill leaves behind is empty. Readers that still need the log are waited for up to
/// `patience`.
fn empty_log(connection: &Connection, patience: Duration) -> SqlResult<()> {
    connection.busy_timeout(patience)?;
    // The pages are safe in the log, and a later write moves those that this one could not.
    let _ = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    connection.busy_timeout(LOCK_WAIT)
}
