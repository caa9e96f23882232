//! The libraries of the Python environment in which shapeclip runs, if it runs in one.

use std::path::PathBuf;
use std::sync::OnceLock;

static INSTALLED: OnceLock<Installed> = OnceLock::new();

/// What need not be fetched, and so needs no pip. A variable that names another library still wins.
#[derive(Debug, Default)]
pub struct Installed {
    /// ONNX Runtime's library.
    pub runtime: Option<PathBuf>,
    /// The interpreter.
    pub python: Option<PathBuf>,
    /// The folder that holds the package `cascadio` for that interpreter.
    pub step_kernel: Option<PathBuf>,
}

impl Installed {
    /// Has this process use them. Only the first call counts.
    pub fn announce(self) {
        INSTALLED.get_or_init(|| self);
    }

    pub(super) fn path(which: impl Fn(&Self) -> &Option<PathBuf>) -> Option<PathBuf> {
        which(INSTALLED.get()?).clone()
    }
}
