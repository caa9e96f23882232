//! Keeps the last zip open, so that reading each of its members does not list them all again.

use std::fmt;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::Archive;
use crate::error::Result;

/// One open zip and the key that it was opened under. Clones share it.
pub(crate) struct Recent<Key>(Arc<Mutex<Option<(Key, Archive<'static>)>>>);

impl<Key: PartialEq> Recent<Key> {
    /// The zip of this key. Threads that want it too wait while `open` runs, so it runs once.
    pub fn get_or_open(
        &self,
        key: Key,
        open: impl FnOnce() -> Result<Archive<'static>>,
    ) -> Result<Archive<'static>> {
        let mut kept = self.0.lock();
        let archive = match kept.take().filter(|kept| kept.0 == key) {
            Some((_, archive)) => archive,
            None => open()?,
        };
        *kept = Some((key, archive.clone()));
        Ok(archive)
    }
}

impl<Key> Default for Recent<Key> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<Key> fmt::Debug for Recent<Key> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Recent")
    }
}

impl<Key> Clone for Recent<Key> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Tells a file from any other, and from itself before a change.
#[derive(PartialEq)]
pub(crate) struct FileState {
    path: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
    /// A copy can be given the size and time of the file that it replaces, but not these.
    #[cfg(unix)]
    inode: (u64, u64, i64, i64),
}

impl FileState {
    pub fn of(path: &Path, file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            path: path.to_owned(),
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.dev(), file.ino(), file.ctime(), file.ctime_nsec()),
        }
    }
}
