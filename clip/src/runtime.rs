//! The process's one ONNX Runtime environment.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ort::environment::Environment;
use ort::logging::LogLevel;
use parking_lot::Mutex;

use crate::{Error, Progress, Result};

const TELEMETRY_SWITCH: &str = "ORT_DISABLE_TELEMETRY";

/// The ONNX Runtime that this process has loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuntimeInfo {
    /// The library.
    pub path: PathBuf,
    /// The version that the library reports, such as `1.32.0`.
    pub version: String,
}

pub(crate) struct Runtime {
    pub(crate) environment: Environment,
    info: RuntimeInfo,
}

/// Finds and loads ONNX Runtime, unless that has been done, and says which one it is.
/// The first load calls [`disable_telemetry`].
pub fn runtime_info(progress: &dyn Fn(Progress)) -> Result<RuntimeInfo> {
    Ok(runtime(progress)?.info.clone())
}

pub(crate) fn runtime(progress: &dyn Fn(Progress)) -> Result<&'static Runtime> {
    static RUNTIME: OnceLock<Runtime> = OnceLock::new();
    static LOADING: Mutex<()> = Mutex::new(());
    let _loading = LOADING.lock();
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
    let runtime = load(shapeclip_models::find_runtime(progress)?)?;
    Ok(RUNTIME.get_or_init(|| runtime))
}

/// Sets `ORT_DISABLE_TELEMETRY=1`, unless the variable is set. The switch in ONNX Runtime's API comes
/// too late: by then the library has made a device identifier and queued an event.
///
/// Changing the environment can race with C code that reads it, so call this before any thread that
/// runs such code is started, such as those of a graphics driver.
pub fn disable_telemetry() {
    if std::env::var_os(TELEMETRY_SWITCH).is_none() {
        // SAFETY: Rust's own readers take the same lock. For C code, see above.
        unsafe { std::env::set_var(TELEMETRY_SWITCH, "1") };
    }
}

fn load(path: PathBuf) -> Result<Runtime> {
    disable_telemetry();
    let failed = |reason: String| Error::Runtime { reason };
    let version = version_of(&path).map_err(|error| {
        let cause =
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        failed(format!(
            "{} is not its library, or not one for this system ({cause})",
            path.display()
        ))
    })?;
    let builder = ort::init_from(&path).map_err(|error| failed(error.to_string()))?;
    let environment = builder.with_name("shapeclip").with_telemetry(false).build();
    let environment = environment.map_err(|error| failed(error.to_string()))?;
    if std::env::var_os("ORT_LOG").is_none() {
        // Errors come back as values, and an interrupted run is not worth a line of log.
        environment.set_log_level(LogLevel::Fatal);
    }
    Ok(Runtime {
        environment,
        info: RuntimeInfo { path, version },
    })
}

/// `ort` reads the version too, but does not pass it on.
fn version_of(path: &Path) -> Result<String, libloading::Error> {
    type GetApiBase = unsafe extern "system" fn() -> *const ort::sys::OrtApiBase;
    // SAFETY: this is the library that is about to be used, and the signature is that of its C API,
    // which returns pointers to static data. The library is never unloaded.
    unsafe {
        let library = std::mem::ManuallyDrop::new(libloading::Library::new(path)?);
        let base = library.get::<GetApiBase>(b"OrtGetApiBase")?();
        Ok(CStr::from_ptr(((*base).GetVersionString)())
            .to_string_lossy()
            .into_owned())
    }
}
