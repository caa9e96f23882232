//! Telling from sizes and times whether a file or its companions have changed.

use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use sha2::{Digest, Sha256};

/// The state of a file on disk; `None` if the system will not say, as behind a locked folder.
///
/// It leaves out the ctime, since that changes when a disk is copied.
#[derive(Clone)]
pub(crate) struct Stamp(Option<Sha256>);

impl Stamp {
    /// Taken before the file is read, so that a change during the read shows next time.
    pub fn of_file(path: &Path) -> Self {
        Self(Some(Sha256::new())).with(path)
    }

    fn with(self, path: &Path) -> Self {
        let state = match fs::metadata(path) {
            Ok(metadata) => metadata.modified().ok().map(|time| {
                let nanos = match time.duration_since(UNIX_EPOCH) {
                    Ok(after) => after.as_nanos() as i128,
                    Err(before) => -(before.duration().as_nanos() as i128),
                };
                [&metadata.len().to_le_bytes()[..], &nanos.to_le_bytes()].concat()
            }),
            Err(error) => says_absent(&error).then(|| b"absent".to_vec()),
        };
        let both = self.0.zip(state);
        Self(both.map(|(hash, state)| hash.chain_update(state)))
    }

    /// The hash of this state and the companions'. It is empty where one of them is not known.
    pub fn finish(&self, companions: &[PathBuf]) -> Vec<u8> {
        let all = companions
            .iter()
            .fold(self.clone(), |stamp, path| stamp.with(path));
        all.0.map_or(Vec::new(), |hash| hash.finalize().to_vec())
    }

    /// Whether anything differs from when `stored` was finished; `None` where it cannot be told.
    pub fn differs(&self, stored: &[u8], companions: &[PathBuf]) -> Option<bool> {
        let now = self.finish(companions);
        (!now.is_empty() && !stored.is_empty()).then(|| now != stored)
    }
}

/// Whether the system says that there is no such file, and not merely that it cannot tell.
pub(crate) fn is_absent(path: &Path) -> bool {
    fs::metadata(path).is_err_and(|error| says_absent(&error))
}

fn says_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
