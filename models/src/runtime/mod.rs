//! Finds ONNX Runtime's libraries, or takes them from Microsoft's own wheels, and the CAD kernel likewise.

mod cad;
mod installed;
mod pinned;
mod wheel;

use std::path::PathBuf;

pub use self::cad::StepKernelPaths;
pub use self::installed::Installed;
use self::pinned::{RUNTIME, WEBGPU_PLUGIN};
use self::wheel::Package;
use crate::cache::path_variable;
use crate::{Error, Progress, Result, Store, cache_dir};

/// The path of ONNX Runtime's library: `ORT_DYLIB_PATH` if that is set, else the Python package's
/// own, else the one in the cache, which is fetched with `pip download` if it is missing or damaged.
pub fn find_runtime(progress: &dyn Fn(Progress)) -> Result<PathBuf> {
    const VARIABLE: &str = "ORT_DYLIB_PATH";
    match Installed::path(|installed| &installed.runtime) {
        Some(library) if path_variable(VARIABLE).is_none() => Ok(library),
        _ => find(&RUNTIME, VARIABLE, progress),
    }
}

/// Like [`find_runtime`], for its WebGPU plug-in and `SHAPECLIP_WEBGPU_PLUGIN`.
pub fn find_webgpu_plugin(progress: &dyn Fn(Progress)) -> Result<PathBuf> {
    find(&WEBGPU_PLUGIN, "SHAPECLIP_WEBGPU_PLUGIN", progress)
}

fn find(package: &Package, variable: &str, progress: &dyn Fn(Progress)) -> Result<PathBuf> {
    match path_variable(variable) {
        Some(path) if path.is_file() => std::path::absolute(&path).map_err(Error::reading(&path)),
        // A bare name is for the system's loader to find.
        Some(path) if path.components().count() == 1 && !path.exists() => Ok(path),
        Some(path) => Err((package.missing)(format!(
            "{variable} is {}, which is not a file. Unset it to have the library fetched",
            path.display()
        ))),
        None => package.cached(&cache_dir(), progress),
    }
}

impl Store {
    /// The copy of ONNX Runtime in this store's cache, fetched if it is missing or damaged.
    pub fn runtime(&self, progress: &dyn Fn(Progress)) -> Result<PathBuf> {
        RUNTIME.cached(&self.cache_dir, progress)
    }
}
