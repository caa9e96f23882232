//! Where the CAD kernel is. This crate fetches nothing, so its user says how to find it.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::{Cause, Result};

/// A folder of a thousand STEP files must not try a thousand downloads.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);

type Found = Result<StepKernel, String>;

static FIND: OnceLock<Box<dyn Fn() -> Found + Send + Sync>> = OnceLock::new();
static LAST: Mutex<Option<(Instant, Found)>> = Mutex::new(None);

/// OpenCASCADE, as the Python package `cascadio`. It is run in a child process for each STEP file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StepKernel {
    pub(super) python: PathBuf,
    pub(super) folder: PathBuf,
}

impl StepKernel {
    /// A Python, and the folder that `pip install --target FOLDER cascadio` fills for it. Both
    /// paths must be absolute.
    pub fn new(python: impl Into<PathBuf>, folder: impl Into<PathBuf>) -> Self {
        Self {
            python: python.into(),
            folder: folder.into(),
        }
    }

    /// Says how this process gets its kernel, once it meets a STEP file. Only the first call counts.
    ///
    /// The text of a failure becomes the message of an error with the code `no_step_kernel`. The
    /// `shapeclip` crate calls this by itself.
    pub fn find_with(find: impl Fn() -> Result<Self, String> + Send + Sync + 'static) {
        FIND.get_or_init(|| Box::new(find));
    }

    pub(super) fn find() -> Result<Self> {
        let Some(find) = FIND.get() else {
            let why = "no CAD kernel for STEP files is set up. Make a `Classifier` first, or call \
                       `shapeclip::enable_step`";
            return Err(Cause::NoStepKernel(why.into()).into());
        };
        let mut last = LAST.lock();
        last.take_if(|(when, found)| match found {
            Ok(kernel) => !kernel.folder.is_dir(),
            Err(_) => when.elapsed() > PAUSE_AFTER_FAILURE,
        });
        let (_, found) = last.get_or_insert_with(|| {
            let found = find();
            (Instant::now(), found)
        });
        Ok(found.clone().map_err(Cause::NoStepKernel)?)
    }
}
