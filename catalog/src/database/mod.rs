//! The one SQLite file, and the transactions on it.

mod format;
mod open;

use std::{
    panic::{RefUnwindSafe, UnwindSafe},
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, MAIN_DB, Transaction, TransactionBehavior};
use tempfile::TempPath;

use crate::{Error, Question, QuestionId, views::HeldViews};
pub(crate) use format::is_catalog;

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

// A panic rolls its transaction back, which the compiler cannot tell from these locks.
impl UnwindSafe for Catalog {}
impl RefUnwindSafe for Catalog {}

impl Catalog {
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
        self.upgrade_in(&transaction)?;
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

fn failure(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::Database {
        path: path.to_owned(),
        cause: cause.into(),
    }
}
